# Random fits for the property tests. A seed gives the same case every time.

pick <- function(...) {
  options <- list(...)
  options[[sample.int(length(options), 1)]]
}

random_spectrum <- function(size) {
  rank <- pick(size, size, sample.int(size, 1))
  switch(pick("flat", "power", "geometric", "tied", "clustered", "cliff"),
    flat = sort(stats::runif(rank, 0.9, 1), decreasing = TRUE),
    power = seq_len(rank)^-stats::runif(1, 0.3, 3),
    geometric = 10^-seq(0, stats::runif(1, 1, 17), length.out = rank),
    tied = sort(sample(c(5, 3, 2.5, 1e-5), rank, TRUE, stats::runif(4)), decreasing = TRUE),
    clustered = sort(sample(3, rank, TRUE) + 10^-stats::runif(1, 3, 12) * stats::runif(rank), TRUE),
    cliff = sort(stats::runif(rank) * 10^-(stats::runif(1, 2, 14) * (seq_len(rank) > 3)), TRUE)
  )
}

random_cells <- function(n, d, storage) {
  if (storage == "integer") {
    return(matrix(stats::rpois(n * d, rep(stats::rexp(d, 0.1), each = n)), n) + diag(1L, n, d) * 7L)
  }
  if (startsWith(storage, "sparse")) {
    density <- rep(pick(0.05, 0.4, stats::runif(d)^2), each = n)
    x <- matrix(stats::rexp(n * d) * (stats::runif(n * d) < density), n) + diag(1, n, d)
    full <- sample.int(d, min(d, pick(0, 0, 1, 3)))
    x[, full] <- x[, full] + stats::rnorm(n) + pick(3, 1e3, 1e9)
    return(sweep(x, 2, 10^stats::runif(d, 0, pick(0, 0, 7)), "*"))
  }
  x <- with_spectrum(n, d, random_spectrum(min(n - 1, d)))
  x <- sweep(x, 2, 10^stats::runif(d, 0, pick(0, 0, 0, 8)), "*")
  sweep(x, 2, stats::runif(d, -1, 1) * pick(0, 1, 1e3, 1e9), "+")
}

as_storage <- function(x, storage) {
  switch(storage,
    double = x,
    integer = array(as.integer(x), dim(x)),
    frame = as.data.frame(x),
    sparse_columns = {
      stored <- x != 0 | is.na(x)
      Matrix::sparseMatrix(
        row(x)[stored], col(x)[stored],
        x = x[stored], dims = dim(x), dimnames = dimnames(x)
      )
    },
    sparse_rows = methods::as(as_storage(x, "sparse_columns"), "RsparseMatrix")
  )
}

random_case <- function(seed, largest = 150) {
  withr::local_seed(seed)
  side <- function() pick(sample(2:12, 1), sample(2:60, 1), sample(2:largest, 1))
  n <- pick(side(), side(), side(), 10 * side()) + 1
  d <- pick(side(), side(), side(), side() - 1, 10 * side())
  storage <- pick("double", "double", "frame", "integer", "sparse_columns", "sparse_rows")
  x <- random_cells(n, d, storage)
  if (storage != "integer") x <- x * pick(1, 1, 1, 2^-30, 2^600, 2^-600)
  weights <- pick(NULL, NULL, stats::rexp(n), c(1, 2, 1, stats::rbinom(n - 3, 2, 0.6)))
  center <- pick(TRUE, TRUE, TRUE, FALSE, x[n, ] / 2)
  limit <- min((if (is.null(weights)) n else sum(weights > 0)) - isTRUE(center), d)
  list(
    x = x, storage = storage, threads = pick(1, 2), path = sample(cpu_paths, 1),
    arguments = list(
      k = pick(NULL, sample.int(limit, 1), sample.int(min(limit, 12), 1)), center = center,
      scale = pick(FALSE, FALSE, TRUE), weights = weights,
      solver = sample(c(solvers[c(TRUE, d <= 400, n <= 400, TRUE, TRUE)], "krylov"), 1)
    ),
    chunks = split(seq_len(n), sample.int(pick(1, 3, 8), n, replace = TRUE))
  )
}

# The same fit from summaries of the case's chunks.
fit_in_chunks <- function(case) {
  arguments <- case$arguments
  summaries <- lapply(case$chunks, function(rows) {
    pca_moments(as_storage(case$x[rows, , drop = FALSE], case$storage), arguments$weights[rows])
  })
  arguments$weights <- NULL
  suppressWarnings(do.call(pca, c(list(Reduce(merge, summaries)), arguments)))
}

# The errors of one random fit, as multiples of what is allowed.
random_case_errors <- function(case) {
  withr::local_options(princax.threads = case$threads)
  arguments <- case$arguments
  input <- as_storage(case$x, case$storage)
  fit <- on_cpu_path(case$path, suppressWarnings(do.call(pca, c(list(input), arguments))))
  cells <- case$x
  cells[, fit$constant] <- if (is.numeric(arguments$center)) {
    rep(arguments$center[fit$constant], each = nrow(cells))
  } else {
    0
  }
  reference <- standardised(cells, arguments$center, arguments$scale, arguments$weights)
  exact <- svd(reference, 0, 0)$d
  errors <- promise_errors(fit, reference, exact)
  # A summary of wide data costs d^3, and is not what summaries are for.
  if (ncol(cells) <= 150) {
    errors <- c(errors, chunked = promise_errors(fit_in_chunks(case), reference, exact))
  }

  rows <- sweep(case$x, 2, fit$center)
  if (!is.null(fit$center_low)) rows <- sweep(rows, 2, fit$center_low)
  if (is.numeric(fit$scale)) rows <- sweep(rows, 2, fit$scale, "/")
  rows[, fit$constant] <- 0
  size <- max(abs(rows)) * sqrt(ncol(rows))
  scores <- (rows / size) %*% fit$rotation
  left <- sqrt(rowSums((rows / size - tcrossprod(scores, fit$rotation))^2))
  c(
    errors,
    scores = max(abs(fit$x / size - scores)) / 1e-8,
    predict = max(abs(predict(fit, input) / size - scores)) / 1e-13,
    residual_norm = max(abs(fit$residual_norm / size - left) / (1e-4 * left + 1e-9))
  )
}
