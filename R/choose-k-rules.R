# Each rule is a function of a spectrum, and gives NA where a truncated fit
# holds too little to decide.

# shares    of the total variance, for the components that the fit holds
# rows      degrees of freedom
# columns   that vary
# size      components in all
# whole     whether `shares` has them all
# is_correlation  whether every column has variance 1
new_spectrum <- function(fit) {
  columns <- max(sum(is_varying(fit)), 1L)
  # A few columns among more constant ones are data of low rank along the axes.
  if (columns <= min(10, nrow(fit$rotation) / 2)) columns <- nrow(fit$rotation)
  size <- min(fit$n - centre_cost(fit), columns)
  shares <- variance_ratio(fit)[seq_len(min(size, length(fit$sdev)))]
  # What the components leave may be nothing but rounding.
  is_spent <- min(shares) <= rounding_share(shares) || length(shares) >= sum(is_varying(fit))
  if (is_spent) shares <- c(shares, numeric(size - length(shares)))
  list(
    shares = shares, rows = max(effective_rows(fit) - centre_cost(fit), 1), columns = columns,
    size = size, whole = length(shares) == size, is_correlation = is_self_scaled(fit)
  )
}

# A covariance matrix resolves no smaller share.
rounding_share <- function(shares) {
  1e-13 * shares[1L]
}

# How many components come before the first that does not pass. `bars` may have
# one entry more than a truncated fit has shares: the next share is at most what
# is left, and at most the last one held.
count_above <- function(spectrum, bars) {
  shares <- spectrum$shares
  following <- if (spectrum$whole) 0 else min(1 - sum(shares), shares)
  passes <- c(shares, following) > (1 + 1e-8) * c(bars, 0)[seq_len(length(shares) + 1L)]
  match(FALSE, passes) - 1L
}

k_for_share <- function(spectrum, share) {
  k <- match(TRUE, cumsum(spectrum$shares) >= share - 1e-12)
  if (is.na(k) && spectrum$whole) spectrum$size else k
}

k_kaiser <- function(spectrum) {
  count_above(spectrum, rep(1 / spectrum$columns, spectrum$size))
}

k_broken_stick <- function(spectrum) {
  size <- spectrum$size
  count_above(spectrum, rev(cumsum(1 / size:1)) / size)
}

k_parallel <- function(spectrum, fit, replicates) {
  sdev <- (standardised_sdev(fit) / fit$total_sdev)[is_varying(fit)]
  progress <- new_progress("choose_k")
  on.exit(progress())
  simulated <- matrix(0, replicates, spectrum$size)
  count_for <- function(bars) count_above(spectrum, pmax(bars, rounding_share(spectrum$shares)))
  for (replicate in seq_len(replicates)) {
    shares <- uncorrelated_shares(round(spectrum$rows), sdev)
    simulated[replicate, seq_along(shares)] <- shares
    progress(replicate / replicates)
    if (replicate == 20L) {
      # More draws cannot change a count that holds far beyond the range of these.
      ends <- order_statistics(simulated[1:20, , drop = FALSE], c(1L, 20L))
      k <- count_for(ends[1L, ])
      if (identical(k, count_for(2 * ends[2L, ] - ends[1L, ]))) {
        return(k)
      }
    }
  }
  # The data pass this one by chance at most one time in twenty.
  count_for(order_statistics(simulated, ceiling(0.95 * (replicates + 1))))
}

order_statistics <- function(columns, positions) {
  matrix(columns[order(col(columns), columns)], nrow(columns))[positions, , drop = FALSE]
}

# The spectrum of independent normal columns, rescaled to `sdev`. Tall data are
# drawn as their triangular factor (Bartlett), so the cost does not grow with
# the rows.
uncorrelated_shares <- function(rows, sdev) {
  d <- length(sdev)
  if (rows >= d) {
    factor <- diag(sqrt(stats::rchisq(d, rows - seq_len(d) + 1)), d)
    factor[upper.tri(factor)] <- stats::rnorm(d * (d - 1) / 2)
  } else {
    factor <- matrix(stats::rnorm(rows * d), rows)
  }
  factor <- scale_columns(factor, sdev / sqrt(colSums(factor^2)))
  products <- cpp_product(factor, factor, transpose_b = TRUE)
  eigen(products, symmetric = TRUE, only.values = TRUE)$values
}
