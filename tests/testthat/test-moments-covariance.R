test_that("a covariance gives the fit of its rows, and merges with more", {
  x <- as.matrix(USArrests)
  summary <- pca_moments(covariance = cov(x[1:30, ]), n = 30, center = rev(colMeans(x[1:30, ])))
  expect_same_fit(pca(summary, scale = TRUE), pca(x[1:30, ], scale = TRUE))
  expect_same_fit(pca(update(summary, x[31:50, ]), center = FALSE), pca(x, center = FALSE))
  expect_equal(predict(pca(pca_moments(covariance = cov.wt(x))), x), pca(x)$x)
})

test_that("published correlations give their eigenvalues", {
  fit <- pca(pca_moments(covariance = Harman74.cor))
  expect_equal(fit$sdev^2, eigen(Harman74.cor$cov)$values, tolerance = 1e-12)
  expect_identical(nobs(fit), 145L)
})

test_that("singular matrices and any units are accepted", {
  wide <- t(case_c)
  expect_equal(pca(pca_moments(covariance = cov(wide), n = 3))$sdev, pca(wide)$sdev)
  graded <- cov(sweep(case_c, 2, c(1e100, 1, 1e-100), "*"))
  fit <- pca(pca_moments(covariance = graded, n = 5), scale = TRUE)
  expect_equal(fit$sdev^2, c(2.290277, 0.703707, 0.006017), tolerance = 1e-6)
  expect_equal(pca(pca_moments(covariance = diag(c(4, 0)), n = 9))$sdev, c(2, 0))
})

test_that("unknown means are never taken for zero", {
  summary <- pca_moments(covariance = cov(case_c), n = 5)
  expect_output(print(summary), "means are unknown")
  expect_refusal(predict(pca(summary), case_c), "does not know its means")
  expect_refusal(update(summary, case_c), "without its means")
  expect_refusal(pca(summary, center = FALSE), "means are unknown")
})

test_that("a matrix that is no covariance is refused", {
  from <- function(covariance, n = 10, ...) pca_moments(covariance = covariance, n = n, ...)
  expect_refusal(from(case_c), "square")
  expect_refusal(from(rbind(c(1, 0), c(0.5, 1))), "Row 2, column 1.*mirror")
  expect_refusal(from(rbind(c(1, NA), c(0.5, 1))), "Row 1, column 2.*missing")
  expect_refusal(from(diag(c(1, -1))), "negative variance")
  expect_refusal(from(rbind(c(1, 2), c(2, 1))), "correlation beyond 1")
  expect_refusal(from(diag(1.9, 3) - 0.9), "not positive semi-definite")
  expect_refusal(from(diag(3), n = 3), "rank 3")
  expect_refusal(from(diag(3), n = NULL), "Give `n`")
  expect_refusal(from(diag(3), center = 1:2), "one number for each of 3")
})
