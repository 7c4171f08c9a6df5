test_that("exercise 1: the lesson's points give its centre, variances and arrow", {
  points <- utils::read.csv(lesson_file("exercise1.csv"))
  for (solver in solvers) {
    fit <- pca(points, solver = solver)
    expect_equal(unname(fit$center), c(1.015530711831, 2.238784185397), tolerance = 1e-11)
    expect_equal(fit$sdev^2, c(5.907464814805, 0.062881033522), tolerance = 1e-11)
    expect_equal(unname(fit$rotation[, 1]), c(0.448862775190, 0.893600698886), tolerance = 1e-11)
  }
})

test_that("exercise 2: the variance along a direction is v'Cv", {
  v <- c(2, -1, 2) / 3
  along <- drop(center_columns(case_c) %*% v)
  expect_equal(stats::var(along), drop(v %*% covariance(case_c) %*% v))
})

test_that("exercise 3: X'X has the squared singular values and a zero, and Q is V", {
  withr::local_seed(3)
  for (draw in 1:10) {
    x <- matrix(stats::rnorm(12), 3, 4)
    singular <- svd(x, nv = 4)
    spectrum <- eigen_sym(crossprod(x))
    expect_equal(spectrum$values, c(singular$d^2, 0))
    expect_equal(abs(crossprod(singular$v, spectrum$vectors)), diag(4), ignore_attr = TRUE)
  }
})

test_that("exercise 4: the largest eigenvalues alone are those of the whole spectrum", {
  expect_equal(eigen_sym(crossprod(case_g(50:1)), k = 3)$values, (50:48)^2)
})

test_that("exercise 5: the lesson's table has two components, and 95% keeps one", {
  hidden <- utils::read.csv(lesson_file("hidden_text.csv"), header = FALSE)
  for (solver in solvers) {
    fit <- pca(hidden, k = 4, solver = solver)
    expect_equal(fit$sdev[1:2]^2, c(24572.9050439, 648.388987997), tolerance = 1e-10)
    expect_lt(fit$sdev[3], 1e-12 * fit$sdev[1])
    expect_equal(round(100 * explained_variance(fit)$ratio[1], 2), 97.43)
  }
  expect_length(pca(hidden, variance = 0.95)$sdev, 1)
  expect_identical(choose_k(pca(hidden)), 2L)
})

test_that("exercise 5: the package's table is like the lesson's, with the word upside down", {
  path <- system.file("extdata", "hidden_word.csv.gz", package = "princax")
  hidden <- as.matrix(utils::read.csv(path, header = FALSE))
  fit <- pca(hidden)
  expect_identical(dim(hidden), c(1215L, 100L))
  expect_equal(fit$sdev[1:2]^2 / c(24573, 648), c(1, 1), tolerance = 0.01)
  expect_equal(fitted(fit, k = 2), hidden)
  expect_identical(choose_k(fit), 2L)

  # The word starts with a V, which is now on the right and open at the bottom.
  letter <- fit$x[fit$x[, 1] > max(fit$x[, 1]) - 55, ]
  expect_gt(stats::sd(letter[letter[, 2] < -20, 1]), 2 * stats::sd(letter[letter[, 2] > 20, 1]))
})

test_that("exercise 6: the covariance has axes at 45 and 135 degrees in the ratio 2", {
  spectrum <- eigen_sym(rbind(c(2.5, 1.5), c(1.5, 2.5)))
  angles <- atan2(spectrum$vectors[2, ], spectrum$vectors[1, ]) * 180 / pi
  expect_equal(unname(angles %% 180), c(45, 135))
  expect_equal(sqrt(spectrum$values[1] / spectrum$values[2]), 2)
})
