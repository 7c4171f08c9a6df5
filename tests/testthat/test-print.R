test_that("a fit prints its shape, variances and loadings", {
  fit <- suppressMessages(pca(iris))
  expect_snapshot(fit)
  expect_snapshot(summary(pca(mtcars, 3, scale = TRUE)))
  expect_equal(summary(fit)$importance, summary(prcomp(iris[1:4]))$importance, tolerance = 1e-4)
})

test_that("a large fit still takes one screen", {
  x <- withr::with_seed(1, matrix(rnorm(200 * 300), 200))
  colnames(x) <- paste(strrep("long ", 30), 1:300)
  fit <- pca(x)
  for (lines in list(capture.output(fit), capture.output(summary(fit)))) {
    expect_lte(length(lines), 24)
    expect_lte(max(nchar(lines)), 80)
  }
})

test_that("print() hints at scaling only when one column's units dominate", {
  hints <- function(fit) any(grepl("scale = TRUE", capture.output(fit), fixed = TRUE))
  expect_true(hints(pca(USArrests)))
  expect_true(hints(pca(USArrests * 1e200)))
  expect_true(hints(pca(state.x77)))
  expect_false(hints(pca(USArrests, scale = TRUE)))
  expect_false(hints(pca(iris[1:4])))
  expect_false(hints(pca(USArrests[1])))
})
