# A fit keeps no data. These functions find its rows again, for the analyses that need them.

# Whether the scores rebuild the data. Even a whole fit of wide data may not span a row of weight 0.
holds_its_rows <- function(fit) {
  is_whole(fit) && !is.null(fit$x) && !any(fit$residual_norm > 0, na.rm = TRUE)
}

check_holds_its_rows <- function(fit, purpose) {
  if (!holds_its_rows(fit)) {
    abort(
      purpose, " needs the cells, which this fit cannot rebuild. ",
      "Give the fitted `data`, as in `data = x`."
    )
  }
}

# The fitted rows in their own units: from `data`, or else rebuilt from a fit
# that holds them all. `purpose` starts the error where neither will do.
fitted_table <- function(fit, data, env, purpose) {
  if (is.null(data)) {
    check_holds_its_rows(fit, purpose)
    cells <- rebuild_rows(fit, as_table(fit$x), fitted_design(fit))
    # Scaling would blow up the rounding errors of a constant column.
    constant <- !is_varying(given_standard(fit_standard(fit)))
    cells[, constant] <- repeat_each(rep_len(fit$center, ncol(cells))[constant], nrow(cells))
    indicators <- indicator_columns(fit$standard$levels, ncol(cells))
    cells[, indicators] <- round(cells[, indicators])
    return(with_fitted_conditions(as_table(cells), fit))
  }
  if (fit$rows$weighted && is.null(fit$weights)) {
    abort("A fit from a summary does not keep its rows' weights. Fit `data` itself instead.")
  }
  table <- with_fit_columns(fit, given_table(fit, data, env, "data"), "data")
  table <- with_fitted_conditions(select_rows(table, align_rows(fit, NULL, "data", table$n)), fit)
  if (!is.null(fit$imputed)) {
    table$cells <- replace(table_matrix(table), imputed_positions(fit), fit$imputed$value)
  }
  check_same_columns(fit, table)
  table
}

imputed_positions <- function(fit) {
  cbind(fit$imputed$row, fit$imputed$column)
}

# A fitted_table() as it was given, with the gaps that imputation filled.
observed_table <- function(fit, table) {
  if (!is.null(fit$imputed)) table$cells <- replace(table$cells, imputed_positions(fit), NA)
  table
}

# Other data would give an answer that looks right, so compare what the fit
# remembers of each column.
check_same_columns <- function(fit, table) {
  weights <- row_weights(fit)
  statistics <- cpp_column_statistics(table$cells, weights, !is.null(fit$standard[["fill"]]))
  totals <- weight_totals(weights, table$n)
  request <- list(center = unname(fit$center), scale = FALSE)
  sdev <- new_standard(statistics, totals, request, NULL)$column_sdev
  known <- given_standard(fit_standard(fit))$column_sdev
  if (!is.null(fit$standard$filled_sdev)) known <- fit$standard$filled_sdev
  allowed <- 1e-6 * known + 8 * .Machine$double.eps * abs(statistics$mean)
  differing <- which(is.na(sdev) | abs(sdev - known) > allowed)
  if (length(differing) > 0L) {
    abort(
      "`data` differs from the data of the fit in ", name_columns(table$names, differing),
      ". Give the data that were fitted."
    )
  }
  if (!is.null(table$design)) check_same_order(fit_standard(fit), table, weights, totals$divisor)
}

# The scores `x` on the first k principal axes and the `residual_norm` that they
# leave, for a table of rows or, without one, for the fitted rows.
row_positions <- function(fit, table, k) {
  if (!is.null(table)) {
    return(project(fit, table, k, residuals = TRUE))
  }
  scores <- fit_scores(fit)
  residual_norm <- fit$residual_norm
  if (k < ncol(scores)) {
    unit <- fit$total_sdev
    trailing <- rowSums((scores[, -seq_len(k), drop = FALSE] / unit)^2)
    residual_norm <- unit * sqrt((residual_norm / unit)^2 + trailing)
  }
  list(x = first_columns(scores, k), residual_norm = unname(residual_norm))
}
