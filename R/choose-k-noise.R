# The rules of choose_k() that model the noise and find what stands above it.

# Gavish and Donoho's lambda*(beta)^2: the optimal threshold for an eigenvalue, in units of the
# mean eigenvalue of the noise. Their beta is `aspect`, which is at most 1.
noise_threshold <- function(aspect) {
  2 * (aspect + 1) + 8 * aspect / (aspect + 1 + sqrt(aspect^2 + 14 * aspect + 1))
}

aspect_ratio <- function(spectrum, removed = 0) {
  ratio <- (spectrum$columns - removed) / pmax(spectrum$rows - removed, 1)
  pmin(ratio, 1 / ratio)
}

# The eigenvalues of white noise follow the Marchenko-Pastur law. With
# x = 1 + aspect - 2 sqrt(aspect) cos(t), its density in t is proportional to sin(t)^2 / x. These
# are its `values` and their `masses` at the middles of equal steps in t.
marchenko_pastur_nodes <- function(aspect, steps) {
  angles <- (seq_len(steps) - 0.5) * pi / steps
  values <- 1 + aspect - 2 * sqrt(aspect) * cos(angles)
  density <- sin(angles)^2 / values
  list(values = values, masses = density / sum(density))
}

# Its quantiles, interpolated in t.
marchenko_pastur <- function(p, aspect, steps = 256L) {
  masses <- marchenko_pastur_nodes(aspect, steps)$masses
  below <- cumsum(masses)
  step <- findInterval(p, below) + 1L
  1 + aspect - 2 * sqrt(aspect) * cos((step - (below[step] - p) / masses[step]) * pi / steps)
}

# The mean eigenvalue of white noise that would have the same quantile `p` as the spectrum.
noise_level <- function(spectrum, p) {
  at <- spectrum$size * (1 - p) + 0.5
  observed <- ((sqrt(spectrum$shares[floor(at)]) + sqrt(spectrum$shares[ceiling(at)])) / 2)^2
  observed / marchenko_pastur(p, aspect_ratio(spectrum))
}

k_gavish_donoho <- function(spectrum) {
  sum(spectrum$shares > noise_level(spectrum, 0.5) * noise_threshold(aspect_ratio(spectrum)))
}

k_above_noise <- function(spectrum) {
  # In spectra and images the eigenvalues keep falling, and no quantile tells the noise level.
  levels <- if (spectrum$whole && spectrum$size > 15L) noise_level(spectrum, c(0.2, 0.6))
  if (isTRUE(levels[2L] > 1.6 * levels[1L])) {
    return(max(k_above_uncorrelated(spectrum), k_before_gap(spectrum, late = 4)))
  }
  k <- if (spectrum$whole) k_gavish_donoho(spectrum) else k_above_remainder(spectrum)
  # If over half of the components are signal, so is the median one. A gap then marks their end.
  k <- max(k, k_before_gap(spectrum))
  if (isTRUE(k == 0L) && spectrum$is_correlation) k_above_uncorrelated(spectrum, 1.15) else k
}

# The components above the largest eigenvalue of uncorrelated columns with the same
# total variance, which is the upper edge of the Marchenko-Pastur law.
k_above_uncorrelated <- function(spectrum, margin = 1) {
  sum(spectrum$shares > margin * (1 + sqrt(aspect_ratio(spectrum)))^2 / spectrum$size)
}

# The last component that would pass the threshold if the next were the noise level. A gap within
# the last thousandth of the variance must be `late` times as wide. The last fifth of the
# components may be small by chance or through nearly dependent columns, so a gap among them is
# ignored. So is one before the very last, unless it is a factor of 100 after component 1 or 2.
k_before_gap <- function(spectrum, late = 1) {
  shares <- spectrum$shares
  k <- seq_len(length(shares) - 1L)
  left <- spectrum$size - k
  bars <- ifelse(left > 1L, noise_threshold(aspect_ratio(spectrum, k)), ifelse(k <= 2L, 100, Inf))
  bars <- bars * ifelse(cumsum(shares)[k] - shares[k] > 0.999, late, 1)
  max(0L, k[shares[k] > bars * shares[k + 1L] & left >= spectrum$size / 5 & spectrum$rows - k >= 1])
}

# The mean share of the components that follow each one.
remainders <- function(spectrum) {
  (1 - cumsum(spectrum$shares)) / pmax(spectrum$size - seq_along(spectrum$shares), 1)
}

# A truncated fit lacks the median, and takes the mean of what is left for the noise level. It
# decides only if it reaches from the signal into the noise.
k_above_remainder <- function(spectrum) {
  thresholds <- noise_threshold(aspect_ratio(spectrum, seq_along(spectrum$shares)))
  passes <- spectrum$shares > thresholds * remainders(spectrum)
  if (!any(passes) || passes[length(passes)]) NA else max(which(passes))
}

k_minka <- function(spectrum) {
  # Wide data are read with rows and columns exchanged.
  samples <- if (spectrum$rows < spectrum$columns) spectrum$columns else spectrum$rows + 1
  if (spectrum$whole) which.max(minka_evidence(spectrum$shares, samples)) - 1L else NA
}

# Minka's Laplace approximation of the log evidence for each rank from 0 to d - 1, given d
# eigenvalues of n samples. Sums over pairs of eigenvalues are carried from rank to rank.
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

# Unequal weights spread the eigenvalues of noise: in wide data each heavy row makes a component
# of its own. Of a rule's k components, this keeps those up to the last that is clear of the
# largest eigenvalue of weighted noise, min over s of d / s + sum(w / (1 - w s)).
allow_for_weights <- function(k, spectrum) {
  weights <- spectrum$weights[spectrum$weights > 0]
  if (is.na(k) || all(weights == 1)) {
    return(k)
  }
  d <- spectrum$columns
  edge <- stats::optimize(function(s) d / s + sum(weights / (1 - weights * s)), c(0, 1))$objective
  bars <- 1.2 * edge * spectrum$size / (d * sum(weights)) * remainders(spectrum)
  max(0L, which((spectrum$shares > bars)[seq_len(k)]))
}
