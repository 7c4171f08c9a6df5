# Faults that other PCA software has had, each with its right answer.

# The fit by every solver from dense and sparse input.
fits_of <- function(x, ...) {
  storages <- c("double", if (requireNamespace("Matrix", quietly = TRUE)) "sparse_columns")
  grid <- expand.grid(storage = storages, solver = solvers, stringsAsFactors = FALSE)
  fit_one <- function(storage, solver) pca(as_storage(x, storage), ..., solver = solver)
  Map(fit_one, grid$storage, grid$solver)
}

expect_digits <- function(actual, printed, digits = 6) {
  testthat::expect_equal(round(unname(actual), digits), printed, tolerance = 1e-14)
}

test_that("ratios are shares of the total variance", {
  for (fit in fits_of(case_a, k = 2)) {
    expect_digits(explained_variance(fit)$ratio, c(0.395604, 0.274725))
  }
  for (fit in fits_of(case_a + 10, k = 2, scale = rep(1, 6))) {
    expect_digits(explained_variance(fit)$cumulative[2], 0.670330)
  }
})

test_that("a large mean cancels nothing", {
  for (fit in fits_of(case_b + 1e9)) expect_equal(fit$sdev^2, c(12, 4 / 3), tolerance = 1e-12)
  # This mean is no double, and its rounding must not become a component.
  x <- cbind(c(0, 0, 1), c(0, 0, 2)) + 1e15
  for (fit in fits_of(x)) expect_promises(fit, standardised(x - 1e15))
})

test_that("a small component survives", {
  e <- 1e-6
  for (fit in fits_of(cbind(c(1, -1, e, -e), c(1, -1, -e, e)))) {
    expect_equal(fit$sdev / c(1, e), rep(sqrt(4 / 3), 2), tolerance = 1e-8)
  }
})

test_that("huge and tiny units neither overflow nor vanish", {
  for (unit in c(1e200, 1e-200, 5e307, 1e-310)) {
    x <- case_b * (unit / 2)
    for (fit in fits_of(x)) {
      expect_equal(fit$sdev / (unit / 2), sqrt(c(12, 4 / 3)), tolerance = 1e-10)
      expect_equal(explained_variance(fit)$ratio, c(0.9, 0.1), tolerance = 1e-10)
      expect_equal(fit$x[[1]] / (unit / 2), sqrt(18), tolerance = 1e-10)
    }
    for (fit in fits_of(x, scale = TRUE)) expect_equal(fit$sdev^2, c(1.8, 0.2), tolerance = 1e-10)
  }
})

test_that("no threshold is absolute", {
  for (fit in fits_of(case_g(50:1) * 1e-9, k = 3)) {
    expect_equal(fit$sdev * sqrt(63) * 1e9, 50:48, tolerance = 1e-9)
  }
  for (fit in fits_of(sweep(case_c, 2, c(1, 1, 1e-17), "*"), scale = TRUE)) {
    expect_digits(fit$sdev^2, c(2.290277, 0.703707, 0.006017))
  }
})

test_that("columns whose units differ by 1e16 keep their own components", {
  withr::local_seed(1)
  # With so wide a step between units, each sdev is a diagonal entry of R in QR.
  for (d in c(2, 5)) {
    units <- 10^seq(0, -16, length.out = d)
    plain <- matrix(rnorm(200 * d), 200) + rnorm(200)
    expected <- abs(diag(qr.R(qr(standardised(plain))))) * units
    for (fit in fits_of(sweep(plain, 2, units, "*")[, sample(d)])) {
      expect_equal(fit$sdev / expected, rep(1, d), tolerance = 1e-6)
    }
  }
  units <- 10^seq(0, -16, length.out = 10)
  for (fit in fits_of(case_g(units)[, sample(10)])) {
    expect_equal(fit$sdev * sqrt(63) / units, rep(1, 10), tolerance = 1e-6)
  }
})

test_that("tied eigenvalues are all found", {
  for (fit in fits_of(case_g(c(5, 5, 5, seq(4, 0.1, length.out = 47))), k = 3)) {
    expect_equal(fit$sdev * sqrt(63), c(5, 5, 5), tolerance = 1e-9)
  }
})

test_that("k above the rank gives null components with orthonormal axes", {
  singular <- c(5, 4, 3, rep(0, 47))
  x <- case_g(singular)
  for (fit in fits_of(x, k = 6)) expect_promises(fit, x / sqrt(63), singular / sqrt(63))
})

test_that("a constant column contributes nothing and is named once", {
  for (constant in list(7, 0, c(0.3, 0.1 + 0.2, 0.3, 0.3), c(0.3, 0.1 + 0.2, 0.3, 0.3) * 2^100)) {
    x <- cbind(case_b, k = constant)
    expect_length(capture_warnings(pca(x, scale = TRUE)), 1)
    expect_warning(pca(x, scale = TRUE), "`k`", class = "princax_warning")
    for (fit in suppressWarnings(fits_of(x, scale = TRUE))) {
      expect_equal(fit$sdev^2, c(1.8, 0.2, 0), tolerance = 1e-12)
      expect_equal(fit$x[, 3], rep(0, 4))
    }
  }
})

test_that("signs do not follow the row order or the solver", {
  withr::local_seed(1)
  expect_digits(pca(case_b)$rotation[, 2], c(0.707107, -0.707107))
  for (x in list(case_b, case_c)) {
    for (fit in c(fits_of(x[sample(nrow(x)), ]), fits_of(x[rev(seq_len(nrow(x))), ]))) {
      expect_equal(fit$rotation, pca(x)$rotation, tolerance = 1e-10)
    }
  }
})

test_that("new rows are matched by name, and centred and scaled as the fit was", {
  for (fit in fits_of(case_a, k = 2)) expect_digits(predict(fit, case_a[, 6:1])[1, ], c(6, 5))
  for (fit in fits_of(case_c, scale = TRUE)) expect_digits(predict(fit, case_c[1, ])[1], -1.641655)
  for (fit in fits_of(case_b + 10)) expect_digits(predict(fit, case_b[1, ] + 10)[1], 4.242641)
})

test_that("sparse input is centred", {
  for (fit in fits_of(cbind(10, c(0, 0, 0, 4)))) {
    expect_digits(fit$rotation[, 1], c(0, 1))
    expect_equal(fit$sdev[1]^2, 4)
  }
})

test_that("reconstruct() undoes whitening", {
  for (fit in fits_of(case_b)) {
    whitened <- predict(fit, case_b, whiten = TRUE)
    expect_digits(reconstruct(fit, whitened, whiten = TRUE)[1, ], c(3, 3))
  }
})

test_that("the Hald cement data give the values in MATLAB's manual", {
  skip_if_not_installed("MASS")
  for (fit in fits_of(as.matrix(MASS::cement[, 1:4]))) {
    expect_digits(fit$sdev^2, c(517.7969, 67.4964, 12.4054, 0.2372), 4)
    expect_digits(fit$rotation[, 1], c(-0.0678, -0.6785, 0.0290, 0.7309), 4)
  }
})

test_that("the decathlon data give FactoMineR's published eigenvalues", {
  skip_if_not_installed("FactoMineR")
  data <- new.env()
  utils::data("decathlon", package = "FactoMineR", envir = data)
  for (fit in fits_of(as.matrix(data$decathlon[, 1:10]), k = 5, scale = TRUE)) {
    expect_digits(fit$sdev^2, c(3.272, 1.737, 1.405, 1.057, 0.685), 3)
  }
})

test_that("Fashion-MNIST gives the values on which prcomp and scikit-learn agree", {
  path <- "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz"
  skip_if_not(file.exists(path), "Debian's dataset-fashion-mnist is not installed")
  bytes <- readBin(withr::local_connection(gzfile(path, "rb")), "raw", 16 + 60000 * 784)
  images <- matrix(as.integer(bytes[-(1:16)]), 60000, byrow = TRUE)
  explained <- explained_variance(pca(images, k = 50))
  published <- c(1288132.61389, 787596.485503, 267002.833814, 6868.72826059)
  expect_equal(explained$variance[c(1:3, 50)] / published, rep(1, 4), tolerance = 1e-10)
  expect_digits(explained$cumulative[50], 0.862691700, 9)
})
