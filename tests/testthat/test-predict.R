test_that("columns match by name, and by position only without names", {
  fit <- pca(case_a, 2)
  expect_equal(predict(fit, unname(case_a)), fit$x)
  expect_equal(predict(pca(unname(case_a), 2), case_a), fit$x)
  expect_equal(predict(fit, data.frame(extra = NA, label = "a", case_a[, 6:1])), fit$x)
  expect_equal(predict(fit, rev(case_a[1, ])), fit$x[1, , drop = FALSE])
  expect_equal(dim(predict(fit, case_a[0, ])), c(0, 2))
  expect_refusal(predict(fit, case_a[, -2]), "lacks the column `b`")
  expect_refusal(predict(fit, cbind(case_a, c = 1)), "repeats the column name `c`")
  expect_refusal(predict(fit, unname(case_a[, -2])), "5 numeric columns where 6")
  expect_refusal(predict(fit, transform(case_a, b = "x")), "`b` must be numeric")
  expect_refusal(predict(fit, replace(case_a, 2, Inf)), "infinite value in row 2")
  expect_refusal(predict(fit, new_data = case_a), "`new_data`")
})

test_that("`k` and `whiten` cut and scale the scores", {
  fit <- pca(USArrests)
  expect_equal(predict(fit, USArrests, k = 2), fit$x[, 1:2])
  expect_equal(predict(fit, k = 1), fit$x[, 1, drop = FALSE])
  expect_equal(unname(cov(predict(fit, USArrests, whiten = TRUE))), diag(4))
  expect_refusal(predict(fit, k = 5), "1 to 4")
  expect_refusal(predict(pca(USArrests, scores = FALSE)), "no scores")
})

test_that("whitening refuses a null component, and not a real one in tiny units", {
  expect_refusal(predict(pca(cbind(case_b, case_b[, 1] / 3)), whiten = TRUE), "PC3.*`k = 2`")
  graded <- pca(case_g(c(1, 1e-15)))
  expect_equal(unname(cov(predict(graded, whiten = TRUE))), diag(2))
})

test_that("fitted values and residuals add up to the data", {
  x <- as.matrix(USArrests)
  expect_equal(fitted(pca(x, scale = TRUE)), x)
  expect_equal(residuals(pca(x)), 0 * x)
  fit <- pca(x, 2, scale = TRUE)
  parts <- svd(scale(x), 2, 2)
  rank_two <- parts$u %*% (parts$d[1:2] * t(parts$v))
  expect_equal(scale(fitted(fit), fit$center, fit$scale), rank_two, ignore_attr = TRUE)
  expect_equal(fitted(fit) + residuals(fit, data = x), x)
  expect_equal(residuals(pca(x, scale = TRUE), k = 2), residuals(fit, data = x))
  expect_equal(fit$residual_norm, unname(sqrt(rowSums((scale(x) - rank_two)^2))))
  expect_refusal(residuals(fit), "data = x")

  omitting <- suppressMessages(pca(airquality, 2, missing = "omit"))
  expect_equal(fitted(omitting) + residuals(omitting, airquality), as.matrix(na.omit(airquality)))
})

test_that("reconstruct() takes any of the components, by name", {
  fit <- pca(case_a)
  expect_equal(reconstruct(fit, fit$x[, c(3, 1)]), sweep(case_a, 2, c(1, 0, 1, 0, 0, 0), "*"))
  expect_equal(reconstruct(fit, c(2, 1))[1, ], c(a = 2, b = 1, c = 0, d = 0, e = 0, f = 0))
  expect_refusal(reconstruct(fit, numeric(7)), "1 to 6")
  expect_refusal(reconstruct(fit, cbind(PC1 = 1, PC9 = 2)), "`PC9`")
  expect_refusal(reconstruct(prcomp(case_a)), "princax::pca")
})

test_that("the residuals of a whole fit keep their digits beside a large mean", {
  x <- cbind(a = c(1, 2, 4, 7, 11), b = c(20, 10, 50, 30, 90))
  peer <- stats::prcomp(x)
  second <- tcrossprod(peer$x[, 2], peer$rotation[, 2])
  expect_equal(residuals(pca(x + 1e14), k = 1), second, ignore_attr = TRUE)
})
