without_lesson <- function(code) {
  princax:::cpp_use_lesson(FALSE)
  on.exit(princax:::cpp_use_lesson(TRUE))
  code
}

# Rounding is a fingerprint: only the same operations give the same bits.
same_bits <- function(x) {
  plain <- princax:::cpp_lesson(x)
  same <- function(a, b) identical(abs(as.vector(a)), abs(as.vector(b)))
  c(
    center_columns = same(center_columns(x), plain$centred),
    covariance = same(covariance(x), plain$covariance),
    eigen_sym = same(eigen_sym(plain$covariance)$vectors, plain$vectors),
    pca = same(pca(x, k = 2)$rotation, plain$vectors[, 1:2])
  )
}

test_that("small dense data run through the lesson, and larger ones do not", {
  withr::local_seed(1)
  hidden <- system.file("extdata", "hidden_word.csv.gz", package = "princax")
  small <- list(
    as.matrix(iris[1:4]), matrix(rnorm(40), 20), matrix(rnorm(1500 * 100), 1500),
    as.matrix(utils::read.csv(hidden, header = FALSE))
  )
  for (x in small) expect_true(all(same_bits(x)))
  expect_false(any(without_lesson(same_bits(small[[3]]))))
  expect_false(any(same_bits(matrix(rnorm(300 * 101), 300))))
  expect_identical(pca(iris[1:4])$sdev, pca(small[[1]])$sdev)
})

test_that("scaled and wide data run through the lesson, and named solvers and CPU paths do not", {
  withr::local_seed(2)
  x <- matrix(rnorm(200 * 30), 200)
  for (data in list(x, t(x[1:90, ]))) {
    tuned <- without_lesson(pca(data, scale = TRUE))
    expect_equal(pca(data, scale = TRUE), tuned)
    expect_false(identical(pca(data, scale = TRUE)$rotation, tuned$rotation))
    expect_identical(pca(data, scale = TRUE, solver = tuned$solver)$rotation, tuned$rotation)
    expect_identical(on_cpu_path(cpu_paths[1], pca(data, scale = TRUE))$rotation, tuned$rotation)
  }
})

test_that("the tuned kernels give the lesson's answers on every CPU path", {
  withr::local_seed(3)
  for (shape in list(c(7, 3), c(257, 41), c(1700, 130))) {
    x <- with_spectrum(shape[1], shape[2], shape[2]:1) + 1000
    plain <- princax:::cpp_lesson(x)
    for (path in cpu_paths) {
      on_cpu_path(path, without_lesson({
        expect_equal(c(center_columns(x)), c(plain$centred), tolerance = 1e-13)
        expect_equal(c(covariance(x)), c(plain$covariance), tolerance = 1e-13)
        expect_equal(eigen_sym(plain$covariance)$values, c(plain$values), tolerance = 1e-13)
        fit <- pca(x)
        expect_equal(fit$sdev^2, c(plain$values), tolerance = 1e-13)
        expect_equal(abs(c(fit$rotation)), abs(c(plain$vectors)), tolerance = 1e-9)
      }))
    }
  }
})

test_that("the lesson's path keeps the promises", {
  withr::local_seed(4)
  for (draw in 1:60) {
    n <- sample(c(3, 12, 60, 1500), 1)
    d <- sample(c(2, 9, 40), 1)
    rank <- sample.int(min(n - 1, d), 1)
    x <- with_spectrum(n, d, 10^(-sample(c(0, 3.2, 7, 14), 1) * (seq_len(rank) - 1) / rank))
    # Few distinct values round alike, which is the worst case for a long sum.
    if (draw %% 4 == 0) x <- x[rep_len(seq_len(min(n, 4)), n), ]
    x <- (x + sample(c(0, 1e6), 1)) * sample(c(1, 1e-40, 1e40, 1e200), 1)
    scale <- draw %% 3 == 0
    fit <- pca(x, k = if (draw %% 2 == 0) 2, scale = scale)
    expect_promises(fit, standardised(x, scale = scale), label = draw)
  }
})

test_that("the lesson centres twice, and leaves what its sums cannot resolve to the kernels", {
  expect_equal(c(center_columns(cbind(2^52 + c(0, 1, 1)))), c(-2, 1, 1) / 3)
  expect_equal(c(princax:::cpp_lesson(cbind(2^52 + c(0, 1, 1)))$centred), c(-2, 1, 1) / 3)
  x <- withr::with_seed(5, with_spectrum(1500, 20, c(19:1, 19 * 1.2e-3)))
  expect_identical(pca(x)$rotation, without_lesson(pca(x))$rotation)
  expect_false(identical(pca(x, 19)$rotation, without_lesson(pca(x, 19))$rotation))
})

test_that("the source that the vignette prints is installed", {
  code <- readLines(system.file("src", "solvers", "lesson.cpp", package = "princax"))
  expect_lt(length(code), 50)
  for (step in c("arma::mean", "x0.t() * x0", "arma::eig_sym", "head_cols")) {
    expect_match(code, step, fixed = TRUE, all = FALSE)
  }
})
