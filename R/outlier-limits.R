# The limits of outliers(). Q is a share of the total variance throughout.

# n          effective rows
# centre     degrees of freedom spent on the centre
# weights    of the fitted rows, as multiples of the typical weight
# residual   the law of Q, or NULL where k components leave nothing
outlier_model <- function(fit, own, k) {
  model <- list(n = effective_rows(fit), centre = centre_cost(fit), k = k, weights = 1)
  if (model$n - model$centre - k < 1 - 1e-8) {
    abort(
      "Limits for ", count_of(k, "component"), " need at least ", k + model$centre + 1L,
      " rows, and the fit has ", if (!is.null(fit$weights)) "weights that are worth ",
      format(model$n, digits = 3L), ". Use a smaller `k`."
    )
  }
  weights <- relative_weights(fit$weights)
  if (!is.null(weights)) model$weights <- weights * sum(weights) / sum(weights^2)
  residual <- if (is.null(own)) law_from_spectrum(fit, model) else law_from_rows(own, model)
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

# A law of Q is that of a row's residual from the true subspace, whose cube root
# is close to normal (Wilson and Hilferty), times a factor for the fitted one:
#   mean           of that residual
#   root_mean, root_sd, df   its cube root is root_mean + root_sd * t(df)
#   spread         directions of equal variance that would make it vary as much
#   leverage       a sample of the rows' leverages per unit of weight
#   fitted, new    samples of the factor
law_from_rows <- function(own, model) {
  weights <- rep_len(model$weights, length(own$q))
  counted <- weights > 0
  weights <- weights[counted]
  leverage <- unit_leverage(own$t2[counted], model)
  free <- pmax(1 - weights * leverage, 1e-8)
  shrinkage <- free * (free + leverage)
  q <- own$q[counted]
  if (max(q) <= rounding_q) {
    return(NULL)
  }
  q <- q / shrinkage
  roots <- q^(1 / 3)
  weights[is_gross(roots)] <- 0
  weights <- weights / sum(weights)
  root_mean <- sum(weights * roots)
  root_sd <- sqrt(sum(weights * (roots - root_mean)^2) / (1 - sum(weights^2)))
  list(
    mean = sum(weights * q), root_mean = root_mean, root_sd = root_sd, df = model$n - 1,
    spread = 2 / 9 * (root_mean / root_sd)^2, leverage = thin(leverage), fitted = thin(shrinkage)
  )
}

# One wild row must not raise the limit and so hide the others.
is_gross <- function(values) {
  middle <- stats::median(values)
  spread <- stats::mad(values, middle)
  spread > 1e-8 * middle & values > middle + 6 * spread
}

# Evenly spaced order statistics, which stand for all the values.
thin <- function(values, most = 100L) {
  n <- length(values)
  if (n <= most) values else sort(values)[ceiling((seq_len(most) - 0.5) * n / most)]
}

# For normal rows, Q has mean sum(variances) and variance 2 * sum(variances^2)
# over the remaining components. Both sums are corrected for sampling.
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
  unbiased <- (sum(shares^2) / sum(shares)^2 - 1 / df) * df^2 / max((df - 1) * (df + 2), 1)
  spread <- min(max(1 / max(unbiased, 0), 1), nrow(fit$rotation) - model$k)
  mean <- sum(shares) * (model$n - 1) / df
  root <- mean^(1 / 3)
  t2 <- (model$n - 1) * stats::qbeta(stats::ppoints(50L), model$k / 2, df / 2)
  list(
    mean = mean, root_mean = root * (1 - 2 / (9 * spread)), root_sd = root * sqrt(2 / (9 * spread)),
    df = df, spread = spread, leverage = unit_leverage(t2, model)
  )
}

# A new row's Q also holds the error of the fitted centre, axes and scales.
add_new_row_factors <- function(law, fit, model) {
  k <- model$k
  spread <- min(law$spread, nrow(fit$rotation) - k)
  noise <- law$mean / spread
  aspect <- spread / (model$n - model$centre)
  shares <- variance_ratio(fit)[seq_len(k)]
  # 1 where the components are strong, and the fit acts like a regression.
  axis_error <- max(mean(overfit(shares / noise, aspect)) / aspect - 1, 0)
  offset <- model$centre / model$n
  missed <- offset + axis_error * (law$leverage - offset)
  law$new <- 1 + missed / pmax(1 - law$leverage, 1 / model$n) + scale_error(fit, model) / law$mean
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
  unexplained <- (standardised_sdev(fit)^2 - explained) * df / (df - model$k)
  2 * sum(unexplained^2) / max(df - 2, 1) / fit$total_sdev^2
}

q_limit <- function(model, alpha, weights) {
  law <- model$residual
  if (is.null(law)) {
    return(rounding_q)
  }
  is_new <- weights == 0
  limits <- numeric(length(weights))
  if (any(is_new)) {
    sd <- law$root_sd * sqrt(1 + 1 / model$n)
    limits[is_new] <- mixture_limit(law$new, law$root_mean, sd, law$df, alpha)
  }
  if (!all(is_new)) {
    limits[!is_new] <- mixture_limit(law$fitted, law$root_mean, law$root_sd, Inf, alpha)
  }
  pmax(limits * (1 + 1e-8), rounding_q)
}

# What factor * (mean + sd * t(df))^3 exceeds with probability alpha, for a
# factor drawn from `factors`.
mixture_limit <- function(factors, mean, sd, df, alpha) {
  roots <- factors^(1 / 3)
  bounds <- range(roots) * max(mean + sd * stats::qt(alpha, df, lower.tail = FALSE), 0)
  if (sd <= 1e-8 * mean || bounds[2L] - bounds[1L] <= 1e-8 * bounds[2L]) {
    return(bounds[2L]^3)
  }
  excess <- function(root) sum(stats::pt((mean - root / roots) / sd, df)) / length(roots) - alpha
  stats::uniroot(excess, bounds, tol = 1e-10 * bounds[2L], extendInt = "downX")$root^3
}
