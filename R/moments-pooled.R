# Rows are pooled into these fields, with w their weights relative to `weight_unit`:
#   weight, divisor  sum(w), and the divisor of cov.wt()
#   mean, mean_low   the weighted mean, and the part of it that a double cannot hold
#   factor           a short matrix F with F'F = X0' diag(w) X0 / sum(w), X0 being centred
#
# F has the singular values of the data. F'F has their squares, and so would lose every
# component below 1e-8 of the first.

# `used` is what usable_rows() says of the table.
pool_table <- function(table, used) {
  totals <- weight_totals(used$weights, table$n)
  list(
    weight = as.double(totals$weight), divisor = totals$divisor,
    weight_unit = if (is.null(table$weights)) 1 else max(table$weights[used$weights > 0]),
    mean = unname(used$statistics$mean), mean_low = unname(used$statistics$mean_low),
    factor = table_factor(table, used$statistics, used$weights, totals)
  )
}

table_factor <- function(table, statistics, weights, totals) {
  spread <- statistics$spread
  if (all(spread == 0)) {
    return(matrix(0, 0L, table$d))
  }
  # Centred rows are already a factor, and a few cost the QR less than they would the solver.
  if (totals$n <= 3 * table$d) {
    if (is.null(weights)) weights <- rep(1, table$n)
    kept <- which(weights > 0)
    centred <- Reduce(shift_columns, statistics[c("mean", "mean_low")], table_matrix(table, kept))
    return(unname(centred * sqrt(weights[kept] / totals$weight)))
  }
  # Scaled, every column keeps its own precision whatever scale the fit asks for.
  request <- new_request(scale = unname(replace(spread, spread == 0, 1)), solver = "covariance")
  totals$divisor <- totals$weight
  standard <- new_standard(statistics, totals, request, NULL)
  solved <- solve_components(table, standard, weights, totals$weight, table$d, request, FALSE)
  component_factor(solved$sdev, solved$rotation, spread)
}

# With p and q the two fractions of the weight, the joint covariance is
# p Ca + q Cb + p q gap gap', where `gap` is the difference of the means.
pool <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(if (is.null(a)) b else a)
  }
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
  c(
    list(weight = weight, divisor = pairs / weight, weight_unit = unit),
    split_mean(a$mean, a$mean_low + q * gap),
    list(factor = rbind(sqrt(p) * a$factor, sqrt(q) * b$factor, sqrt(p * q) * gap))
  )
}

in_weight_unit <- function(pooled, unit) {
  ratio <- pooled$weight_unit / unit
  pooled[c("weight", "divisor", "weight_unit")] <- list(
    pooled$weight * ratio, pooled$divisor * ratio, unit
  )
  pooled
}

# base + step as a double, and exactly what rounding took from it (the TwoSum algorithm).
split_mean <- function(base, step) {
  mean <- base + step
  taken <- mean - base
  list(mean = mean, mean_low = (base - (mean - taken)) + (step - taken))
}

# The root of each column's mean squared deviation. norm() does not overflow.
factor_spread <- function(factor) {
  vapply(seq_len(ncol(factor)), function(j) norm(factor[, j, drop = FALSE], "F"), 0)
}

# The factor of data whose columns, divided by `spread`, have these components.
component_factor <- function(sdev, axes, spread) {
  unname(sdev * t(axes * spread))
}
