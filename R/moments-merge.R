# A summary of rows, with w their weights relative to `weight_unit`:
#   n               rows of positive weight
#   weight, divisor sum(w), and the divisor of cov.wt()
#   mean, mean_low  the weighted mean, and the part of it that a double cannot hold
#   factor          a short matrix F with F'F = X0' diag(w) X0 / sum(w)
#   names, aside    names of the numeric columns and of those set aside
#   rows, omitted   rows seen, and rows dropped for missing values
#   weighted, weight_column, missing   how the rows were read
#   knows_mean      FALSE for a published covariance without its centre
#
# F has the singular values of the data. F'F has their squares, and so loses
# every component below 1e-8 of the first.

moments_format_version <- 1L

new_moments <- function(...) {
  moments <- list(
    n = 0, weight = 0, divisor = 0, weight_unit = 1, mean = numeric(), mean_low = numeric(),
    factor = matrix(0, 0L, 0L), names = NULL, aside = character(), rows = 0, omitted = 0,
    weighted = FALSE, weight_column = NULL, missing = "fail", knows_mean = TRUE,
    format_version = moments_format_version
  )
  fields <- list(...)
  moments[names(fields)] <- fields
  structure(moments, class = "princax_moments")
}

# A summary remembers how its rows were read, so that update() reads more alike.
with_reading <- function(moments, weights, missing) {
  moments["weight_column"] <- list(if (is.character(weights)) weights)
  moments$missing <- missing
  moments
}

merge_moments <- function(a, b, argument) {
  if (a$rows == 0) {
    return(b)
  }
  if (b$rows == 0) {
    return(a)
  }
  if (!a$knows_mean || !b$knows_mean) {
    abort("A covariance without its means cannot be merged. Give `center` to `pca_moments()`.")
  }
  if (a$weighted != b$weighted) inform("Rows that came without weights count with weight 1.")
  b <- align_moments(b, a, argument)
  merged <- if (a$n == 0) b else if (b$n == 0) a else pool(a, b)
  merged$rows <- a$rows + b$rows
  merged$omitted <- a$omitted + b$omitted
  merged$aside <- union(a$aside, b$aside)
  merged$weighted <- a$weighted || b$weighted
  merged["names"] <- list(if (all(is_blank(a$names))) b$names else a$names)
  with_reading(merged, a$weight_column, a$missing)
}

# `moments` with its columns in the order of `model`. Neither may have a column
# that the other lacks.
align_moments <- function(moments, model, argument) {
  changed <- c(intersect(moments$aside, model$names), intersect(moments$names, model$aside))
  if (length(changed) > 0L) {
    abort(
      "Column ", enumerate(changed), " is numeric in some rows and not in others. ",
      "Give it one type throughout, or remove it."
    )
  }
  d <- length(model$mean)
  positions <- match_columns(model$names, d, moments$names, length(moments$mean), argument)
  if (is.null(positions)) {
    return(moments)
  }
  if (length(moments$mean) > d) {
    abort(
      "`", argument, "` has the ", name_columns(moments$names, seq_along(moments$mean)[-positions]),
      ", which the earlier rows lack. Give all rows the same numeric columns."
    )
  }
  moments$names <- model$names
  moments$mean <- moments$mean[positions]
  moments$mean_low <- moments$mean_low[positions]
  moments$factor <- moments$factor[, positions, drop = FALSE]
  moments
}

# With p and q the two shares of the weight, the joint covariance is
# p Ca + q Cb + p q gap gap', where `gap` is the difference of the means.
pool <- function(a, b) {
  unit <- max(a$weight_unit, b$weight_unit)
  a <- in_weight_unit(a, unit)
  b <- in_weight_unit(b, unit)
  # The mean moves least from the heavier side, and so is rounded least.
  if (b$weight > a$weight) {
    return(pool(b, a))
  }
  weight <- a$weight + b$weight
  p <- a$weight / weight
  q <- b$weight / weight
  gap <- (b$mean - a$mean) + (b$mean_low - a$mean_low)
  if (!all(is.finite(gap))) {
    abort("The means differ by more than the largest double. Divide the data by a constant first.")
  }
  pairs <- a$weight * a$divisor + b$weight * b$divisor + 2 * a$weight * b$weight
  stacked <- rbind(sqrt(p) * a$factor, sqrt(q) * b$factor, sqrt(p * q) * gap)
  centre <- split_mean(a$mean, a$mean_low + q * gap)
  new_moments(
    n = a$n + b$n, weight = weight, divisor = pairs / weight, weight_unit = unit,
    mean = centre$mean, mean_low = centre$mean_low, factor = shorten_factor(stacked)
  )
}

in_weight_unit <- function(moments, unit) {
  ratio <- moments$weight_unit / unit
  moments$weight <- moments$weight * ratio
  moments$divisor <- moments$divisor * ratio
  moments$weight_unit <- unit
  moments
}

# base + step as a double, and exactly what rounding took from it.
split_mean <- function(base, step) {
  mean <- base + step
  taken <- mean - base
  list(mean = mean, mean_low = (base - (mean - taken)) + (step - taken))
}

# If F = QR then R'R = F'F. A few spare rows are let stand, so that a stream of
# single rows does not pay d^3 for each.
shorten_factor <- function(factor) {
  d <- ncol(factor)
  if (nrow(factor) <= d + d %/% 16L) {
    return(factor)
  }
  # LAPACK's routine, unlike the default, treats no column as negligible.
  decomposition <- qr(factor, LAPACK = TRUE)
  qr.R(decomposition)[, order(decomposition$pivot), drop = FALSE]
}

# The root of each column's mean squared deviation. norm() does not overflow.
factor_spread <- function(factor) {
  vapply(seq_len(ncol(factor)), function(j) norm(factor[, j, drop = FALSE], "F"), 0)
}

# The factor of data whose columns, divided by `spread`, have these components.
component_factor <- function(sdev, axes, spread) {
  unname(sdev * t(axes * spread))
}
