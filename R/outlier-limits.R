# The limits of outliers(). Q is a share of the total variance throughout.

# n          effective rows
# centre     degrees of freedom spent on the centre
# weights    of the fitted rows, as multiples of the typical weight
# residual   the distribution of Q, or NULL where k components leave nothing
outlier_model <- function(fit, own, k) {
  model <- list(n = effective_rows(fit), centre = centre_cost(fit), k = k, weights = 1)
  if (model$n - model$centre - k < 1 - 1e-8) {
    abort(
      "Limits for ", count_of(k, "component"), " need at least ", k + model$centre + 1L,
      " rows, and the fit has ", if (fit$rows$weighted) "weights that are worth ",
      format(model$n, digits = 3L), ". Use a smaller `k`."
    )
  }
  model$directions <- max(free_columns(fit) - k, 1L)
  weights <- row_weights(fit)
  if (!is.null(weights)) model$weights <- weights * sum(weights) / sum(weights^2)
  law <- if (is.null(own)) q_law_from_spectrum(fit, model) else q_law_from_rows(own, model)
  if (!is.null(law)) model$residual <- c(law, list(new = new_row_factors(law, fit, model)))
  model
}

# A row's leverage (its diagonal entry of the hat matrix) per unit of weight.
unit_leverage <- function(t2, model) {
  model$centre / model$n + t2 / (model$n - 1)
}

# Tracy, Young and Mason's limits, for rows of these weights. A new row has weight 0.
t2_limit <- function(model, alpha, weights) {
  n <- model$n
  k <- model$k
  df <- n - model$centre
  offset <- model$centre / n
  f <- stats::qf(alpha, k, df - k + 1, lower.tail = FALSE)
  leverage <- offset + df / n * stats::qbeta(alpha, k / 2, (df - k) / 2, lower.tail = FALSE)
  # Sherman-Morrison: the leverage of the same row under another weight.
  fitted <- leverage / (1 + (weights - 1) * leverage) - offset
  (n - 1) * replace(fitted, weights == 0, (1 + offset) * k / (df - k + 1) * f)
}

# Residuals of this size are rounding errors.
rounding_q <- 1e-24

# A row's Q is its squared distance from the true subspace, times a factor for the error of the
# fitted one. The distribution ("law") has:
#   mean       of that squared distance
#   root       `mean`, `sd`, `skew` and `df` of its cube root, which is nearly normal (Wilson and
#              Hilferty)
#   chi_df     the degrees of freedom of a chi-square that varies as much
#   leverage   a sample of the leverages that rows have when left out of the fit
#   fitted, new   samples of the factor, for such rows
q_law_from_rows <- function(own, model) {
  weights <- rep_len(model$weights, length(own$q))
  counted <- which(weights > 0)
  if (max(own$q[counted]) <= rounding_q) {
    return(NULL)
  }
  weights <- weights[counted]
  leverage <- unit_leverage(own$t2[counted], model)
  free <- pmax(1 - weights * leverage, 1e-8)
  # As in regression, an unweighted residual has 1 - leverage times the variance of the error.
  factors <- free * (free + leverage)
  q <- own$q[counted] / factors
  roots <- q^(1 / 3)
  weights[is_gross(roots)] <- 0
  weights <- weights / sum(weights)
  root <- weighted_moments(roots, weights)
  # A skewed sample gives a less certain standard deviation.
  root$df <- (model$n - 1) / (1 + max(root$skew, 0)^2)
  left_out <- leverage / free
  list(
    mean = sum(weights * q), root = root, chi_df = 2 / 9 * (root$mean / root$sd)^2,
    leverage = thin(left_out[!is_gross(left_out^(1 / 3))]), fitted = thin(factors)
  )
}

# For weights that add up to 1. The skew is at most sqrt(8), that of a single squared normal.
weighted_moments <- function(values, weights) {
  mean <- sum(weights * values)
  deviations <- values - mean
  squares <- weights * deviations^2
  sd <- max(sqrt(sum(squares) / max(1 - sum(weights^2), 1e-8)), 1e-8 * mean)
  bias <- max(1 - 3 * sum(weights^2) + 2 * sum(weights^3), 0.1)
  list(mean = mean, sd = sd, skew = min(sum(squares * deviations) / sd^3 / bias, sqrt(8)))
}

# Gross outliers must not raise the limit and so hide the others. The bar is about six standard
# deviations for normal values. It is set by upper quantiles, and so spares a skewed tail.
is_gross <- function(values) {
  positions <- ceiling(c(0.5, 0.8) * length(values))
  quantiles <- sort.int(values, partial = positions)[positions]
  spread <- quantiles[2L] - quantiles[1L]
  spread > 1e-8 * quantiles[1L] & values > quantiles[1L] + 7 * spread
}

# Evenly spaced order statistics, which stand for all the values. Among very many rows leverages
# hardly move a limit, and ten of them need no full sort.
thin <- function(values, most = if (length(values) > 1e4) 10L else 100L) {
  n <- length(values)
  at <- ceiling((seq_len(most) - 0.5) * n / most)
  if (n <= most) values else sort.int(values, partial = at)[at]
}

# For normal rows, the cumulants of Q follow from the sums of the first three powers of the
# remaining variances. Each sum is corrected for its bias in a Wishart sample.
q_law_from_spectrum <- function(fit, model) {
  if (!is_whole(fit)) {
    abort(
      "The Q limit needs the fit's residuals, and a truncated fit without scores has none. ",
      "Give its rows as `data`, or fit all components and set `k` here."
    )
  }
  shares <- variance_ratio(fit)[-seq_len(model$k)]
  if (sum(shares) <= rounding_q) {
    return(NULL)
  }
  df <- model$n - model$centre - model$k
  mean <- sum(shares) * (model$n - 1) / df
  shares <- shares / sum(shares)
  squares <- (sum(shares^2) - 1 / df) * df^2 / max((df - 1) * (df + 2), 1)
  squares <- min(max(squares, 1 / model$directions), 1)
  cubes <- sum(shares^3) - 3 * sum(shares^2) / df + 2 / df^2
  root <- list(
    mean = mean^(1 / 3) * (1 - 2 / 9 * squares), sd = mean^(1 / 3) * sqrt(2 / 9 * squares),
    skew = sqrt(8) * (cubes / squares^1.5 - sqrt(squares)), df = df
  )
  t2 <- (model$n - 1) * stats::qbeta(stats::ppoints(50L), model$k / 2, df / 2)
  leverage <- pmin(unit_leverage(t2, model), 1 - 1e-8)
  list(mean = mean, root = root, chi_df = 1 / squares, leverage = leverage / (1 - leverage))
}

# A new row's Q also holds the error of the fitted centre, axes and scales.
new_row_factors <- function(law, fit, model) {
  chi_df <- min(law$chi_df, model$directions)
  df <- model$n - model$centre
  shares <- variance_ratio(fit)[seq_len(model$k)]
  # 1 where the components are strong, so that the fit acts like a regression.
  axis_error <- max(mean(overfit(shares * chi_df / law$mean, chi_df / df)) * df / chi_df - 1, 0)
  offset <- model$centre / (model$n - 1)
  1 + offset + axis_error * pmax(law$leverage - offset, 0) + scale_error(fit, model) / law$mean
}

# By how much a component's variance in the sample exceeds that of new rows along the same axis,
# in units of white noise: the limit in the spiked covariance model with `aspect` columns per row.
# Below the Marchenko-Pastur edge, an axis is independent of the signal.
overfit <- function(variance, aspect) {
  edge <- (1 + sqrt(aspect))^2
  excess <- pmax(variance, edge) - 1 - aspect
  signal <- (excess + sqrt(pmax(excess^2 - 4 * aspect, 0))) / 2
  aspect * (signal + 1) * (1 / signal + 1 / (signal + aspect)) - pmax(edge - variance, 0)
}

# A column that happens to vary little in the sample is scaled up too much. E(1 / s^2) exceeds
# 1 / sigma^2 by 2 / (df - 2), and the noise has its part of each column's variance in that.
scale_error <- function(fit, model) {
  if (!is_self_scaled(fit)) {
    return(0)
  }
  loadings <- scale_columns(first_columns(fit$rotation, model$k), fit$sdev[seq_len(model$k)])
  df <- model$n - model$centre
  noise <- (standardised_sdev(fit)^2 - rowSums(loadings^2)) * df / (df - model$k)
  2 * sum(noise^2) / max(df - 2, 1) / fit$total_sdev^2
}

# For rows of these weights. A row that helped to estimate the moments cannot stray as far from
# them (a Beta tail) as one that did not (a t tail, and a skew that samples understate). A light
# row is in between.
q_limit <- function(model, alpha, weights) {
  law <- model$residual
  if (is.null(law)) {
    return(rounding_q)
  }
  n <- model$n
  outside <- function(factors) {
    tail <- function(z) stats::pt(z / sqrt(1 + 1 / n), law$root$df, lower.tail = FALSE)
    q_quantile(alpha, factors, law$root, law$root$skew * (1 + 8 / n), tail)
  }
  limits <- numeric(length(weights))
  if (any(weights > 0)) {
    shape <- max(n / 2 - 1, 0.5)
    tail <- function(z) stats::pbeta(0.5 - z * sqrt(n) / (2 * n - 2), shape, shape)
    limits[] <- q_quantile(alpha, law$fitted, law$root, law$root$skew * n / (n + 10), tail)
    lightness <- pmax(1 - weights, 0) * (weights > 0)
    if (any(lightness > 1e-8)) limits <- limits + lightness * (outside(law$fitted) - limits)
  }
  if (any(weights == 0)) limits[weights == 0] <- outside(law$new)
  pmax(limits * (1 + 1e-8), rounding_q)
}

# What Q exceeds with probability alpha when its factor is drawn from `factors`. The cube root is
# Pearson type III, which a second Wilson-Hilferty transform takes to a symmetric variable with
# the upper tail probability `tail`.
q_quantile <- function(alpha, factors, root, skew, tail) {
  skew <- max(skew, 1e-3)
  factors <- factors^(1 / 3)
  excess <- function(limit) {
    z <- (limit / factors - root$mean) / root$sd
    sum(tail(6 / skew * (pmax.int(1 + skew * z / 2, 0)^(1 / 3) - 1) + skew / 6)) / length(z) - alpha
  }
  bounds <- range(factors) * (root$mean + c(0, 4) * root$sd)
  max(stats::uniroot(excess, bounds, tol = 1e-10 * bounds[2L], extendInt = "downX")$root, 0)^3
}
