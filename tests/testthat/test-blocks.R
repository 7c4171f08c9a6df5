signal <- function(n, d) {
  withr::local_seed(1)
  x <- matrix(rnorm(n * 4), n) %*% matrix(rnorm(4 * d) * 4:1, 4) + rnorm(n * d) + 100
  dimnames(x) <- list(paste0("r", seq_len(n)), paste0("c", seq_len(d)))
  x
}

expect_same_fit <- function(fit, plain) {
  fields <- c("sdev", "rotation", "x", "center", "scale", "total_sdev", "residual_norm", "omitted")
  testthat::expect_equal(fit[fields], plain[fields], tolerance = 1e-7)
}

test_that("a matrix that fits is read once, and one that does not is read twice", {
  for (size in list(c(1500, 20), c(20, 1500))) {
    x <- signal(size[1], size[2])
    for (center in list(TRUE, FALSE, x[1, ] - 1)) {
      plain <- pca(x, 3, center = center, scale = TRUE)
      for (memory in c(3e5, 5e4)) {
        for (transpose in c(FALSE, TRUE)) {
          withr::local_options(princax.memory = memory)
          blocks <- as_blocks(if (transpose) t(x) else x)
          fit <- pca(blocks, 3, center = center, scale = TRUE, transpose = transpose)
          expect_same_fit(fit, plain)
          if (isTRUE(center)) expect_lt(passes_over(blocks), if (memory > 1e5) 1.01 else 2.01)
          expect_equal(predict(fit, blocks), plain$x)
        }
      }
    }
  }
  blocks <- as_blocks(t(x))
  pca(blocks, 3, scores = FALSE)
  expect_lt(passes_over(blocks), 1.01)
})

test_that("no block is larger than the memory allowed, even without room for a cross-product", {
  x <- signal(600, 400)
  withr::local_options(princax.memory = 2e5)
  largest <- 0
  blocks <- as_blocks(x, function(block, passes) {
    largest <<- max(largest, 8 * length(block))
    block
  })
  fit <- pca(blocks, 3)
  expect_same_fit(fit, pca(x, 3))
  expect_equal(fit$solver, "krylov")
  expect_lt(largest, 1e5)
  expect_lt(passes_over(blocks), 12)
})

test_that("weights, gaps and conditions work on disk, dense or sparse", {
  skip_if_not_installed("Matrix")
  withr::local_options(princax.memory = 2e4)
  for (size in list(c(400, 15), c(15, 400))) {
    x <- signal(size[1], size[2]) - 100
    x[abs(x) < 3 & row(x) > 4] <- 0
    gapped <- replace(x, c(5, 4000), NA)
    weights <- rep_len(c(1, 0, 2, 3, 1), size[1])
    z <- data.frame(batch = rep_len(c("a", "b"), size[1]), time = seq_len(size[1]))
    calls <- list(
      list(x, weights = weights, scale = TRUE), list(gapped, missing = "mean", scale = TRUE),
      list(gapped, missing = "omit"), list(x, condition = z, weights = weights),
      list(x + 1e6 * z$time, condition = z)
    )
    for (call in calls) {
      plain <- suppressMessages(do.call(pca, c(call, k = 2)))
      for (storage in c("double", "sparse_columns")) {
        blocks <- as_blocks(as_storage(call[[1]], storage))
        expect_same_fit(suppressMessages(do.call(pca, c(list(blocks), call[-1], k = 2))), plain)
      }
    }
    expect_refusal(pca(as_blocks(gapped)), "missing values in columns `c1`")
    fit <- pca(x, 2)
    expect_equal(predict(fit, as_blocks(gapped[, size[2]:1])), predict(fit, gapped))
    expect_equal(outliers(fit, data = as_blocks(x)), outliers(fit, data = x))
  }
})

test_that("a sparse matrix that fits is joined from its blocks", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  withr::local_options(princax.memory = 3e5)
  x <- Matrix::rsparsematrix(2000, 50, 0.1)
  for (x in list(x, Matrix::t(x), x > 0)) {
    blocks <- as_blocks(x)
    expect_same_fit(pca(blocks, 3), pca(x, 3))
    expect_lt(passes_over(blocks), 1.05)
  }
})

test_that("data that change, end early or fail are errors", {
  x <- signal(1500, 20)
  withr::local_options(princax.memory = 5e4)
  late <- function(alter) {
    as_blocks(x, function(block, passes) if (passes > 1.5) alter(block) else block)
  }
  expect_refusal(pca(late(function(block) block[rev(seq_len(nrow(block))), ]), 2), "changed")
  expect_refusal(pca(late(function(block) block[-1, ]), 2), "end early")
  expect_refusal(pca(late(function(block) stop("disk on fire")), 2), "disk on fire")
  expect_refusal(pca(as_blocks(matrix("a", 3, 3))), "character")
  expect_refusal(withr::with_options(list(princax.memory = "1G"), pca(as_blocks(x))), "bytes")
  expect_same_fit(pca(as_blocks(x), 2), pca(x, 2))
})

test_that("a slow pass shows its progress", {
  withr::local_options(princax.memory = 5e4, princax.progress = TRUE)
  waited <- FALSE
  blocks <- as_blocks(signal(1500, 20), function(block, passes) {
    if (passes > 0.5 && !waited) waited <<- is.null(Sys.sleep(2.05))
    block
  })
  shown <- capture_messages(pca(blocks, 2))
  expect_match(shown, "pass 1 over the data, 5.%", all = FALSE)
})

test_that("bigmemory's matrices are fitted, and a file that shrinks is an error", {
  skip_if_not_installed("bigmemory")
  withr::local_options(princax.memory = 5e4)
  x <- signal(1500, 20)
  folder <- withr::local_tempdir()
  big <- bigmemory::as.big.matrix(
    x,
    backingfile = "x.bin", descriptorfile = "x.desc", backingpath = folder
  )
  expect_same_fit(pca(big, 3), pca(x, 3))
  skip_on_os("windows")
  table <- as_table(big)
  writeBin(raw(8), file.path(folder, "x.bin"))
  expect_refusal(table_matrix(table), "changed its size")
})

test_that("HDF5 matrices are read along their chunks, whichever way those lie", {
  skip_if_not_installed("HDF5Array")
  withr::local_options(princax.memory = 1e5)
  x <- signal(1000, 40) - 100
  x[abs(x) < 5] <- 0
  plain <- pca(x, 3)
  path <- withr::local_tempfile(fileext = ".h5")
  write <- function(x, ...) HDF5Array::writeHDF5Array(x, path, ..., with.dimnames = TRUE)
  for (chunk in list(c(100, 10), c(1000, 1))) {
    stored <- write(x, toString(chunk), chunkdim = chunk)
    expect_equal(as_table(stored)$cells$layout$lengths[1] %% 100 == 0, chunk[1] == 100)
    expect_same_fit(pca(stored, 3), plain)
  }
  expect_same_fit(pca(DelayedArray::t(stored), 3, transpose = TRUE), plain)
  counts <- write(t(x), "counts", as.sparse = TRUE)
  withr::local_options(princax.memory = 5e5)
  expect_same_fit(pca(counts, 3, transpose = TRUE), plain)
  unlink(path)
  expect_refusal(pca(stored, 3), "cannot be read")
})
