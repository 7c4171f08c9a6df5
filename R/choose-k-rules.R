# Each rule is a function of a spectrum, and gives NA where a truncated fit
# holds too little to decide.

# shares    of the total variance, for the components that the fit holds
# rows      degrees of freedom
# columns   that vary
# size      components in all
# whole     whether `shares` has them all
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
    size = size, whole = length(shares) == size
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
  eigen(cpp_product(factor, factor, transpose_b = TRUE), symmetric = TRUE, only.values = TRUE)$values
}

# The squared optimal threshold for singular values, in units of the mean
# squared singular value of the noise. `aspect` is at most 1.
noise_threshold <- function(aspect) {
  2 * (aspect + 1) + 8 * aspect / (aspect + 1 + sqrt(aspect^2 + 14 * aspect + 1))
}

# The median of the Marchenko-Pastur law. As a function of the angle, its
# density is smooth and a plain sum integrates it.
marchenko_pastur_median <- function(aspect, steps = 256L) {
  value <- function(angle) 1 + aspect - 2 * sqrt(aspect) * cos(angle)
  middles <- (seq_len(steps) - 0.5) * pi / steps
  density <- sin(middles)^2 / value(middles)
  below <- cumsum(density) / sum(density)
  step <- match(TRUE, below >= 0.5)
  value((step - (below[step] - 0.5) / (below[step] - below[step - 1L])) * pi / steps)
}

aspect_ratio <- function(rows, columns) {
  pmin(rows, columns) / pmax(rows, columns)
}

k_gavish_donoho <- function(spectrum) {
  shares <- spectrum$shares
  middle <- (spectrum$size + 1) / 2
  median <- mean(sqrt(shares[c(floor(middle), ceiling(middle))]))^2
  aspect <- aspect_ratio(spectrum$rows, spectrum$columns)
  bar <- median * noise_threshold(aspect) / marchenko_pastur_median(aspect)
  sum(shares > max(bar, rounding_share(shares)))
}

# Components that are zero, with a clear gap above them, come from exact
# relations between columns and say nothing about noise. Where few others
# remain, there is no noise and the rank is the answer. Otherwise `rule` sees
# the others alone.
apply_to_noisy_part <- function(spectrum, rule) {
  floor <- rounding_share(spectrum$shares)
  rank <- sum(spectrum$shares > floor)
  if (rank < length(spectrum$shares) && spectrum$shares[rank] > 100 * floor) {
    if (rank <= max(spectrum$size / 2, 5)) {
      return(rank)
    }
    shorter <- if (spectrum$rows < spectrum$columns) "rows" else "columns"
    spectrum[c(shorter, "size", "shares")] <- list(rank, rank, spectrum$shares[seq_len(rank)])
  }
  spectrum$shares <- pmax(spectrum$shares, floor)
  if (spectrum$size == 1L) 1L else rule(spectrum)
}

k_minka <- function(spectrum) {
  if (!spectrum$whole) {
    return(NA)
  }
  apply_to_noisy_part(spectrum, function(spectrum) {
    # Wide data are read with rows and columns exchanged.
    samples <- if (spectrum$rows < spectrum$columns) spectrum$columns else spectrum$rows + 1
    which.max(minka_evidence(spectrum$shares, samples)) - 1L
  })
}

# The log evidence for each rank from 0 to d - 1, given d eigenvalues of n
# samples. Sums over pairs of eigenvalues are carried from rank to rank.
minka_evidence <- function(values, n) {
  d <- length(values)
  ranks <- seq_len(d - 1L)
  noise <- rev(cumsum(rev(values)))[-1L] / (d - ranks)
  pairs <- vapply(ranks, function(k) {
    kept <- values[seq_len(k)]
    c(
      below = sum(log(values[k] - values[(k + 1L):d])),
      above = sum(log(1 / values[k] - 1 / kept[-k])),
      noise = (d - k) * sum(log(pmax(1 / noise[k] - 1 / kept, 0)))
    )
  }, numeric(3L))
  parameters <- d * ranks - ranks * (ranks + 1) / 2
  curvature <- cumsum(pairs[1L, ] + pairs[2L, ]) + pairs[3L, ] + parameters * log(n)
  halves <- (d - ranks + 1) / 2
  prior <- cumsum(lgamma(halves) - halves * log(pi) - log(2))
  likelihood <- -n / 2 * (cumsum(log(values[ranks])) + (d - ranks) * log(noise))
  volume <- (parameters + ranks) / 2 * log(2 * pi) - curvature / 2 - ranks / 2 * log(n)
  evidence <- prior + likelihood + volume
  # The approximation has a pole at tied eigenvalues; a rank never splits them.
  evidence[values[ranks] - values[-1L] <= 1e-8 * values[ranks] | !is.finite(evidence)] <- -Inf
  c(-n / 2 * d * log(mean(values)), evidence)
}

# Gavish and Donoho's rule takes the median component for noise, and so misses
# ranks above half of the components. Those show as a wide gap instead.
k_above_noise <- function(spectrum) {
  apply_to_noisy_part(spectrum, function(spectrum) {
    k <- if (spectrum$whole) k_gavish_donoho(spectrum) else k_above_remainder(spectrum)
    max(k, k_before_gap(spectrum))
  })
}

# For each k, the threshold that suits the data less their first k components.
remainder_thresholds <- function(spectrum, ranks) {
  noise_threshold(aspect_ratio(spectrum$rows - ranks, spectrum$columns - ranks))
}

# The last component that would pass if the next were typical of the noise. The
# few smallest components may be small by chance or through nearly redundant
# columns, so they are not taken for all of the noise.
k_before_gap <- function(spectrum) {
  shares <- spectrum$shares
  size <- spectrum$size
  ranks <- seq_len(length(shares) - 1L)
  ranks <- ranks[size - ranks >= size / 5 & spectrum$rows - ranks >= 1]
  bars <- ifelse(size - ranks == 1L, 100, remainder_thresholds(spectrum, ranks))
  max(0L, ranks[shares[ranks] > bars * shares[ranks + 1L]])
}

# A truncated fit lacks the median, but knows the mean of what follows each
# component. It decides only if it reaches from the signal into the noise.
k_above_remainder <- function(spectrum) {
  shares <- spectrum$shares
  ranks <- seq_along(shares)
  remainder <- (1 - cumsum(shares)) / (spectrum$size - ranks)
  passes <- shares > remainder_thresholds(spectrum, ranks) * remainder
  if (!any(passes) || passes[length(passes)]) NA else max(which(passes))
}
