# One promise, whichever solver, input, centring, scaling and CPU path.

# 64 rows of whole numbers, built from Hadamard columns. All columns have the
# same variance, and the means lie along the last axis, so the answer under
# each centring and scaling follows by hand.
contract_case <- function(d, center, scale) {
  sizes <- c(4000, 700, 90, 7, 1, numeric(d - 6))
  axes <- hadamard[seq_len(d), seq_len(d)]
  offset <- if (isFALSE(center)) 3 else 1e6
  means <- offset * axes[, d]
  x <- hadamard[, 1 + 1:5] %*% (sizes[1:5] * t(axes[, 1:5])) + rep(means, each = 64)
  sizes <- c(sizes, if (isFALSE(center)) offset else 0)
  sdev <- sizes * sqrt(d * 64 / 63)
  unit <- switch(scale,
    none = 1,
    given = 8,
    own = sqrt(sum(sizes^2) * 64 / 63)
  )
  list(
    x = x, sdev = sort(sdev, decreasing = TRUE) / unit, axes = axes[, 1:3] / sqrt(d),
    center = if (center == "given") means else center,
    scale = switch(scale,
      none = FALSE,
      given = rep(8, d),
      own = TRUE
    )
  )
}

contract_errors <- function(case, storage, solver, k) {
  input <- as_storage(case$x, storage)
  fit <- pca(input, k, center = case$center, scale = case$scale, solver = solver)
  reference <- standardised(case$x, case$center, case$scale)
  scores <- sqrt(63) * reference %*% fit$rotation
  c(
    promise_errors(fit, reference, case$sdev),
    axes = max(abs(fit$rotation[, 1:3] - case$axes)) / 1e-8,
    scores = max(abs(fit$x - scores), abs(predict(fit, input) - scores)) / case$sdev[1] / 1e-11
  )
}

for (path in cpu_paths) {
  test_that(paste("every solver and input keeps the promises on the", path, "path"), {
    skip_if_not_installed("Matrix")
    storages <- c("double", "integer", "frame", "sparse_columns", "sparse_rows")
    grid <- expand.grid(storage = storages, solver = solvers, k = c(3, 7), stringsAsFactors = FALSE)
    for (d in c(8, 64)) {
      for (center in list(TRUE, FALSE, "given")) {
        for (scale in c("none", "given", "own")) {
          case <- contract_case(d, center, scale)
          errors <- on_cpu_path(path, .mapply(contract_errors, grid, list(case = case)))
          names(errors) <- do.call(paste, grid)
          expect_within_promise(unlist(errors), paste(d, center, scale))
        }
      }
    }
  })
}

# The case as an input that is transposed, on disk or both, with batches added that it must lose.
stored_errors <- function(case, storage, solver, k, transpose, on_disk, conditioned) {
  batch <- if (conditioned) factor(hadamard[, 20] + 2 * hadamard[, 30])
  x <- case$x
  if (conditioned) x <- x + outer(as.integer(batch), 1000 * cos(pi * seq_len(ncol(x))))
  input <- as_storage(if (transpose) t(x) else x, storage)
  if (on_disk) {
    withr::local_options(princax.memory = 3000)
    input <- as_blocks(input)
  }
  fit <- pca(
    input, k,
    scale = case$scale, solver = solver, transpose = transpose, condition = batch
  )
  reference <- standardised(case$x, TRUE, case$scale)
  scores <- sqrt(63) * reference %*% fit$rotation
  predicted <- predict(fit, input, condition = batch)
  c(
    promise_errors(fit, reference, case$sdev),
    axes = max(abs(fit$rotation[, 1:3] - case$axes)) / 1e-8,
    scores = max(abs(fit$x - scores), abs(predicted - scores)) / case$sdev[1] / 1e-11
  )
}

test_that("every solver keeps the promises on transposed, conditioned and on-disk inputs", {
  skip_if_not_installed("Matrix")
  grid <- expand.grid(
    storage = c("double", "integer", "frame", "sparse_columns"), solver = solvers,
    transpose = c(FALSE, TRUE), on_disk = c(FALSE, TRUE), conditioned = c(FALSE, TRUE),
    stringsAsFactors = FALSE
  )
  grid <- grid[!grid$on_disk | grid$storage %in% c("double", "sparse_columns"), ]
  grid$k <- rep_len(c(3, 7, 7), nrow(grid))
  for (case in list(contract_case(8, TRUE, "given"), contract_case(16, TRUE, "none"))) {
    errors <- .mapply(stored_errors, grid, list(case = case))
    expect_within_promise(unlist(setNames(errors, do.call(paste, grid))))
  }
})

test_that("every solver keeps the promises on a .bed, on every CPU path", {
  # Orthogonal columns of zeros and twos, each repeated as often as its squared singular value says.
  copies <- c(40, 20, 9, 3, 1)
  calls <- 1 + hadamard[, rep(2:6, copies)]
  bed <- write_bed(calls)
  reference <- standardised(calls, scale = rep(sqrt(0.5), 73))
  exact <- sqrt(2 * c(copies, 0, 0) * 64 / 63)
  grid <- expand.grid(solver = solvers, path = cpu_paths, memory = c(1e9, 1000))
  errors <- .mapply(function(solver, path, memory) {
    withr::local_options(princax.memory = memory)
    fit <- on_cpu_path(paste(path), pca(bed, 7, scale = "binomial", solver = paste(solver)))
    promise_errors(fit, reference, exact)
  }, grid, NULL)
  expect_within_promise(unlist(setNames(errors, do.call(paste, grid))))
})
