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
