# Slips that must never give an answer which looks right.

test_that("named rows in another order are refused where rows pair up by position", {
  local_device()
  fit <- pca(USArrests, scale = TRUE)
  sorted <- USArrests[order(USArrests$Murder), ]
  expect_refusal(variables(fit, sorted), "another order")
  expect_refusal(variables(fit, rev(state.x77[, "Income"])), "another order")
  expect_refusal(plot(fit, "scores", colour = "Murder", data = sorted), "another order")
  expect_equal(variables(fit, state.x77, k = 1)$correlation, c(cor(state.x77, fit$x[, 1])))

  skip_if_not_installed("generics")
  expect_refusal(generics::augment(fit, sorted), "another order")
  omitting <- suppressMessages(pca(airquality, missing = "omit"))
  expect_refusal(generics::augment(omitting, airquality[153:1, ]), "another order")
  expect_equal(generics::augment(omitting, na.omit(airquality))$.fittedPC1, unname(omitting$x[, 1]))
})

test_that("the parts of an alarm belong to their row, in whatever order the data come", {
  fit <- pca(USArrests, k = 2, scale = TRUE)
  tests <- outliers(fit, data = USArrests[50:1, ], contributions = TRUE)
  expect_equal(unname(rowSums(tests$q_contribution)), tests$q)
  expect_equal(tests[rownames(USArrests), 1:5], outliers(fit)[1:5])
})

test_that("reconstruct() takes only this fit's components", {
  whole <- pca(USArrests)
  expect_refusal(reconstruct(pca(USArrests, k = 2), whole$x[, 3:4]), "`PC3`, `PC4`")
  expect_refusal(reconstruct(rotate_axes(whole, 2), whole$x[, 1:2]), "`PC1`, `PC2`")
  expect_refusal(reconstruct(whole, USArrests), "`Murder`")
  swapped <- data.frame(.fittedPC2 = whole$x[, 2], .fittedPC1 = whole$x[, 1])
  expect_equal(reconstruct(whole, swapped), fitted(whole, k = 2))
})

test_that("errors name what was given and what to do", {
  fit <- pca(USArrests)
  expect_refusal(predict(fit, as.Date("2020-01-01") + 1:4), "class Date")
  expect_refusal(predict(fit, data = USArrests), "Use `newdata` instead")
  expect_refusal(residuals(fit, newdata = USArrests), "Use `data` instead")
  expect_refusal(fitted(fit, newdata = USArrests), "The arguments are `object`, `k`")
  expect_refusal(pca(eurodist), "cmdscale")
  expect_refusal(pca(as.matrix(iris)), "150 x 5 character matrix.*data frame itself")
  expect_refusal(pca(cbind(case_b, c(NA, 1, 2, 3))), "column 3")
  expect_refusal(pca(cbind(USArrests, empty = NA), missing = "omit"), "column `empty`")
})

test_that("calls written for prcomp() work", {
  local_device()
  fit <- pca(case_a)
  expect_equal(plot(fit, type = "l")$y, 100 * (6:1)^2 / 91)
  expect_equal(stats::screeplot(fit, npcs = 20)$y, 100 * (6:1)^2 / 91)

  skip_if_not_installed("generics")
  augmented <- generics::augment(pca(case_a, scores = FALSE), case_a)
  expect_equal(augmented$.fittedPC1, case_a[, 1])
})

test_that("an incomplete row is omitted whatever its weight", {
  weights <- as.double(!is.na(airquality$Ozone))
  for (columns in list(1:4, c(1, 3, 4))) {
    data <- airquality[columns]
    fit <- suppressMessages(pca(data, weights = weights, missing = "omit"))
    expect_equal(fit$omitted, which(!complete.cases(data)))
    expect_equal(fit$x, pca(na.omit(data))$x)
  }
})

test_that("the bits of an integer64 are never read as a double", {
  skip_if_not_installed("bit64")
  long <- bit64::as.integer64
  expect_refusal(pca(case_a, k = long(2)), "class integer64")
  expect_equal(eigen_sym(data.frame(a = long(2:1), b = long(1:2)))$values, c(3, 1))
})
