# The limits of outliers(). Q is a share of the total variance throughout.

# n          effective rows
# centre     degrees of freedom spent on the centre
# weights    of the fitted rows, as multiples of the typical weight
# directions in which a residual can lie
# residual   the law of Q, or NULL where k components leave nothing
outlier_model <- function(fit, own, k) {
  model <- list(n = effective_rows(fit), centre = centre_cost(fit), k = k, weights = 1)
  if (model$n - model$centre - k < 1 - 1e-8) {
    abort(
      "Limits for ", count_of(k, "component"), " need at least ", k + model$centre + 1L,
      " rows, and the fit has ", if (fit$rows$weighted) "weights that are worth ",
      format(model$n, digits = 3L), ". Use a smaller `k`."
    )
  }
  model$directions <- max(sum(is_varying(fit)) - k, 1L)
  weights <- row_weights(fit)
  if (!is.null(weights)) model$weights <- weights * sum(weights) / sum(weights^2)
  residual <- if (is.null(own)) law_from_spectrum(fit, model) else law_from_rows(own, fit, model)
  if (!is.null(residual)) model$residual <- add_new_row_factors(residual, fit, model)
  model
}

# A row's leverage per unit of weight.
unit_leverage <- function(t2, model) {
  model$centre / model$n + t2 / (model$n - 1)
}

# For rows of these weights; a new row has weight 0.
t2_limit <- function(model, alpha, weights) {
  n <- model$n
  k <- model$k
  free <- n - model$centre
  offset <- model$centre / n
  new <- (n - 1) * (1 + offset) * k / (free - k + 1) *
    stats::qf(alpha, k, free - k + 1, lower.tail = FALSE)
  leverage <- offset + free / n * stats::qbeta(alpha, k / 2, (free - k) / 2, lower.tail = FALSE)
  # Sherman-Morrison: the leverage of the same row under another weight.
  reweighted <- leverage / (1 + (weights - 1) * leverage)
  ifelse(weights == 0, new, (reweighted - offset) * (n - 1))
}

# Residuals of this size are rounding errors.
rounding_q <- 1e-24

# A row's Q is its residual from the true subspace times a factor for the error
# of the fitted one. The law of Q has:
#   mean       of that residual
#   spread     how many directions of equal variance would make it vary as much
#   root       `mean`, `sd`, `skew` and `df` of its cube root, which is normal but
#              for that skew (Wilson and Hilferty)
#   leverage   a sample of the leverages that rows have when left out of the fit
#   fitted, new   samples of the factor
law_from_rows <- function(own, fit, model) {
  weights <- rep_len(model$weights, length(own$q))
  # An imputed cell leaves no residual.
  observed <- 1 - tabulate(as.integer(fit$imputed$row), length(weights)) / model$directions
  if (!any(weights > 0 & observed > 0)) observed[] <- 1
  counted <- weights > 0 & observed > 0
  q <- own$q[counted]
  if (max(q) <= rounding_q) {
    return(NULL)
  }
  weights <- weights[counted]
  leverage <- unit_leverage(own$t2[counted], model)
  free <- pmax(1 - weights * leverage, 1e-8)
  shrinkage <- free * (free + leverage) * observed[counted]
  q <- q / shrinkage
  roots <- q^(1 / 3)
  weights[is_gross(roots)] <- 0
  weights <- weights / sum(weights)
  root <- weighted_moments(roots, weights)
  # Skewed values tell their spread less well, as if there were fewer.
  root$df <- (model$n - 1) / (1 + max(root$skew, 0)^2)
  left_out <- leverage / free
  list(
    mean = sum(weights * q), spread = 2 / 9 * (root$mean / root$sd)^2, root = root,
    leverage = thin(left_out[!is_gross(left_out^(1 / 3))]), fitted = thin(shrinkage)
  )
}

# The weights add up to 1. No sum of squares is more skewed than one square.
weighted_moments <- function(values, weights) {
  mean <- sum(weights * values)
  deviations <- values - mean
  squares <- weights * deviations^2
  sd <- max(sqrt(sum(squares) / max(1 - sum(weights^2), 1e-8)), 1e-8 * mean)
  unbiased <- max(1 - 3 * sum(weights^2) + 2 * sum(weights^3), 0.1)
  list(mean = mean, sd = sd, skew = min(sum(squares * deviations) / sd^3 / unbiased, sqrt(8)))
}

# Wild rows must not raise the limit and so hide the others. The bar is about
# six standard deviations for normal values, and leaves a skewed tail alone.
is_gross <- function(values) {
  positions <- ceiling(c(0.5, 0.8) * length(values))
  marks <- sort(values, partial = positions)[positions]
  spread <- marks[2L] - marks[1L]
  spread > 1e-8 * marks[1L] & values > marks[1L] + 7 * spread
}

# Evenly spaced order statistics, which stand for all the values.
thin <- function(values, most = 100L) {
  n <- length(values)
  if (n <= most) values else sort(values)[ceiling((seq_len(most) - 0.5) * n / most)]
}

# For normal rows, the cumulants of Q follow from the sums of the first three
# powers of the remaining variances. Each sum is corrected for sampling.
law_from_spectrum <- function(fit, model) {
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
  leverage <- unit_leverage(t2, model)
  list(
    mean = mean, spread = 1 / squares, root = root, leverage = leverage / pmax(1 - leverage, 1e-8)
  )
}

# A new row's Q also holds the error of the fitted centre, axes and scales.
add_new_row_factors <- function(law, fit, model) {
  k <- model$k
  spread <- min(law$spread, model$directions)
  noise <- law$mean / spread
  aspect <- spread / (model$n - model$centre)
  shares <- variance_ratio(fit)[seq_len(k)]
  # 1 where the components are strong, and the fit acts like a regression.
  axis_error <- max(mean(overfit(shares / noise, aspect)) / aspect - 1, 0)
  offset <- model$centre / (model$n - 1)
  law$new <- 1 + offset + axis_error * pmax(law$leverage - offset, 0) +
    scale_error(fit, model) / law$mean
  law
}

# By how much a component's variance in the sample exceeds that of new rows
# along the same axis, both in units of white noise. This is the limit for many
# rows and columns at a ratio `aspect` of columns to rows; an axis within the
# noise's own spectrum has learnt nothing.
overfit <- function(variance, aspect) {
  edge <- (1 + sqrt(aspect))^2
  excess <- pmax(variance, edge) - 1 - aspect
  signal <- (excess + sqrt(pmax(excess^2 - 4 * aspect, 0))) / 2
  aspect * (signal + 1) * (1 / signal + 1 / (signal + aspect)) - pmax(edge - variance, 0)
}

# A column that happens to vary little in the sample is scaled up too much.
scale_error <- function(fit, model) {
  if (!is_self_scaled(fit)) {
    return(0)
  }
  kept <- seq_len(model$k)
  explained <- rowSums(scale_columns(first_columns(fit$rotation, model$k), fit$sdev[kept])^2)
  df <- model$n - model$centre
  unexplained <- (standardised_sdev(fit_standard(fit))^2 - explained) * df / (df - model$k)
  2 * sum(unexplained^2) / max(df - 2, 1) / fit$total_sdev^2
}

q_limit <- function(model, alpha, weights) {
  law <- model$residual
  if (is.null(law)) {
    return(rounding_q)
  }
  is_new <- weights == 0
  limits <- numeric(length(weights))
  root <- law$root
  if (any(is_new)) {
    limits[is_new] <- mixture_limit(law$new, root, sqrt(1 + 1 / model$n), root$df, alpha)
  }
  if (!all(is_new)) {
    # Among few rows, the skew is mostly the doing of the very row under test.
    root$skew <- root$skew * model$n / (model$n + 25)
    limits[!is_new] <- mixture_limit(law$fitted, root, 1, Inf, alpha)
  }
  pmax(limits * (1 + 1e-8), rounding_q)
}

# What Q exceeds with probability alpha when its factor is drawn from `factors`.
# `widening` and `df` allow for the error in the moments of `root`.
mixture_limit <- function(factors, root, widening, df, alpha) {
  # A sum of squares is skewed no less than a chi-square.
  skew <- max(root$skew, 1e-3)
  stretches <- factors^(1 / 3)
  excess <- function(limit) {
    skewed <- (limit / stretches - root$mean) / (root$sd * widening)
    normal <- 6 / skew * (pmax(1 + skew * skewed / 2, 0)^(1 / 3) - 1) + skew / 6
    sum(stats::pt(normal, df, lower.tail = FALSE)) / length(normal) - alpha
  }
  bounds <- range(stretches) * (root$mean + c(0, 4) * root$sd)
  max(stats::uniroot(excess, bounds, tol = 1e-10 * bounds[2L], extendInt = "downX")$root, 0)^3
}
