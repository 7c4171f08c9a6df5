threaded_data <- function() {
  withr::local_seed(1)
  matrix(rnorm(4000 * 20), 4000) %*% matrix(rnorm(20 * 500) / (1:20), 20) + rnorm(2e6)
}

test_that("a fit has no side effects and repeats to the bit", {
  x <- threaded_data()
  copy <- x + 0
  withr::local_seed(1)
  seed <- .Random.seed
  for (solver in c("covariance", "krylov")) {
    expect_identical(pca(x, 5, solver = solver), pca(x, 5, solver = solver))
  }
  expect_identical(x, copy)
  expect_identical(.Random.seed, seed)
})

test_that("the thread count changes nothing but rounding", {
  x <- threaded_data()
  for (solver in c("covariance", "krylov")) {
    fits <- lapply(1:2, function(threads) {
      withr::with_options(list(princax.threads = threads), pca(x, 5, solver = solver))
    })
    expect_equal(fits[[1]], fits[[2]])
  }
  for (threads in list(0, 1.5, "2", NA)) {
    expect_refusal(withr::with_options(list(princax.threads = threads), pca(x)), "princax.threads")
  }
})

test_that("threads work in a forked child", {
  skip_on_os("windows")
  withr::local_options(princax.threads = 2)
  x <- threaded_data()
  fit <- pca(x, 3)
  expect_equal(parallel::mccollect(parallel::mcparallel(pca(x, 3)))[[1]], fit)
})

test_that("a jump out of the progress report stops the threads and leaves the core sound", {
  x <- withr::with_seed(1, matrix(rnorm(3000 * 1500), 3000))
  before <- pca(case_c)
  statistics <- princax:::cpp_column_statistics(x, NULL)
  standard <- princax:::centring(statistics, TRUE, list())
  plan <- list(
    k = 1500, limit = 1500, share = 0, solver = "covariance", divisor = 1, total_sdev = 1,
    scores = TRUE
  )
  stop_at_once <- function(fraction, stage) invokeRestart("stopped", stage)
  stage <- withRestarts(
    on_cpu_path("portable", princax:::cpp_fit(list(cells = x), standard, NULL, plan, stop_at_once)),
    stopped = identity
  )
  expect_match(stage, "cross-product|eigenvectors")
  expect_identical(pca(case_c), before)
})

test_that("progress appears after its delay, and only where it is wanted", {
  withr::local_options(princax.progress = TRUE)
  expect_silent(princax:::new_progress("pca", delay = 1000)(0.5))
  progress <- princax:::new_progress("pca", delay = 0)
  expect_message(progress(0.5, "scores"), "pca: scores, 50%")
  expect_message(progress(), "^\r +\r$")
  withr::local_options(princax.progress = FALSE)
  expect_silent(princax:::new_progress("pca", delay = 0)(0.5))
})
