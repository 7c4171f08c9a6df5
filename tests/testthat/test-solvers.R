test_that("the automatic rule follows the shape and k", {
  choose <- princax:::cpp_choose_solver
  for (path in cpu_paths) {
    on_cpu_path(path, {
      expect_equal(choose(150, 4, 4), "covariance")
      expect_equal(choose(1e6, 20, 2), "covariance")
      expect_equal(choose(2000, 2000, 1999), "covariance")
      expect_equal(choose(200, 50000, 199), "gram")
      expect_equal(choose(50, 50000, 2), "gram")
      expect_equal(choose(6000, 6000, 10), "krylov")
      expect_equal(choose(2000, 40000, 10), "krylov")
    })
  }
})

test_that("a forced solver is the one that runs", {
  withr::local_seed(1)
  x <- with_spectrum(300, 200, 1 / (1:150))
  for (solver in solvers[-1]) expect_equal(pca(x, 3, solver = solver)$solver, solver)
})

test_that("Krylov finds more copies of an eigenvalue than its block is wide", {
  withr::local_seed(2)
  for (copies in c(8, 9, 20)) {
    singular <- c(9, rep(5, copies), 4 / (1:200))
    x <- with_spectrum(700, 600, singular)
    for (data in list(x, t(x))) {
      fit <- pca(data, copies + 4, center = FALSE, solver = "krylov")
      expect_promises(fit, data / sqrt(nrow(data) - 1), singular / sqrt(nrow(data) - 1))
    }
  }
})

# The block of such a search is narrower on some paths than on others.
test_that("Krylov finds a few components that end among ties and near ties", {
  withr::local_seed(9)
  for (path in cpu_paths) {
    errors <- replicate(25, {
      k <- sample(5:12, 1)
      spacing <- sample(c(0, 10^stats::runif(1, -11, -4)), 1)
      cluster <- 1 + spacing * stats::runif(sample(4:14, 1))
      singular <- sort(c(3, cluster, 0.5 / seq_len(400)), decreasing = TRUE)
      x <- diag(sample(singular))
      fit <- on_cpu_path(path, pca(x, k, center = FALSE, solver = "krylov"))
      max(abs(fit$sdev * sqrt(nrow(x) - 1) / singular[seq_len(k)] - 1))
    })
    expect_lt(max(errors), 1e-8)
  }
})

test_that("Krylov widens its block as often as the copies need", {
  skip_if_not_installed("Matrix")
  singular <- c(9, rep(5, 37), 4 / (1:8000))
  fit <- pca(Matrix::Diagonal(x = singular), 41, center = FALSE)
  expect_equal(fit$solver, "krylov")
  expect_equal(fit$sdev * sqrt(length(singular) - 1), singular[1:41], tolerance = 1e-9)
})

test_that("Krylov sees a lone eigenvalue just above a sea of equal ones", {
  skip_if_not_installed("Matrix")
  size <- 50000
  x <- Matrix::Diagonal(x = replace(rep(1, size), 777, 1 + 1e-6))
  fit <- pca(x, 2, center = FALSE)
  expect_equal(fit$sdev * sqrt(size - 1), c(1 + 1e-6, 1), tolerance = 1e-10)
})

test_that("Krylov restarts through a flat spectrum", {
  skip_if_not_installed("Matrix")
  size <- 12000
  singular <- seq(1, 0.5, length.out = size) + c(0.003 * (5:1), numeric(size - 5))
  fit <- pca(Matrix::Diagonal(x = singular), 5, center = FALSE)
  expect_equal(fit$solver, "krylov")
  expect_equal(fit$sdev * sqrt(size - 1), singular[1:5], tolerance = 1e-9)
})

test_that("Krylov hands a flat spectrum over where a direct solver is cheaper", {
  withr::local_seed(3)
  x <- matrix(rnorm(10000 * 300), 10000)
  expect_equal(pca(x[1:3000, ], 2)$solver, "covariance")
  fit <- pca(x, 13, solver = "krylov")
  expect_equal(fit$solver, "covariance")
  expect_promises(fit, standardised(x))
})

test_that("small components behind a dominant one are exact in a truncated fit", {
  withr::local_seed(4)
  singular <- c(1, 1e-3, 1e-5 / (1:3), 1e-9 / (1:60), 1e-12 / (1:60))
  x <- with_spectrum(600, 500, singular)
  for (solver in solvers) {
    fit <- pca(x, 12, solver = solver)
    expect_promises(fit, x / sqrt(599), singular / sqrt(599), label = solver)
  }
})

test_that("`variance` keeps the fewest components that reach the share", {
  withr::local_seed(5)
  singular <- 1 / (1:300)
  x <- with_spectrum(700, 600, singular)
  cumulative <- cumsum(singular^2) / sum(singular^2)
  for (solver in solvers) {
    for (share in c(0.1, 0.9, 0.985)) {
      fit <- pca(x, variance = share, solver = solver)
      expect_equal(fit$sdev * sqrt(699), singular[seq_len(sum(cumulative < share) + 1)])
    }
    expect_length(pca(case_b, variance = 0.9, solver = solver)$sdev, 1)
    expect_length(pca(case_g(c(5, 4, 3, 0, 0)), variance = 1, solver = solver)$sdev, 3)
  }
})

test_that("`variance` on data too large for a direct solver computes few components", {
  skip_if_not_installed("Matrix")
  singular <- 1 / (1:60000)
  fit <- pca(Matrix::Diagonal(x = singular), variance = 0.98, center = FALSE)
  needed <- sum(cumsum(singular^2) < 0.98 * sum(singular^2)) + 1
  expect_equal(fit$sdev * sqrt(59999), singular[seq_len(needed)])
})

test_that("Krylov finds a value just above a large tie that has smaller values below it", {
  skip_if_not_installed("Matrix")
  for (first in list(NULL, 3)) {
    for (jitter in c(0, 1e-10)) {
      tie <- replace(1 + jitter * sin(1:20000), 777, 1 + 3e-8)
      singular <- c(first, tie, seq(0.5, 0.1, length.out = 3000))
      fit <- pca(Matrix::Diagonal(x = singular), 2, center = FALSE)
      exact <- sort(singular, decreasing = TRUE)[1:2] / sqrt(length(singular) - 1)
      expect_equal(fit$solver, "krylov")
      expect_lt(max(abs(fit$sdev / exact - 1)), 1e-8)
    }
  }
})

test_that("a short trial keeps Krylov for a few strong components, and drops it for noise", {
  withr::local_seed(6)
  noise <- matrix(rnorm(4000 * 600), 4000)
  expect_equal(pca(noise, 2)$solver, "covariance")
  x <- noise + with_spectrum(4000, 600, c(3000, 2000, 1000))
  fit <- pca(x, 2)
  expect_equal(fit$solver, "krylov")
  expect_promises(fit, standardised(x))
})

test_that("a pilot on some of the rows tells low rank from noise, and may be misled safely", {
  withr::local_seed(7)
  noise <- matrix(stats::runif(12000 * 900), 12000)
  signal <- matrix(stats::rnorm(12000 * 3), ncol = 3) %*% matrix(stats::rnorm(3 * 900), 3)
  expect_equal(pca(noise, 3)$solver, "covariance")
  expect_equal(pca(signal + 1e-3 * noise, 3)$solver, "krylov")
  for (x in list(signal * (1:12000 > 2000) + noise, noise * (1:12000 > 2000))) {
    expect_equal(pca(x, 3)$sdev, pca(x, 3, solver = "covariance")$sdev, tolerance = 1e-10)
  }
})

test_that("a symmetric matrix too large for the cache gives the eigenpairs it was built from", {
  withr::local_seed(8)
  vectors <- random_orthonormal(2450, 6)
  x <- tcrossprod(vectors %*% diag(sqrt(6:1)))
  for (threads in 1:2) {
    pairs <- withr::with_options(list(princax.threads = threads), eigen_sym(x, 3))
    expect_equal(pairs$values, 6:4, tolerance = 1e-12)
    expect_equal(abs(crossprod(pairs$vectors, vectors[, 1:3])), diag(3), ignore_attr = TRUE)
  }
})
