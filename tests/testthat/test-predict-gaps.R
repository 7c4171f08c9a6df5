# The scores of the row that has the Gaussian conditional mean in its gaps.
conditional_scores <- function(row, center, covariance, axes) {
  seen <- !is.na(row)
  coefficients <- solve(covariance[seen, seen], (row - center)[seen])
  crossprod(covariance[, seen, drop = FALSE] %*% coefficients, axes)
}

test_that("a row with a gap is placed by its other cells", {
  x <- replace(case_n, is.na(case_n), 10)
  expect_equal(predict(pca(x, k = 1), c(5, NA, 15))[[1]], 7.483315, tolerance = 1e-7)
  expect_equal(predict(pca(x), c(5, NA, 15))[1, ], c(PC1 = sqrt(56), PC2 = 0, PC3 = 0))
  expect_equal(predict(pca(x), c(NA, NA, 15))[1, ], c(PC1 = sqrt(56), PC2 = 0, PC3 = 0))
  for (unit in c(1e-200, 1e200)) {
    expect_equal(predict(pca(x * unit), c(5, NA, 15) * unit)[[1]] / unit, sqrt(56))
  }
})

test_that("scores and residuals are those of least squares on the observed cells", {
  withr::local_seed(1)
  fit <- pca(mtcars, k = 3, scale = TRUE)
  rows <- as.matrix(mtcars)
  for (i in 2:32) rows[i, sample(11, sample(8, 1))] <- NA
  projected <- project(fit, as_table(rows), residuals = TRUE)
  standardised <- scale(rows, fit$center, fit$scale)
  for (i in 1:32) {
    seen <- !is.na(rows[i, ])
    peer <- lm.fit(fit$rotation[seen, ], standardised[i, seen])
    expect_equal(projected$x[i, ], peer$coefficients)
    expect_equal(projected$residual_norm[[i]], sqrt(sum(peer$residuals^2)))
  }
  expect_equal(predict(pca(mtcars, scale = TRUE), as.data.frame(rows), k = 3), projected$x)
  expect_identical(is.na(residuals(fit, data = rows)), is.na(rows))
  skip_if_not_installed("Matrix")
  expect_equal(predict(fit, Matrix::Matrix(rows, sparse = TRUE)), projected$x)
})

test_that("a whole fit gives the conditional mean under the sample covariance", {
  fit <- pca(state.x77)
  for (gaps in list(1, 8, c(2, 5, 8), 2:8)) {
    row <- replace(state.x77[3, ], gaps, NA)
    expect_equal(
      predict(fit, row), conditional_scores(row, fit$center, cov(state.x77), fit$rotation)
    )
  }
})

test_that("a truncated fit gives the conditional mean where the cells are too few", {
  fit <- pca(swiss, k = 3)
  spectrum <- eigen(cov(swiss))
  spectrum$values[4:6] <- mean(spectrum$values[4:6])
  covariance <- spectrum$vectors %*% (spectrum$values * t(spectrum$vectors))
  row <- c(70, NA, NA, 12, NA, NA)
  expect_equal(predict(fit, row), conditional_scores(row, fit$center, covariance, fit$rotation))
})

test_that("an axis that no observed cell touches gets its mean", {
  row <- replace(case_a[1, ], "a", NA)
  expect_equal(predict(pca(case_a, k = 2), row)[1, ], c(PC1 = 0, PC2 = 5))
})

test_that("an empty row gets zeros and a message, and an infinite cell an error", {
  fit <- pca(case_c, k = 2)
  expect_message(scores <- predict(fit, rbind(case_c, NA)), "row 6", class = "princax_message")
  expect_equal(scores, rbind(fit$x, 0))
  expect_refusal(predict(fit, c(1, NA, Inf)), "infinite value in row 1")
})
