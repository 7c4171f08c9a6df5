threaded_data <- function() {
  withr::local_seed(1)
  matrix(rnorm(4000 * 20), 4000) %*% matrix(rnorm(20 * 500) / (1:20), 20) + rnorm(2e6)
}

# The compiled fit, without the delay that pca() gives its progress report.
fit_directly <- function(table, k, solver = "covariance", progress = NULL) {
  standard <- princax:::centring(princax:::cpp_column_statistics(table$cells, NULL), TRUE, list())
  plan <- list(
    k = k, limit = ncol(table$cells), share = 0, solver = solver, divisor = 1, total_sdev = 1,
    scores = TRUE
  )
  princax:::cpp_fit(table, standard, NULL, plan, progress)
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
  skip_if(nzchar(Sys.getenv("PRINCAX_EMULATED")), "qemu cannot start threads after a fork")
  withr::local_options(princax.threads = 2)
  x <- threaded_data()
  fit <- pca(x, 3)
  expect_equal(parallel::mccollect(parallel::mcparallel(pca(x, 3)))[[1]], fit)
})

test_that("a jump out of the progress report stops the threads and leaves the core sound", {
  x <- withr::with_seed(1, matrix(rnorm(3000 * 1500), 3000))
  before <- pca(case_c)
  stop_at_once <- function(fraction, stage) invokeRestart("stopped", stage)
  stage <- withRestarts(
    on_cpu_path("portable", fit_directly(list(cells = x), 1500, progress = stop_at_once)),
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

test_that("an error from R's own API inside the core leaves no threads behind", {
  skip_if_not(dir.exists("/proc/self/task"))
  withr::local_options(princax.threads = 2)
  x <- threaded_data()
  before <- pca(x, 3)
  # The columns' names are read once the solver has started its threads.
  table <- list2env(list(cells = x))
  makeActiveBinding("names", function() stop("no names"), table)
  threads <- length(dir("/proc/self/task"))
  for (round in 1:3) expect_error(fit_directly(table, 3), "no names")
  expect_lt(length(dir("/proc/self/task")), threads + 3)
  expect_identical(pca(x, 3), before)
})

test_that("the eigensolver and the SVD can be interrupted while they work", {
  x <- withr::with_seed(1, matrix(rnorm(1800 * 1800), 1800))
  for (solver in c("covariance", "svd")) {
    polls <- 0
    stop_inside <- function(fraction, stage) {
      polls <<- polls + grepl("vectors", stage)
      if (polls == 2) invokeRestart("stopped")
    }
    expect_null(withRestarts(
      on_cpu_path("portable", fit_directly(list(cells = x), 1800, solver, stop_inside)),
      stopped = function() NULL
    ))
  }
})

test_that("a fit that no machine has the memory for is refused before it starts", {
  skip_if_not_installed("Matrix")
  x <- Matrix::sparseMatrix(i = 1:3, j = 1:3, x = 1:3, dims = c(1e6, 1e6))
  expect_refusal(pca(x, 2, solver = "covariance"), "GB of memory, and there is")
})
