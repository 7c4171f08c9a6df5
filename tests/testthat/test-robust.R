# Two factors in noise. The first `count` rows are a tight cluster, far off the factors' plane or
# far along it.
clustered <- function(n = 80L, d = 8L, count = n %/% 4L, along = FALSE, seed = 1L) {
  set.seed(seed)
  loadings <- factor_loadings(2L, d)
  x <- factor_rows(n, loadings)
  centre <- if (along) 10 * loadings[1L, ] else 4 * qr.resid(qr(t(loadings)), rep_len(c(1, -1), d))
  x[seq_len(count), ] <- repeat_each(centre, count) + rnorm(count * d, sd = 0.05)
  x
}

left_out <- function(fit) which(fit$weights == 0)

test_that("the known outliers of hbk and octane are found", {
  skip_if_not_installed("rrcov")
  utils::data("octane", package = "rrcov", envir = environment())
  cases <- list(list(robustbase::hbk[1:3], 1:14), list(octane[-1L], c(25:26, 36:39)))
  for (case in cases) {
    for (scale in c(FALSE, TRUE)) {
      fit <- pca(case[[1L]], 2, scale = scale, robust = TRUE)
      expect_identical(left_out(fit), case[[2L]])
      expect_identical(which(outliers(fit, alpha = 0.005)$outlier), case[[2L]])
    }
  }
})

test_that("a quarter of the rows in one tight cluster do not steer the fit", {
  for (shape in list(c(80L, 8L), c(48L, 200L), c(2400L, 12L))) {
    for (seed in 1:4) {
      x <- clustered(shape[1L], shape[2L], along = seed > 2L, seed = seed)
      cluster <- seq_len(shape[1L] / 4L)
      fit <- pca(x, 2, scale = seed %% 2L == 0L, robust = TRUE)
      expect_true(all(outliers(fit)$outlier[cluster]))
      expect_lt(length(left_out(fit)), 1.1 * length(cluster))
      clean <- prcomp(x[-cluster, ], scale. = seed %% 2L == 0L)
      expect_equal(fit$sdev, clean$sdev[1:2], tolerance = 0.02)
      expect_lt(mean(outliers(pca(x, 2))$outlier[cluster]), 0.5)
    }
  }
})

test_that("nearly half of the rows may be wild, at any size", {
  x <- factor_data(100L)
  for (size in c(1e3, 1e300)) {
    wild <- replace(x, cbind(1:44, rep_len(1:7, 44L)), size * runif(44L, 0.5, 1))
    for (scale in c(FALSE, TRUE)) {
      fit <- pca(wild, 2, scale = scale, robust = TRUE)
      expect_identical(left_out(fit)[1:44], 1:44)
      expect_gte(fit$n, 54L)
      expect_equal(fit$sdev, prcomp(x[-left_out(fit), ], scale. = scale)$sdev[1:2])
    }
  }
})

test_that("clean data get the classical variances and few false alarms", {
  set.seed(1)
  found <- replicate(60L, {
    loadings <- factor_loadings(2L, 10L)
    x <- factor_rows(40L, loadings)
    fit <- pca(x, 2, robust = TRUE)
    new <- outliers(fit, factor_rows(50L, loadings))
    c(mean((fit$sdev / prcomp(x)$sdev[1:2])^2), mean(outliers(fit)$outlier), mean(new$outlier))
  })
  expect_equal(mean(found[1L, ]), 1, tolerance = 0.01)
  expect_lt(max(abs(log(rowMeans(found[-1L, ]) / 0.05))), log(1.5))
  many <- matrix(rnorm(1e5), ncol = 5L) %*% diag(5:1)
  expect_equal(pca(many, 2, robust = TRUE)$sdev, c(5, 4), tolerance = 0.01)
})

test_that("the fit does not depend on the seed, the order of the rows or the units", {
  x <- clustered(1200L)
  seed <- .Random.seed
  fit <- pca(x, 2, robust = TRUE)
  expect_identical(.Random.seed, seed)
  rows <- sample(1200L)
  expect_identical(pca(x, 2, robust = TRUE), fit)
  expect_identical(pca(x[rows, ], 2, robust = TRUE)$weights, fit$weights[rows])
  for (unit in c(1e200, 1e-200)) {
    expect_identical(pca(unit * (x + 1e6), 2, robust = TRUE)$weights, fit$weights)
  }
  in_other_units <- cbind(1e12 * x[, 1:3], x[, 4:8])
  expect_lte(pca(replace(in_other_units, 1:300, 1e15), 2, robust = TRUE)$n, 900L)
  scaled <- function(x) pca(x, 2, scale = TRUE, robust = TRUE)$weights
  expect_identical(scaled(scale_columns(x, 100^(1:8))), scaled(x))
})

test_that("the other arguments of pca() keep their meaning", {
  x <- clustered()
  same <- function(..., data = x, clean = list(...)) {
    fit <- suppressMessages(pca(data, ..., robust = TRUE))
    expected <- do.call(pca, c(list(x[-(1:20), ]), clean))
    fields <- c("sdev", "rotation", "center", "scale", "total_sdev", "n")
    expect_equal(fit[fields], expected[fields])
  }
  same()
  same(variance = 0.8)
  same(k = 2, center = FALSE, scale = rep(4:5, 4L), scores = FALSE)
  same(k = 2, data = data.frame(x, label = "a"))
  same(k = 2, missing = "omit", data = rbind(NA, x))
  same(k = 2, weights = rep(1:2, 40L), clean = list(k = 2, weights = rep(1:2, 30L)))
  expect_identical(left_out(pca(~., data = data.frame(x), k = 2, robust = TRUE)), 1:20)
  skip_if_not_installed("Matrix")
  same(k = 2, data = Matrix::Matrix(x, sparse = TRUE))
})

test_that("the analyses see the rows that were kept", {
  x <- clustered()
  fit <- pca(x, 3, robust = TRUE)
  clean <- pca(x[-(1:20), ], 3)
  expect_equal(predict(rotate_axes(fit, 2), x), predict(rotate_axes(clean, 2), x))
  expect_equal(outliers(fit, x, contributions = TRUE), outliers(clean, x, contributions = TRUE))
  expect_identical(choose_k(fit, "minka", data = x), 2L)
  intervals <- function(fit, data) withr::with_seed(1, confint(fit, replicates = 20L, data = data))
  expect_equal(intervals(fit, x), intervals(clean, x[-(1:20), ]))
  expect_output(print(fit), "robust.*Left out as outliers: 20 rows")
  expect_identical(predict(unserialize(serialize(fit, NULL)), x), predict(fit, x))
})

test_that("constant and 0/1 columns and exact planes are fitted", {
  x <- cbind(clustered(), constant = 7, flag = rep(c(0, 0, 0, 1), 20L))
  expect_warning(fit <- pca(x, 2, scale = TRUE, robust = TRUE), "constant")
  expect_identical(left_out(fit), 1:20)
  plane <- matrix(rnorm(120), 60) %*% matrix(rnorm(10), 2)
  plane[1:5, 1L] <- plane[1:5, 1L] + 3
  for (k in 2:3) expect_identical(left_out(pca(plane, k, robust = TRUE)), 1:5)
  expect_identical(left_out(pca(cbind(c(1:20, 500)), robust = TRUE)), 21L)
})

test_that("a column's robust centre and scale are those of its bulk", {
  bulk <- 10 + 2 * qnorm(ppoints(800L))
  found <- cpp_robust_columns(cbind(c(bulk, rep(1e6, 200L)), rep(0:1, c(900L, 100L))), 0.7)
  expect_equal(found, list(center = c(10, 0), scale = c(2, 0.1)), tolerance = 0.05)
})

test_that("a robust fit refuses what it cannot do", {
  x <- clustered()
  refuse <- function(data, pattern, ...) expect_refusal(pca(data, ..., robust = TRUE), pattern)
  refuse(x[1:5, ], "at least 6")
  refuse(x[1:9, ], "4 components needs at least 10", k = 4)
  refuse(x, "`k`", k = 1.5)
  refuse(replace(x, 1L, NA), "missing")
  refuse(replace(x, 1L, NA), "omit", k = 2, missing = "impute")
  refuse(x[c(rep(30L, 50L), 31:60), ], "rows are equal")
  refuse(iris, "factors", scale = TRUE, factors = "include")
  refuse(pca_moments(x), "robust")
})
