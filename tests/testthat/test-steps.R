test_that("the steps give base R's results and add up to pca()", {
  x <- as.matrix(USArrests)
  centred <- center_columns(USArrests)
  expect_equal(centred, structure(sweep(x, 2, colMeans(x)), center = colMeans(x)))
  expect_equal(covariance(x), cov(x))
  expect_equal(covariance(x, center = FALSE), crossprod(x) / 49)
  spectrum <- eigen_sym(covariance(x))
  expect_equal(spectrum$values, eigen(cov(x))$values)
  expect_equal(centred %*% spectrum$vectors, pca(x)$x, ignore_attr = TRUE)
})

test_that("covariance() keeps columns of very different units and large means", {
  units <- c(1e150, 1, 1e-150)
  expect_equal(covariance(sweep(case_c, 2, units, "*")) / outer(units, units), cov(case_c))
  expect_equal(covariance(case_c + 1e12), cov(case_c), tolerance = 1e-14)
})

test_that("centring obeys a standard from other rows, and keeps gaps as gaps", {
  standard <- princax:::centring(princax:::cpp_column_statistics(case_c, NULL), TRUE, list())
  for (x in list(case_c[1:3, ], replace(case_c, 7, NA))) {
    centred <- princax:::cpp_center_columns(list(cells = x), standard)
    expect_equal(c(centred), c(sweep(x, 2, colMeans(case_c))))
  }
  standard$scale <- c(2, 3, 5)
  scaled <- princax:::cpp_center_columns(list(cells = case_c), standard)
  expect_equal(c(scaled), c(scale(case_c, scale = standard$scale)))
})

test_that("eigen_sym() finds the largest k of any symmetric matrix", {
  withr::local_seed(1)
  size <- 500
  axes <- random_orthonormal(size, size)
  spectra <- list(
    decaying = 1 / seq_len(size), flat = seq(1, 0.9, length.out = size),
    tied = c(rep(3, 11), 2 / seq_len(size - 11)), negative = -seq_len(size)^2,
    indefinite = c(5:1, -(1:(size - 5))), low_rank = c(2, 1, numeric(size - 2))
  )
  for (values in spectra) {
    x <- axes %*% (values * t(axes)) * 1e-120
    for (k in c(1, 14, size)) {
      found <- eigen_sym(x, k)
      allowed <- 1e-8 * abs(values[1:k]) + 1e-13 * max(abs(values))
      residuals <- 1e120 * (x %*% found$vectors - sweep(found$vectors, 2, found$values, "*"))
      expect_within_promise(c(
        value = abs(1e120 * found$values - values[1:k]) / allowed,
        residual = sqrt(colSums(residuals^2)) / allowed,
        orthonormal = max(abs(crossprod(found$vectors) - diag(k))) / 1e-10
      ))
    }
  }
  expect_equal(eigen_sym(matrix(0, size, size), 2)$values, c(0, 0))
  expect_equal(eigen_sym(rbind(c(2, 1), c(1, 2)))$vectors, cbind(c(1, 1), c(1, -1)) / sqrt(2))
  expect_equal(eigen_sym(matrix(3L)), list(values = 3, vectors = matrix(1)))
})

test_that("the steps refuse bad input", {
  expect_refusal(eigen_sym(matrix(1:4, 2)), "symmetric.*row 2, column 1")
  expect_refusal(eigen_sym(matrix(1:6, 2)), "square")
  expect_refusal(eigen_sym(matrix(NA_real_, 2, 2)), "missing")
  expect_refusal(eigen_sym(diag(2), 3), "1 to 2")
  expect_refusal(covariance(airquality), "`Ozone`")
  expect_refusal(covariance(t(1:3)), "one row")
  expect_refusal(center_columns(case_b[0, ]), "no rows")
})
