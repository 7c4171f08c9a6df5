# A matrix that gives its cells only through `[`, and counts them.
as_blocks <- function(x, alter = function(block, passes) block) {
  state <- new.env()
  state$cells <- 0
  structure(list(x = x, state = state, alter = alter), class = "test_blocks")
}

passes_over <- function(blocks) blocks$state$cells / prod(dim(blocks$x))

registerS3method("dim", "test_blocks", function(x) dim(x$x))
registerS3method("dimnames", "test_blocks", function(x) dimnames(x$x))
registerS3method("[", "test_blocks", function(x, i, j) {
  state <- x$state
  state$cells <- state$cells + length(i) * length(j)
  x$alter(x$x[i, j, drop = FALSE], passes_over(x))
})

# Writes allele counts as a PLINK fileset, and gives the path of its .bed.
write_bed <- function(calls, first = "A", second = "G", family = "0", stem = tempfile()) {
  codes <- matrix(0L, 4 * ceiling(nrow(calls) / 4), ncol(calls))
  codes[seq_len(nrow(calls)), ] <- ifelse(is.na(calls), 1L, c(3L, 2L, 0L)[calls + 1L])
  bytes <- colSums(matrix(codes, 4) * 4^(0:3))
  writeBin(as.raw(c(0x6c, 0x1b, 1, bytes)), paste0(stem, ".bed"))
  variants <- if (is.null(colnames(calls))) paste0("rs", seq_len(ncol(calls))) else colnames(calls)
  samples <- if (is.null(rownames(calls))) paste0("s", seq_len(nrow(calls))) else rownames(calls)
  writeLines(paste(1, variants, 0, seq_along(variants), first, second), paste0(stem, ".bim"))
  writeLines(paste(family, samples, 0, 0, 0, -9), paste0(stem, ".fam"))
  paste0(stem, ".bed")
}

# A random case of helper-random-cases.R that may be transposed, on disk or a .bed, and may have
# gaps or conditions. Its `filled` cells have the means in place of the gaps.
stored_case <- function(seed) {
  case <- random_case(seed, largest = 60)
  withr::local_seed(-seed)
  n <- nrow(case$x)
  arguments <- case$arguments
  case$form <- pick("memory", "blocks", "blocks", "bed")
  if (case$form == "bed") {
    case$x[] <- rbind(0, 2, matrix(stats::rbinom((n - 2) * ncol(case$x), 2, 0.3), n - 2))
    arguments$center <- isTRUE(arguments$center)
  } else {
    arguments$transpose <- pick(FALSE, TRUE)
    if (case$storage == "frame") case$storage <- "double"
  }
  case$filled <- case$x
  weights <- if (is.null(arguments$weights)) rep(1, n) else arguments$weights
  # The reference could not fill in a mean that dwarfs its column's spread to the last digit.
  if (n > 3 && (case$form == "bed" || case$storage == "integer") && pick(FALSE, TRUE)) {
    arguments$missing <- "mean"
    case$x[row(case$x) > 3 & stats::runif(length(case$x)) < 0.1] <- NA
    means <- apply(case$x, 2, stats::weighted.mean, weights, na.rm = TRUE)
    case$filled <- ifelse(is.na(case$x), rep(means, each = n), case$x)
  }
  if (sum(weights > 0) > 12 && isTRUE(arguments$center) && pick(FALSE, TRUE)) {
    batch <- replace(rep(1, n), weights > 0, sample(3, sum(weights > 0), replace = TRUE))
    z <- data.frame(batch = factor(batch), age = stats::rnorm(n), sex = seq_len(n) %% 2 == 0)
    arguments$condition <- z[pick(1, 2, 1:2, 1:3)]
    if (!is.null(arguments$k)) arguments$k <- min(arguments$k, sum(weights > 0) - 5)
  }
  case$memory <- length(case$x) * (if (case$form == "bed") 0.25 else 8) * pick(0.5, 0.9, 3)
  replace(case, "arguments", list(arguments))
}

stored_case_errors <- function(case) {
  withr::local_options(princax.threads = case$threads, princax.memory = max(case$memory, 500))
  arguments <- case$arguments
  input <- if (case$form == "bed") {
    write_bed(case$x)
  } else {
    as_storage(if (arguments$transpose) t(case$x) else case$x, case$storage)
  }
  if (case$form == "blocks") input <- as_blocks(input)
  fit <- on_cpu_path(case$path, suppressWarnings(do.call(pca, c(list(input), arguments))))

  cells <- case$filled
  center <- rep_len(if (is.numeric(arguments$center)) arguments$center else 0, ncol(cells))
  cells[, fit$constant] <- rep(center[fit$constant], each = nrow(cells))
  reference <- standardised(cells, arguments$center, arguments$scale, arguments$weights)
  weights <- if (is.null(arguments$weights)) rep(1, nrow(cells)) else arguments$weights
  if (!is.null(arguments$condition)) {
    regressors <- stats::model.matrix(~., arguments$condition) * sqrt(weights)
    reference <- qr.resid(qr(regressors), reference)
  }
  weighted <- function(rows) rows * sqrt(weights / (sum(weights) - sum(weights^2) / sum(weights)))
  size <- fit$sdev[1]
  scores <- (reference / size) %*% fit$rotation
  left <- sqrt(rowSums((reference / size - tcrossprod(scores, fit$rotation))^2))
  predicted <- predict(fit, input, condition = arguments$condition)
  c(
    promise_errors(fit, reference),
    scores = max(abs(weighted(fit$x / size) - scores)) / 1e-8,
    predict = max(abs(weighted(predicted / size) - scores)) / 1e-12,
    residual_norm = max(abs(weighted(fit$residual_norm / size) - left) / (1e-4 * left + 1e-9))
  )
}
