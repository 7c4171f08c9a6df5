test_source("A summary of single rows", function(frame) {
  chunk_function(split_rows(frame, rep(1, nrow(frame))))
})

# Merges neighbours in a random order, which gives every shape of tree.
merge_at_random <- function(summaries) {
  while (length(summaries) > 1) {
    pair <- sample.int(length(summaries), 2)
    summaries <- c(summaries[-pair], list(merge(summaries[[pair[1]]], summaries[[pair[2]]])))
  }
  summaries[[1]]
}

test_that("merging in any order keeps the accuracy promise", {
  for (seed in seq_len(as.integer(Sys.getenv("PRINCAX_MERGE_CASES", "60")))) {
    withr::local_seed(seed)
    n <- pick(5, 40, 400, 3000)
    d <- pick(1, 3, 8, 20, 45)
    x <- random_cells(n, d, "double") * pick(1, 1, 1e200, 1e-200)
    if (any(apply(x, 2, function(column) diff(range(column)) < 1e-14 * abs(column[1])))) next
    colnames(x) <- paste0("v", seq_len(d))
    x <- x[order(x[, 1] * pick(0, 1)), , drop = FALSE]
    weights <- pick(NULL, NULL, rexp(n) * 1e250, c(1, 2, 1, rbinom(n - 3, 2, 0.6)))
    sizes <- diff(c(0, sort(sample(0:n, pick(1, 4, 12), replace = TRUE)), n))
    summaries <- lapply(split_rows(cbind(x, weights), sizes), function(chunk) {
      pca_moments(chunk[, sample(ncol(chunk)), drop = FALSE], if (!is.null(weights)) "weights")
    })
    center <- pick(TRUE, TRUE, FALSE)
    scale <- pick(FALSE, FALSE, TRUE)
    merged <- merge_at_random(summaries)
    fit <- pca(merged, center = center, scale = scale, solver = sample(solvers, 1))
    reference <- standardised(x[, rownames(fit$rotation)], center, scale, weights)
    expect_promises(fit, reference, label = paste("seed", seed))
  }
})

test_that("a vector is one more row", {
  expect_same_fit(pca(update(pca_moments(case_c[1:4, ]), case_c[5, 3:1])), pca(case_c))
})

test_that("counts do not overflow", {
  halves <- merge(pca_moments(matrix(0, 50000)), pca_moments(matrix(2, 50000)))
  expect_equal(pca(halves)$sdev^2, 100000 / 99999)
  for (doubling in 1:20) halves <- merge(halves, halves)
  expect_identical(nobs(pca(halves)), 1e5 * 2^20)
  expect_equal(pca(halves)$sdev, 1)
})

test_that("one dominant weight does not cancel the divisor", {
  weights <- c(1, 1e-20, 2e-20, 1e-20, 3e-20)
  parts <- lapply(1:5, function(i) pca_moments(case_c[i, , drop = FALSE] + 1e9, weights[i]))
  expect_same_fit(pca(Reduce(merge, rev(parts))), pca(case_c + 1e9, weights = weights))
})

test_that("tied, null and wide spectra survive", {
  in_halves <- function(x, ...) pca(update(pca_moments(x[1:20, ]), x[-(1:20), ]), ...)
  tied <- case_g(c(5, 5, 5, seq(4, 0.1, length.out = 47)))
  expect_equal(in_halves(tied, k = 3)$sdev * sqrt(63), c(5, 5, 5))
  low_rank <- case_g(c(5, 4, 3, rep(0, 47)))
  expect_promises(in_halves(low_rank, k = 6), standardised(low_rank))
  expect_promises(in_halves(t(tied)), standardised(t(tied)))
  repeated <- rbind(matrix(1, 20, 6), matrix(2, 5, 6))
  expect_promises(in_halves(repeated), standardised(repeated))
})

test_that("sparse chunks give the dense fit", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(pmax(case_a, 0), sparse = TRUE)
  summary <- update(pca_moments(rbind(x, x)), x[1:2, ])
  expect_same_fit(pca(summary), pca(as.matrix(rbind(x, x, x[1:2, ]))))
})

test_that("a summary does not grow with the rows, and resumes from a file", {
  summary <- pca_moments(USArrests)
  path <- withr::local_tempfile()
  saveRDS(summary, path)
  resumed <- Reduce(update, rep(list(USArrests), 9), readRDS(path))
  expect_identical(object.size(resumed), object.size(summary))
  expect_same_fit(pca(resumed), pca(as.matrix(USArrests)[rep(1:50, 10), ]))
  summary$format_version <- 99L
  expect_refusal(pca(summary), "Update princax")
})

test_that("a summary in the first format still opens", {
  saved <- structure(list(
    n = 4, weight = 4, divisor = 3, weight_unit = 1, mean = c(0, 0), mean_low = c(0, 0),
    factor = rbind(c(3, 3), c(1, -1)) / sqrt(2), names = c("a", "b"), aside = character(),
    rows = 4, omitted = 0, weighted = FALSE, weight_column = NULL, missing = "fail",
    knows_mean = TRUE, format_version = 1L
  ), class = "princax_moments")
  expect_same_fit(pca(update(saved, case_b + 1)), pca(rbind(case_b, case_b + 1)))
})

test_that("forked workers return summaries", {
  skip_on_os("windows")
  parts <- parallel::mclapply(split(iris[1:4], iris$Species), pca_moments, mc.cores = 2)
  expect_same_fit(pca(do.call(merge, unname(parts))), pca(iris[1:4]))
})

test_that("update() remembers the weights' column and the rule for gaps", {
  x <- cbind(replace(case_c, 10, NA), w = 5:1)
  summary <- update(pca_moments(weights = "w", missing = "omit"), x[1:3, ])
  expect_message(summary <- update(summary, x[4:5, ]), "Omitted 1 of 2 rows")
  expect_same_fit(pca(summary), pca(x[1:4, ], weights = "w"))
  expect_output(print(summary), "4 weighted rows and 3 columns.*`a`, `b`, `c`.*Omitted.*1 row")
  expect_equal(princax:::effective_rows(pca(summary)), 14^2 / 54)
  expect_message(update(summary, case_c, weights = NULL), "count with weight 1")
})

test_that("labels are announced once, and may be empty in a chunk", {
  expect_message(summary <- pca_moments(iris[1:100, ]), "Species")
  expect_silent(summary <- update(summary, transform(iris[101:150, ], Species = NA)))
  expect_same_fit(pca(update(summary, data.frame())), pca(iris[1:4]))
})

test_that("a chunk with other columns is refused, and the summary stays", {
  summary <- pca_moments(case_c)
  expect_refusal(update(summary, case_c[, 1:2]), "lacks the column `c`")
  expect_refusal(update(summary, cbind(case_c, z = 1)), "column `z`, which the earlier rows lack")
  expect_refusal(update(summary, unname(case_b)), "2 numeric columns where 3")
  expect_refusal(quietly(update(summary, data.frame(case_b, c = "x"))), "`c` is numeric in some")
  expect_refusal(update(summary, case_n), "missing values")
  expect_refusal(update(summary, summary), "merge")
  expect_refusal(merge(summary, case_c), "update")
  expect_identical(summary, pca_moments(case_c))
})

test_that("what a summary cannot do is an error", {
  summary <- pca_moments(case_c)
  expect_refusal(pca(summary, scores = TRUE), "predict")
  expect_refusal(pca(summary, weights = 1:5), "pca_moments")
  expect_refusal(pca(summary, missing = "impute"), "in memory")
  expect_refusal(pca_moments(case_c, scale = TRUE), "Give `scale` to `pca")
  expect_refusal(pca(pca_moments()), "no rows")
  expect_refusal(pca(pca_moments(case_c, weights = rep(0, 5))), "no rows")
  expect_refusal(pca_moments(case_c, center = 1:3), "go with `covariance`")
})
