# Rows with gaps take their conditional mean under the fit; see src/solvers/gaps_fill.h.

# What a fit on its principal axes knows of the covariance of its centred and scaled rows.
fit_components <- function(fit) {
  uncut <- fit$basis$uncut
  if (!is.null(uncut$rotation)) fit <- derive_fit(fit, basis = new_basis(uncut, TRUE))
  list(
    axes = fit$rotation, sdev = replace(fit$sdev, is_null_component(fit), 0),
    column_sdev = standardised_sdev(fit) * is_varying(fit),
    df = effective_rows(fit) - centre_cost(fit)
  )
}

# An imputed fit fills new rows as it filled its own.
gap_model <- function(fit) {
  if (is.null(fit$standard$gap_model)) fit_components(fit) else fit$standard$gap_model
}

# Some rows of a table, or all, centred and scaled and with their gaps filled.
completed_rows <- function(fit, table, rows = seq_len(table$n)) {
  cells <- cpp_center_columns(select_rows(table, rows), fit_standard(fit))
  if (anyNA(cells)) cpp_fill_gaps(cells, gap_model(fit)) else cells
}

# A block of rows at a time is made dense, since the table may be sparse.
row_blocks <- function(rows, table) {
  unname(split(rows, (seq_along(rows) - 1L) %/% as.integer(ceiling(4e6 / table$d))))
}

# Replaces, in a projection of the whole table, the results of these rows, which have gaps.
project_partial_rows <- function(fit, table, rows, projected) {
  axes <- first_columns(fit$rotation, ncol(projected$x))
  as_they_are <- list(column_sdev = standardised_sdev(fit))
  residuals <- !is.null(projected$residual_norm)
  empty <- integer()
  for (block in row_blocks(rows, table)) {
    empty <- c(empty, block[rowSums(is.na(table_matrix(table, block))) == table$d])
    filled <- cpp_project(as_table(completed_rows(fit, table, block)), as_they_are, axes, residuals)
    projected$x[block, ] <- filled$x
    if (residuals) projected$residual_norm[block] <- filled$residual_norm
  }
  if (length(empty) > 0L) {
    projected$x[empty, ] <- 0
    inform("Every cell is missing in ", name_rows(empty), ", so the scores there are zero.")
  }
  projected
}

# Filled cells vary less than real ones, so they shrink T2 and Q. These factors, one for each row,
# turn each statistic into that of a complete row with the same tail probability. A `table` of NULL
# is the fitted rows, and `q` is a share of the total variance.
gap_factors <- function(fit, table, k, t2, q) {
  gaps <- if (is.null(table)) imputed_positions(fit) else gap_positions(table)
  # A fit that fills in means takes them for data, in its limits too.
  if (length(gaps) == 0L || fit$method$options$missing == "mean") {
    return(list(t2 = rep(1, length(t2)), q = rep(1, length(q))))
  }
  rows <- own <- list(gaps = as.integer(gaps), t2 = t2, q = q)
  if (!is.null(table)) {
    norms <- if (!is.null(fit$x)) row_positions(fit, NULL, k)$residual_norm
    own_gaps <- if (!is.null(fit$x)) imputed_positions(fit)
    own <- list(gaps = as.integer(own_gaps), q = (norms / fit$total_sdev)^2)
  }
  cpp_gap_factors(rows, own, fit_components(fit), k, gap_model(fit))
}

gap_positions <- function(table) {
  do.call(rbind, lapply(row_blocks(cpp_find_gaps(table$cells, NULL)$rows, table), function(block) {
    at <- which(is.na(table_matrix(table, block)), arr.ind = TRUE, useNames = FALSE)
    cbind(block[at[, 1L]], at[, 2L])
  }))
}
