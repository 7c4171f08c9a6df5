# Removing the conditions from a standard. Its `condition` is a model (condition-design.R) with:
#   effects       each column's coefficients on the orthonormal design, in standardised units
#   coarse        NULL, or coefficients on the levels and covariates, in the columns' own units,
#                 that are first subtracted from each cell in twice a double's precision
#   cancellation  about the largest variance before `effects` are subtracted, over that after
#   given_sdev    the columns' standard deviations with the conditions still in
#   removed       the share of the variance that the conditions explain
# The standard's `column_sdev` is that of the residuals, so analyses of a fit see those alone.

# Subtracting the effects from each product, and not from each cell, multiplies rounding errors by
# sqrt(cancellation). Up to the first bound every component keeps the accuracy that ?pca promises.
# Up to the second, those above a hundredth of the first standard deviation do.
harmless_cancellation <- 256
tolerable_cancellation <- 1e4

# `solve` is a function from a standard to its components. They are returned with their `standard`.
solve_residuals <- function(table, standard, weights, divisor, is_truncated, solve) {
  for (most in c(if (is_truncated) tolerable_cancellation, harmless_cancellation)) {
    residual <- remove_conditions(standard, table, weights, divisor, most)
    rounding <- 8 * .Machine$double.eps * (abs(standard$center) + standard$column_sdev)
    if (all(residual$column_sdev <= rounding)) {
      abort("`condition` explains all of the variance, so nothing is left to analyse.")
    }
    solved <- solve(residual)
    is_harmless <- residual$condition$cancellation <= harmless_cancellation
    if (is_harmless || min(solved$sdev) >= solved$sdev[1L] / 100) break
  }
  c(solved, list(standard = residual))
}

# The standard of the residuals of a table that has a `model` and a `design`, or else `standard`.
remove_conditions <- function(standard, table, weights, divisor, most = harmless_cancellation) {
  if (is.null(table$model) || all(standard$column_sdev == 0)) {
    return(standard)
  }
  given <- standard
  standard$condition <- c(table$model, list(given_sdev = given$column_sdev, cancellation = 1))
  sdev <- standardised_sdev(given)
  # Each round refines `coarse` by the effects that it left. One is nearly always enough.
  for (round in 0:3) {
    standard$condition$effects <- cpp_condition_effects(table, standard, weights)
    explained <- rowSums((standard$condition$effects / (sdev * sqrt(divisor)))^2)
    left <- ifelse(sdev > 0 & explained < 1 - 1e-13, sdev * sqrt(pmax(1 - explained, 0)), 0)
    cancellation <- estimate_cancellation(standard, table, weights, left * sqrt(divisor), most)
    if (cancellation <= most || round == 3L) break
    standard$condition$coarse <- coarse_coefficients(standard)
    standard$condition$effects <- NULL
    sdev <- cpp_column_norms(table, standard, weights) / sqrt(divisor)
  }
  standard$column_sdev[] <- if (is.numeric(given$scale)) left * given$scale else left
  standard$condition$cancellation <- min(cancellation, most)
  standard$condition$removed <- max(1 - sum((left / total_sdev(given))^2), 0)
  standard
}

# `norms` are those of the residuals' columns, which bound their largest singular value from below.
# Closer bounds are worked out only where they could matter.
estimate_cancellation <- function(standard, table, weights, norms, most) {
  effects <- standard$condition$effects
  unit <- max(abs(effects), norms)
  if (unit == 0) {
    return(1)
  }
  effects <- effects / unit
  squares <- (norms / unit)^2
  removed <- sum(effects^2)
  least <- max(squares, sum(squares) / min(table$n, table$d))
  if (removed > 16 * least) {
    is_tall <- nrow(effects) >= ncol(effects)
    removed <- cpp_eigen_sym(cpp_product(effects, effects, is_tall, !is_tall), 1L, NULL)$values
  }
  if (removed > 16 * least && removed <= most * sum(squares)) {
    least <- max(least, (cpp_least_norm(table, standard, weights) / unit)^2, na.rm = TRUE)
  }
  1 + removed / least
}

# All that the standard subtracts, as coefficients on the levels and the covariates.
coarse_coefficients <- function(standard) {
  model <- standard$condition
  effects <- if (is.numeric(standard$scale)) model$effects * standard$scale else model$effects
  levels <- seq_along(model$level_values)
  intercepts <- scale_columns(effects[, levels, drop = FALSE], model$level_values)
  slopes <- effects[, -levels, drop = FALSE]
  for (step in rev(model$steps)) {
    slopes <- tcrossprod(slopes, step$transform)
    intercepts <- intercepts - tcrossprod(slopes, step$means)
  }
  if (is.null(model$coarse)) {
    cbind(intercepts + unname(standard$center), slopes)
  } else {
    cbind(intercepts, slopes) + model$coarse
  }
}

# What the conditions add to the centre, for each row of a design, in the columns' own units.
condition_effects <- function(standard, design) {
  coefficients <- t(coarse_coefficients(standard))
  levels <- seq_along(standard$condition$level_values)
  intercepts <- shift_columns(coefficients[levels, , drop = FALSE], standard$center)
  intercepts[design$level, , drop = FALSE] +
    cpp_product(design$covariates, coefficients[-levels, , drop = FALSE])
}

# Some columns of a table in their own units, less what their rows' conditions add to the centre.
corrected_columns <- function(fit, table, columns) {
  cells <- unname(table_matrix(select_columns(table, columns)))
  if (is.null(table$design)) {
    return(cells)
  }
  cells - condition_effects(fit_standard(fit), table$design)[, columns, drop = FALSE]
}

# The standard of a table's cells as they were given, with the conditions still in.
given_standard <- function(standard) {
  if (!is.null(standard$condition)) standard$column_sdev <- standard$condition$given_sdev
  standard
}

# The design of the fitted rows, or NULL for a fit without conditions.
fitted_design <- function(fit) {
  model <- fit$standard$condition
  if (!is.null(model)) apply_model(model, fit$rows$conditions)
}

# A table of the fitted rows with their conditions, if the fit has any.
with_fitted_conditions <- function(table, fit) {
  table$model <- fit$standard$condition[model_fields]
  table$design <- fitted_design(fit)
  table
}

# In the fitted order the residuals are orthogonal to the conditions, and in another they are not.
check_same_order <- function(standard, table, weights, divisor) {
  effects <- cpp_condition_effects(table, standard, weights) / sqrt(divisor)
  if (any(abs(effects) > 1e-6 * standardised_sdev(given_standard(standard)))) {
    abort("The rows of `data` do not meet the fit's `condition`. Give them in the fitted order.")
  }
}
