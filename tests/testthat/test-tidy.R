skip_if_not_installed("broom")

# The prcomp() fit, with the signs of ours.
signed_prcomp <- function(x, fit) {
  peer <- stats::prcomp(x, scale. = TRUE)
  signs <- sign(colSums(peer$rotation * fit$rotation))
  peer[c("rotation", "x")] <- lapply(peer[c("rotation", "x")], sweep, 2, signs, "*")
  peer
}

test_that("tidy() and augment() give broom's tables for prcomp", {
  for (x in list(USArrests, unname(as.matrix(USArrests)))) {
    fit <- pca(x, scale = TRUE)
    peer <- signed_prcomp(x, fit)
    for (matrix in c("u", "x", "samples", "scores", "v", "rotation", "variables", "loadings")) {
      expect_equal(broom::tidy(fit, matrix), broom::tidy(peer, matrix))
    }
    # broom rounds the shares to five decimals.
    expect_equal(round(broom::tidy(fit, "pcs"), 5), round(broom::tidy(peer, "pcs"), 5))
    expect_equal(broom::augment(fit), broom::augment(peer))
  }
  fit <- pca(USArrests, scale = TRUE)
  peer <- signed_prcomp(USArrests, fit)
  expect_equal(broom::augment(fit, USArrests), broom::augment(peer, USArrests))
  new <- USArrests[3:1, 4:1]
  expect_equal(broom::augment(fit, newdata = new), broom::augment(peer, newdata = new))
})

test_that("a truncated fit's shares are of the total variance", {
  fit <- pca(case_a, k = 2)
  expect_equal(broom::tidy(fit, "eigenvalues")$percent, c(36, 25) / 91)
  expect_equal(
    as.list(broom::glance(fit)[1:5]),
    list(nobs = 8, n.columns = 6, n.components = 2, total.variance = 104, cumulative = 61 / 91)
  )
})

test_that("scores stay with their rows when rows were omitted", {
  fit <- suppressMessages(pca(airquality, k = 1, missing = "omit"))
  kept <- stats::complete.cases(airquality)
  scores <- broom::augment(fit, airquality)$.fittedPC1
  expect_identical(!is.na(scores), kept)
  expect_equal(scores[kept], predict(fit, airquality[kept, ])[, 1], ignore_attr = TRUE)
  expect_identical(broom::tidy(fit)$row, rownames(airquality)[kept])
})

test_that("augment() keeps set-aside columns, and takes rotated fits and single rows", {
  rotated <- rotate_axes(iris_fit(scale = TRUE), 2)
  own <- broom::augment(rotated)
  expect_named(own, c(".rownames", "Species", ".fittedRC1", ".fittedRC2"))
  expect_equal(broom::augment(rotated, newdata = iris)$.fittedRC2, own$.fittedRC2)
  one_row <- broom::augment(rotated, newdata = unlist(iris[7, 1:4]))
  expect_equal(one_row$.fittedRC1, own$.fittedRC1[7])
  expect_equal(broom::tidy(rotated, "pcs")$std.dev, unname(apply(rotated$x, 2, stats::sd)))
})

test_that("the tidiers refuse bad input", {
  fit <- pca(case_a)
  expect_refusal(broom::tidy(fit, "w"), "`matrix`")
  expect_refusal(broom::tidy(pca(case_a, scores = FALSE)), "no scores")
  expect_refusal(broom::augment(fit, case_a[1:3, ]), "`newdata`")
  expect_refusal(broom::glance(fit, digits = 3), "Unknown argument")
})
