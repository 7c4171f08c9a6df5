# The rules of choose_k() that model the noise and find what stands above it.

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
    k <- max(k, k_before_gap(spectrum))
    if (isTRUE(k == 0L) && spectrum$is_correlation) k_above_uncorrelated(spectrum) else k
  })
}

# A few correlated columns may have no floor of noise for the median to find.
# This counts the components that are clear of the largest eigenvalue which
# uncorrelated columns give, the upper edge of the Marchenko-Pastur law.
k_above_uncorrelated <- function(spectrum) {
  edge <- (1 + sqrt(aspect_ratio(spectrum$rows, spectrum$columns)))^2
  sum(spectrum$shares > 1.15 * edge / spectrum$size)
}

# For each k, the threshold that suits the data less their first k components.
remainder_thresholds <- function(spectrum, ranks) {
  noise_threshold(aspect_ratio(pmax(spectrum$rows - ranks, 1), spectrum$columns - ranks))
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

# The mean share of the components that follow each one.
remainders <- function(spectrum) {
  (1 - cumsum(spectrum$shares)) / pmax(spectrum$size - seq_along(spectrum$shares), 1)
}

# A truncated fit lacks the median, and measures the noise by a mean instead. It
# decides only if it reaches from the signal into the noise.
k_above_remainder <- function(spectrum) {
  shares <- spectrum$shares
  passes <- shares > remainder_thresholds(spectrum, seq_along(shares)) * remainders(spectrum)
  if (!any(passes) || passes[length(passes)]) NA else max(which(passes))
}

# Unequal weights spread the spectrum of noise: in wide data each heavy row makes
# a component of its own. Of a rule's k components, this keeps those up to the
# last that is clear of the largest eigenvalue of weighted noise.
allow_for_weights <- function(k, spectrum, weights) {
  weights <- weights[weights > 0]
  if (is.na(k) || all(weights == 1)) {
    return(k)
  }
  d <- spectrum$columns
  # For equal weights the minimum is the familiar (sqrt(n) + sqrt(d))^2.
  edge <- stats::optimize(function(s) d / s + sum(weights / (1 - weights * s)), c(0, 1))$objective
  bars <- 1.2 * edge * spectrum$size / (d * sum(weights)) * remainders(spectrum)
  max(0L, which((spectrum$shares > bars)[seq_len(k)]))
}
