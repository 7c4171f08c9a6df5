first_correlations <- function(fit) {
  unname(fit$rotation[, 1L] * fit$sdev[1L] / standardised_sdev(fit))
}
shares <- function(fit) (fit$sdev / fit$total_sdev)^2

test_that("an imputed fit is of the expected covariance", {
  x <- as.matrix(airquality[1:4])
  fit <- impute(x, k = 2)
  covariance <- expected_covariance(fit, x)
  expect_equal(fit$sdev^2, eigen(covariance)$values[1:2], tolerance = 1e-10)
  expect_equal(covariance %*% fit$rotation, fit$rotation * rep(fit$sdev^2, each = 4))
  expect_equal(fit$total_sdev^2, sum(diag(covariance)))
  expect_equal(fit$center, colMeans(completed(x, fit)))
  expect_identical(nobs(fit), 153L)

  scaled <- impute(x, variance = 0.8, scale = TRUE)
  covariance <- expected_covariance(impute(x, variance = 0.8), x)
  variances <- eigen(cov2cor(covariance))$values
  expect_equal(scaled$sdev^2, variances[seq_len(match(TRUE, cumsum(variances) >= 3.2))])
  expect_equal(scaled$scale, sqrt(diag(covariance)))
})

test_that("a column's gaps do not strengthen it", {
  withr::local_seed(1)
  f <- rnorm(1000)
  x <- cbind(f + matrix(rnorm(5000, sd = 0.5), 1000), 0.3 * f + rnorm(1000))
  gapped <- replace(x, cbind(201:1000, 6), NA)
  fit <- impute(gapped, k = 1, scale = TRUE)
  # The rows that have the column are all that can tell.
  expect_equal(
    first_correlations(fit)[6L], first_correlations(pca(x[1:200, ], scale = TRUE))[6L],
    tolerance = 0.1
  )
  intervals <- confint(fit, "loading", replicates = 30L, data = gapped)
  loading <- pca(x, scale = TRUE)$rotation[6L, 1L]
  expect_true(intervals$lower[6L] < loading && loading < intervals$upper[6L])
})

test_that("real tables keep their shares and correlations when cells are deleted", {
  withr::local_seed(2)
  sonar <- real_table("Sonar", "mlbench")
  tables <- list(
    real_table("bfi", "psych")[1:1000, 1:25], real_table("Vehicle", "mlbench"), sonar,
    sonar[seq(1, 208, 4), ], real_table("gasoline", "pls")
  )
  for (x in tables) {
    complete <- pca(x, k = 3, scale = TRUE)
    even <- impute(punch_gaps(x, 0.25), k = 3, scale = TRUE)
    expect_lt(max(abs(shares(even) - shares(complete))), 0.015)
    expect_gt(cancor(even$x, complete$x[, 1L])$cor, 0.95)
    lone <- impute(replace(x, col(x) == 9L & row(x) %% 5L < 3L, NA), k = 3, scale = TRUE)
    difference <- abs(first_correlations(lone)[9L]) - abs(first_correlations(complete)[9L])
    expect_lt(abs(difference), 2 * sqrt(1.5 / nrow(x)))
  }
})

test_that("wide data keep their total variance, also where rows are nearly empty", {
  withr::local_seed(3)
  x <- low_rank(60, 100, c(1, 1), noise = 2)
  gapped <- replace(x, row(x) <= 30 & runif(6000) < 0.9, NA)
  gapped[cbind(1:30, 1:30)] <- diag(x)[1:30]
  fit <- impute(gapped, k = 59)
  expect_equal(sum(shares(fit)), 1)
  expect_equal(fit$total_sdev, pca(x)$total_sdev, tolerance = 0.04)
  expect_equal(sum(fit$sdev[1:2]^2), sum(pca(x, k = 2)$sdev^2), tolerance = 0.15)
})

test_that("the rows of an imputed fit score as new rows do, in every use", {
  withr::local_seed(4)
  for (x in list(as.matrix(airquality[1:4]), punch_gaps(low_rank(20, 50, 2:1, noise = 1), 0.2))) {
    fit <- impute(x, k = 2, scale = TRUE)
    expect_equal(predict(fit, x), fit$x)
    expect_equal(predict(fit, completed(x, fit)), fit$x)
    expect_equal(residuals(fit, data = x), x - fitted(fit))
    rotated <- rotate_axes(fit)
    expect_equal(predict(rotated, x), rotated$x)
    expect_equal(fitted(rotated), fitted(fit))
    expect_equal(outliers(fit, x)[c("t2", "q")], outliers(fit)[c("t2", "q")])
    expect_equal(outliers(fit, data = x), outliers(fit))
    expect_refusal(outliers(fit, data = x * 2), "differs")
  }
  x <- as.matrix(airquality[1:4])
  whole <- impute(x, k = 4)
  expect_equal(fitted(whole), completed(x, whole))
  expect_identical(choose_k(whole, "cv"), choose_k(whole, "cv", data = x))
})

test_that("a dependency among the columns survives imputation", {
  withr::local_seed(5)
  x <- cbind(as.matrix(iris[1:4]), total = rowSums(iris[1:4]))
  fit <- impute(punch_gaps(x, 0.1, keep = 2L), k = 5)
  expect_lt(fit$sdev[5L], 1e-10)
  expect_equal(fit$sdev[1:4], pca(x)$sdev[1:4], tolerance = 0.05)
})

test_that("columns that are never seen together are named", {
  x <- as.matrix(USArrests)
  x[1:25, 1:2] <- x[26:50, 3:4] <- NA
  expect_warning(
    impute(x, k = 2), "`Murder`, `UrbanPop`.*`Assault`.*`Rape`",
    class = "princax_warning"
  )
  expect_silent(impute(rbind(x, as.matrix(USArrests)[1:10, ]), k = 2))
})

test_that("the automatic k is small, and the same in any row order", {
  withr::local_seed(6)
  automatic <- function(x) suppressMessages(impute(x, scale = TRUE))
  for (x in list(airquality, punch_gaps(as.matrix(mtcars), 0.1))) {
    fit <- automatic(x)
    for (shuffle in 1:4) expect_equal(automatic(x[sample(nrow(x)), ])$sdev, fit$sdev)
  }
  skip_if_not_installed("psych")
  expect_true(length(automatic(psych::bfi[1:25])$sdev) %in% 5:7)
})

test_that("omitting every row blames the emptiest columns", {
  x <- replace(as.matrix(mtcars), cbind(1:8, 1:8), NA)
  expect_refusal(pca(cbind(x, late = NA), missing = "omit"), "missing in column `late`. Remove")
  x[-1L, "carb"] <- NA
  expect_refusal(pca(x, missing = "omit"), "in columns `carb`, `mpg`")
})
