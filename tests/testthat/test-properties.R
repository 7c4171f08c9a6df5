# PRINCAX_PROPERTY_CASES sets how many random cases run; 20000 is the long mode.
test_that("random shapes, ranks, units, offsets, storages, chunks and threads keep the promises", {
  skip_if_not_installed("Matrix")
  seeds <- seq_len(as.integer(Sys.getenv("PRINCAX_PROPERTY_CASES", "300")))
  errors <- lapply(seeds, function(seed) random_case_errors(random_case(seed)))
  expect_within_promise(unlist(setNames(errors, paste("seed", seeds))))
})

test_that("random transposed, conditioned, mean-filled and on-disk inputs keep the promises", {
  skip_if_not_installed("Matrix")
  seeds <- seq_len(as.integer(Sys.getenv("PRINCAX_PROPERTY_CASES", "300")) / 3)
  errors <- lapply(seeds, function(seed) stored_case_errors(stored_case(seed)))
  expect_within_promise(unlist(setNames(errors, paste("seed", seeds))))
})

test_that("random cases keep the promises when they begin in floats or 16-bit integers", {
  skip_if_not_installed("Matrix")
  seeds <- seq_len(as.integer(Sys.getenv("PRINCAX_PROPERTY_CASES", "300")) / 2)
  errors <- lapply(seeds, function(seed) {
    is_stored <- seed %% 4 == 0
    case <- if (is_stored) stored_case(1e6 + seed) else random_case(1e6 + seed)
    if (min(dim(case$x)) < 16) {
      return(NULL)
    }
    case$arguments$k <- 1 + seed %% (min(dim(case$x)) %/% 5)
    case$arguments$solver <- if (nrow(case$x) < ncol(case$x)) "gram" else "covariance"
    check <- if (is_stored) stored_case_errors else random_case_errors
    with_rough(if (seed %% 3 == 0) "floats" else "shorts", check(case))
  })
  expect_within_promise(unlist(setNames(errors, paste("seed", seeds))))
})
