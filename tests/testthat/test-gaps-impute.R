test_that("a gap in a rank-one table is filled exactly, by every solver", {
  for (solver in solvers) {
    expect_equal(fitted(impute(case_n, k = 1, solver = solver))[[5, "b"]], 10, tolerance = 1e-10)
  }
  expect_equal(impute(case_n, k = 1)$imputed, data.frame(row = 5L, column = 2L, value = 10))
  expect_equal(impute(case_n, k = 3)$imputed$value, 10)
  expect_equal(impute(case_n, k = 1, center = FALSE)$imputed$value, 10)
  expect_equal(impute(case_n, k = 1, center = c(1, 2, 3), scale = c(5, 1, 2))$imputed$value, 10)
  expect_equal(impute(case_n, variance = 0.9)$imputed$value, 10)
  expect_message(fit <- impute(case_n), "k = 1 by cross-validation", class = "princax_message")
  expect_equal(fitted(fit)[[5, "b"]], 10)
})

test_that("low-rank tables are recovered, whatever the shape, scaling and spare components", {
  withr::local_seed(1)
  for (shape in list(c(100, 10, 0.2), c(100, 20, 0.5), c(150, 50, 0.7), c(15, 200, 0.2))) {
    for (strengths in list(c(1, 1, 1), c(1, 0.03, 0.001))) {
      x <- low_rank(shape[1], shape[2], strengths)
      gapped <- punch_gaps(x, shape[3], keep = 4L)
      for (k in c(3, 6)) {
        expect_lt(gap_error(fitted(impute(gapped, k = k, scale = k == 6)), gapped, x), 1e-9)
      }
    }
  }
})

test_that("a weak component of a small table does not pass for noise", {
  withr::local_seed(11)
  errors <- replicate(60L, {
    x <- low_rank(12, 10, c(1, 0.3, 0.03))
    gapped <- punch_gaps(x, 0.2, keep = 4L)
    gap_error(completed(gapped, impute(gapped, k = 3)), gapped, x)
  })
  expect_lt(max(errors), 1e-9)
})

test_that("the model grows past its first size", {
  withr::local_seed(2)
  x <- low_rank(200, 60, rep(1, 20))
  gapped <- punch_gaps(x, 0.1)
  expect_lt(gap_error(fitted(impute(gapped, k = 20)), gapped, x), 1e-9)
})

test_that("units and offsets do not matter", {
  withr::local_seed(3)
  x <- punch_gaps(low_rank(40, 6, 2:1, noise = 0.3), 0.1)
  plain <- impute(x, k = 2)$imputed$value
  for (unit in c(1e-200, 1e200)) expect_equal(impute(x * unit, k = 2)$imputed$value / unit, plain)
  expect_equal(impute(x + 1e9, k = 2)$imputed$value - 1e9, plain, tolerance = 1e-6)
  units <- rep(10^c(-100, -8, 0, 3, 8, 100), each = 40)
  expect_equal(
    impute(x * units, k = 2, scale = TRUE)$imputed$value / units[is.na(x)],
    impute(x, k = 2, scale = TRUE)$imputed$value
  )
  order <- sample(40)
  expect_equal(impute(x[order, ], k = 2)$rotation, impute(x, k = 2)$rotation)
})

test_that("noise is not fitted, however large k is", {
  withr::local_seed(4)
  x <- low_rank(300, 30, 3:1, noise = 1)
  gapped <- punch_gaps(x, 0.3)
  errors <- vapply(c(3, 10, 30), function(k) {
    gap_error(completed(gapped, impute(gapped, k = k)), gapped, x)
  }, 0)
  # Three scores from 21 cells add about a seventh to the noise's variance.
  expect_lt(errors[1], 1.15)
  expect_lt(max(errors), 1.01 * errors[1])

  noise <- matrix(rnorm(2000), 100)
  gapped <- punch_gaps(noise, 0.3)
  expect_lt(max(abs(impute(gapped, k = 10)$imputed$value)), 0.6)
})

test_that("a column that dwarfs the others is not filled from chance correlations", {
  withr::local_seed(5)
  x <- matrix(rnorm(400), 50) * rep(c(1e5, 5e3, 500, 1, 1, 1, 1, 1), each = 50)
  x[1:15, 1] <- NA
  expect_lt(max(abs(impute(x, k = 1)$imputed$value)), 3e5)
})

test_that("with many rows a gap gets its regression on the other columns", {
  withr::local_seed(6)
  x <- low_rank(3000, 3, 2:1, noise = 0.5)
  x[1:600, 3] <- NA
  regression <- lm.fit(cbind(1, x[-(1:600), 1:2]), x[-(1:600), 3])$coefficients
  expect_equal(
    impute(x, k = 3)$imputed$value, drop(cbind(1, x[1:600, 1:2]) %*% regression),
    tolerance = 0.01
  )
})

test_that("weights count in the model", {
  withr::local_seed(7)
  x <- punch_gaps(low_rank(60, 6, 2:1, noise = 0.2), 0.1, keep = 3L)
  plain <- impute(x, k = 2)
  expect_equal(impute(x, k = 2, weights = rep(7, 60))$x, plain$x)

  strays <- rbind(c(NA, 50, -50, 50, -50, 50), c(Inf, NA, 0, 0, 0, 0))
  fit <- impute(rbind(strays, x), k = 2, weights = rep(0:1, c(2, 60)))
  expect_equal(fit$x[-(1:2), ], plain$x)
  expect_equal(fit$x[1, ], predict(plain, strays[1, ])[1, ])
  expect_equal(fit$imputed$row, plain$imputed$row + 2L)

  faint <- impute(rbind(x, strays[1, ]), k = 2, weights = c(rep(1, 60), 1e-12))
  expect_equal(faint$rotation, plain$rotation, tolerance = 1e-3)

  weights <- runif(60)
  fit <- impute(x, k = 2, weights = weights)
  expect_equal(fit$sdev^2, eigen(expected_covariance(fit, x, weights))$values[1:2])
})

test_that("data frames, formulas, integers and sparse matrices give the matrix's fit", {
  fit <- impute(as.matrix(airquality[1:3]), k = 2)
  frame <- cbind(airquality[1:3], month = factor(airquality$Month))
  labelled <- suppressMessages(impute(frame, k = 2))
  expect_equal(labelled$x, fit$x)
  expect_identical(nrow(labelled$aside), 153L)
  expect_equal(impute(~ Ozone + Solar.R + Wind, data = airquality, k = 2)$x, fit$x)
  expect_equal(impute(cbind(airquality[1:3], w = 2), k = 2, weights = "w")$x, fit$x)
  expect_equal(impute(array(as.integer(case_n), c(5, 3)), k = 1)$imputed$value, 10)
  skip_if_not_installed("Matrix")
  expect_equal(impute(Matrix::Matrix(case_n, sparse = TRUE), k = 1)$imputed$value, 10)
  huge <- Matrix::sparseMatrix(1:3, 1:3, x = c(1, NA, 2), dims = c(1e6, 1e6))
  expect_refusal(impute(huge, k = 1), "dense copies")
})

test_that("constant and lone columns are filled with their means", {
  x <- cbind(case_n, k = c(NA, 0.1, 0.1, 0.1, 0.1))
  expect_warning(fit <- impute(x, k = 1, scale = TRUE), "`k`", class = "princax_warning")
  expect_equal(fit$imputed$value, c(10, 0.1))
  expect_equal(impute(cbind(c(1, NA, 5), 2), k = 1)$imputed$value, 3)
  expect_equal(impute(rbind(1:3, c(2, NA, 5)), k = 1)$imputed$value, 2)
})

test_that("a table without gaps gets its ordinary fit", {
  expect_identical(expect_silent(impute(case_c)), pca(case_c))
})

test_that("what cannot be imputed is refused by name", {
  expect_refusal(impute(cbind(case_n, void = NA)), "column `void`: every cell is missing")
  expect_refusal(impute(rbind(case_n, NA, 1, NA)), "rows 6, 8: every cell is missing")
  expect_refusal(impute(replace(case_n, 1, Inf)), "infinite value in row 1")
  expect_refusal(impute(case_n, k = 4), "from 1 to 3")
  expect_refusal(impute(case_n, weights = c(NA, 1, 1, 1, 1)), "`weights`")
  expect_refusal(impute(cbind(c(1, 1, NA), 2)), "no variance")
})

test_that("imputation has no side effects and repeats bit for bit", {
  withr::local_seed(8)
  x <- punch_gaps(low_rank(400, 40, 3:1, noise = 1), 0.1)
  before <- list(x + 0, .Random.seed)
  fit <- suppressMessages(impute(x))
  expect_identical(list(x, .Random.seed), before)
  expect_identical(suppressMessages(impute(x)), fit)
})

test_that("cross-validation finds the rank, with and without gaps", {
  withr::local_seed(9)
  for (shape in list(c(200, 20), c(30, 300))) {
    for (rank in c(1L, 4L)) {
      for (noise in c(0, 0.3)) {
        x <- low_rank(shape[1], shape[2], rep(1, rank), noise)
        expect_identical(cross_validated_k(x, new_request()), rank)
        expect_identical(cross_validated_k(punch_gaps(x, 0.2), new_request()), rank)
      }
    }
  }
  expect_identical(cross_validated_k(matrix(rnorm(2000), 100), new_request()), 1L)
})

test_that("cross-validation finds the two components of the lesson's hidden text", {
  x <- as.matrix(read.csv(lesson_file("hidden_text.csv"), header = FALSE))
  expect_identical(cross_validated_k(x, new_request()), 2L)
})

test_that("every CPU path fills the same values", {
  withr::local_seed(10)
  withr::defer(cpp_use_cpu_path(cpp_cpu_paths()[1L]))
  x <- low_rank(120, 30, rep(1, 9))
  gapped <- punch_gaps(x, 0.1)
  for (path in cpp_cpu_paths()) {
    cpp_use_cpu_path(path)
    expect_equal(impute(gapped, k = 9)$imputed$value, x[is.na(gapped)], tolerance = 1e-10)
  }
})

test_that("variables may stand in rows, and be allele counts", {
  withr::local_seed(12)
  x <- punch_gaps(matrix(2 * rbinom(1200, 1, rep(c(0.2, 0.8), each = 15)), 30), 0.1)
  x[, 1:2] <- c(NA, rep(0, 29), NA, rep(2, 29))
  fit <- impute(t(x), k = 1, transpose = TRUE, scale = "binomial")
  expect_equal(fit$x, impute(x, k = 1, scale = "binomial")$x)
  expect_equal(predict(fit, t(x)), fit$x)
  p <- colMeans(x[, -(1:2)], na.rm = TRUE) / 2
  expect_equal(fit$scale[-(1:2)], sqrt(2 * p * (1 - p)))
})

test_that("precise columns count for more than noisy ones", {
  withr::local_seed(13)
  x <- low_rank(300, 80, c(1, 1)) + rnorm(24000, sd = rep(c(0.05, 2), c(3000, 21000)))
  gapped <- punch_gaps(x, 0.1)
  filled <- completed(gapped, impute(gapped, k = 2))
  expect_lt(gap_error(filled[, 1:10], gapped[, 1:10], x[, 1:10]), 0.07)
})

test_that("every vector width recovers a table of low rank, however many lanes its lines fill", {
  for (n in 40:47) {
    withr::local_seed(n)
    x <- matrix(rnorm(n * 2), n) %*% matrix(rnorm(2 * (n - 27)), 2) + 5
    gapped <- replace(x, sample(length(x), length(x) / 10), NA)
    weights <- 1 + rexp(n)
    for (path in cpu_paths) {
      fit <- on_cpu_path(path, pca(gapped, 2, weights = weights, missing = "impute"))
      expect_equal(completed(gapped, fit), x, label = paste(n, path))
    }
  }
})
