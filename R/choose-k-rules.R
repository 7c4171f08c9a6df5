# Each rule is a function of a spectrum, and gives NA where a truncated fit holds too little.

# How many components come before the first that is not above its bar. The one that follows a
# truncated fit has at most the variance that is left, and at most that of the last one held.
count_above <- function(spectrum, bars) {
  shares <- spectrum$shares
  following <- if (spectrum$whole) 0 else min(1 - sum(shares), shares)
  bars <- pmax(c(bars, 0)[seq_len(length(shares) + 1L)], rounding_share(shares))
  match(FALSE, c(shares, following) > (1 + 1e-8) * bars) - 1L
}

# Horn's bars: the shares that uncorrelated columns exceed at most one time in twenty. With
# `may_stop`, 20 replicates do if the count stays the same far beyond their range.
parallel_bars <- function(spectrum, replicates, may_stop = TRUE) {
  progress <- new_progress("choose_k")
  on.exit(progress())
  # Unused places sort last.
  simulated <- matrix(Inf, replicates, spectrum$size)
  ranked <- function(rank) matrix(simulated[order(col(simulated), simulated)], replicates)[rank, ]
  for (replicate in seq_len(replicates)) {
    shares <- uncorrelated_shares(round(spectrum$rows), spectrum$sdev)
    simulated[replicate, ] <- c(shares, numeric(spectrum$size))[seq_len(spectrum$size)]
    progress(replicate / replicates)
    if (may_stop && replicate == 20L) {
      far <- 2 * ranked(20L) - ranked(1L)
      if (identical(count_above(spectrum, ranked(1L)), count_above(spectrum, far))) {
        return(far)
      }
    }
  }
  ranked(ceiling(0.95 * (replicates + 1)))
}

# For the scree plot: every component's bar, with the rule's choice as the attribute `k`.
parallel_curve <- function(fit, replicates = 100L) {
  fit <- principal(fit)
  spectrum <- new_spectrum(fit, find_copies(fit))
  bars <- parallel_bars(spectrum, replicates, may_stop = FALSE)
  k <- allow_for_weights(count_above(spectrum, bars), spectrum)
  structure(bars[seq_len(max(length(bars), length(fit$sdev)))], k = k)
}

# The eigenvalues of independent normal columns, rescaled to `sdev`. Tall data are drawn as their
# triangular factor (Bartlett's decomposition), so the cost does not grow with the rows.
uncorrelated_shares <- function(rows, sdev) {
  d <- length(sdev)
  if (rows >= d) {
    factor <- diag(sqrt(stats::rchisq(d, rows - seq_len(d) + 1)), d)
    factor[upper.tri(factor)] <- stats::rnorm(d * (d - 1) / 2)
  } else {
    factor <- matrix(stats::rnorm(rows * d), rows)
  }
  cpp_gram_eigenvalues(scale_columns(factor, sdev / sqrt(colSums(factor^2))))
}
