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

test_that("a truncated fit gives the conditional mean under its components and leftovers", {
  withr::local_seed(1)
  fit <- pca(mtcars, k = 3, scale = TRUE)
  inside <- tcrossprod(fit$rotation)
  components <- fit$rotation %*% (fit$sdev^2 * t(fit$rotation))
  noise <- diag((1 - diag(components)) / (1 - diag(inside)))
  covariance <- components - inside %*% noise %*% inside + noise
  rows <- as.matrix(mtcars)
  for (i in 2:32) rows[i, sample(11, sample(10, 1))] <- NA
  projected <- project(fit, as_table(rows), residuals = TRUE)
  standardised <- scale(rows, fit$center, fit$scale)
  for (i in 1:32) {
    filled <- conditional_scores(standardised[i, ], 0, covariance, diag(11))
    expect_equal(projected$x[i, ], drop(filled %*% fit$rotation))
    expect_equal(projected$residual_norm[[i]], sqrt(sum((filled - filled %*% inside)^2)))
  }
  expect_equal(predict(fit, as.data.frame(rows)), projected$x)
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

# The error in the first two scores, as a share of that from filling in the means.
beside_mean_filling <- function(fit, rows, gaps) {
  error <- function(filling) {
    sqrt(mean((predict(fit, replace(rows, gaps, filling), k = 2) - predict(fit, rows, k = 2))^2))
  }
  error(NA) / error(fit$center[col(rows)[gaps]])
}

test_that("a missing column that dominates an axis does not make scores explode", {
  fit <- pca(air, k = 2)
  dark <- replace(air, col(air) == 2L, NA)
  expect_equal(sqrt(mean((predict(fit, dark) - fit$x)^2)), 59, tolerance = 0.02)
  whole <- pca(air)
  expect_equal(predict(whole, dark, k = 2), predict(whole, dark)[, 1:2])
  rotated <- rotate_axes(whole, 2)
  expect_equal(
    reconstruct(rotated, predict(rotated, dark)), reconstruct(whole, predict(whole, dark, k = 2))
  )
})

test_that("real rows are placed better than by mean filling, however few rows were fitted", {
  withr::local_seed(2)
  tables <- list(
    real_table("Sonar", "mlbench"), real_table("Vehicle", "mlbench"),
    real_table("bfi", "psych")[, 1:25]
  )
  for (x in tables) {
    x <- x[sample(nrow(x), 200L), ]
    rows <- x[151:200, ]
    gaps <- is.na(punch_gaps(rows, 0.4))
    for (n in c(ncol(x) + c(-3L, 1L, 4L), 150L)) {
      for (k in list(2L, min(n, ncol(x)) - 2L, NULL)) {
        fit <- pca(x[seq_len(n), ], k = k, scale = n %% 2L == 0L)
        expect_lt(beside_mean_filling(fit, rows, gaps), 1)
      }
    }
  }
})

test_that("chance correlations do little harm", {
  withr::local_seed(3)
  rows <- matrix(rnorm(4000), 100)
  for (n in c(30L, 41L, 45L, 400L)) {
    for (k in list(2L, 27L, NULL)) {
      fit <- pca(matrix(rnorm(n * 40), n), k = k)
      expect_lt(beside_mean_filling(fit, rows, is.na(punch_gaps(rows, 0.25))), 1.15)
    }
  }
})

test_that("a dependent column is restored exactly, and changes no other gap", {
  withr::local_seed(4)
  for (n in c(40L, 200L)) {
    x <- low_rank(n, 30, 1:3, noise = 1)
    totalled <- cbind(x, rowSums(x[, 1:3]))
    for (k in list(30L, NULL)) {
      fit <- pca(totalled, k = k)
      rows <- replace(totalled[1:4, ], cbind(1:4, c(1:3, 31L)), NA)
      expect_equal(predict(fit, rows), fit$x[1:4, ], tolerance = 1e-10)
    }
  }
  row <- replace(totalled[1, ], c(2, 3, 9, 31), NA)
  expected <- conditional_scores(row, fit$center, cov(totalled), fit$rotation)
  expect_equal(predict(fit, row), expected)
  expect_equal(predict(pca(totalled, k = 30), row), expected[, 1:30, drop = FALSE])
})

test_that("wide data of low rank are restored, or conditioned on where the cells are too few", {
  withr::local_seed(5)
  x <- low_rank(40, 300, 4:1)
  for (fit in list(pca(x), pca(x, k = 4, scale = TRUE))) {
    rows <- replace(x[1:2, ], cbind(rep(1:2, c(2, 294)), c(1:2, 7:300)), NA)
    expect_equal(predict(fit, rows), fit$x[1:2, ])
  }
  row <- replace(x[1, ], -(1:2), NA)
  fit <- pca(x, k = 4)
  expect_equal(predict(fit, row), conditional_scores(row, fit$center, cov(x), fit$rotation))
})

test_that("a row that breaks a near dependency is not blown up", {
  withr::local_seed(6)
  x <- low_rank(300, 8, 2:1, noise = 1)
  for (slack in c(0, 1e-7, 1e-4)) {
    totalled <- cbind(x, rowSums(x[, 1:4]) + rnorm(300, sd = slack))
    rows <- round(totalled[1:100, ], 1)
    for (k in list(8L, NULL)) {
      expect_lt(beside_mean_filling(pca(totalled, k = k), rows, col(rows) == 6L), 1)
    }
  }
})

test_that("constant columns and the units of a scaled fit have no say", {
  row <- c(NA, 200, 8, 85)
  plain <- predict(pca(air, scale = TRUE), row)
  units <- 10^c(-100, 0, 8, 100)
  expect_equal(predict(pca(air * rep(units, each = 111), scale = TRUE), row * units), plain)
  for (k in c(2, 4)) {
    scores <- predict(pca(air, k = k), row)
    expect_equal(predict(pca(cbind(air, k = 0.1), k = k), c(row, 7)), scores)
    expect_equal(predict(pca(cbind(air, k = 0.1), k = k), c(row, NA)), scores)
  }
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

test_that("under a condition, the gaps of the residuals are filled", {
  x <- as.matrix(iris[1:4])
  fit <- pca(x, k = 2, condition = iris$Species)
  residuals <- unname(residuals(lm(x ~ iris$Species)))
  gaps <- cbind(1:150, 1:2)
  expect_equal(
    predict(fit, replace(x, gaps, NA), condition = iris$Species),
    predict(pca(residuals, k = 2), replace(residuals, gaps, NA)),
    ignore_attr = TRUE
  )
  expect_refusal(choose_k(fit, "cv", data = x), "condition")
})
