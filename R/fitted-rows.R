# What the analyses need to know about the rows of a fit. "Fitted rows" are all
# that were not omitted, those of weight zero too.

# 1 where the centre is the rows' own mean, which uses up a degree of freedom.
centre_cost <- function(fit) {
  as.integer(!is.null(fit$center_low))
}

# Whether each column was divided by its own standard deviation.
is_self_scaled <- function(fit) {
  is.numeric(fit$scale) && all(fit$column_sdev == fit$scale | fit$column_sdev == 0)
}

# The number of equally weighted rows that would give as precise a mean.
effective_rows <- function(fit) {
  if (isTRUE(fit$summarised$weighted)) {
    return(fit$summarised$effective_rows)
  }
  weights <- relative_weights(fit$weights)
  if (is.null(weights)) as.double(fit$n) else sum(weights)^2 / sum(weights^2)
}

# Columns that vary by more than the rounding of their centre.
is_varying <- function(standard) {
  unname(standard$column_sdev > 2 * .Machine$double.eps * abs(standard$center))
}

# The request that fits a table of the fitted rows as `fit` was fitted.
request_like <- function(fit, k = NULL, weights = fit$weights, scores = FALSE) {
  new_request(
    k = k, center = if (centre_cost(fit) == 1L) TRUE else unname(fit$center),
    scale = if (is_self_scaled(fit)) TRUE else unname(fit$scale), weights = weights,
    scores = scores
  )
}

# The first fit has already warned of constant columns.
refit <- function(table, request) {
  table["aside"] <- list(NULL)
  suppressWarnings(fit_table(table, request), classes = "princax_warning")
}

# A table with one row for each fitted row, from one that may still hold those
# that the fit omitted.
table_without_omitted <- function(fit, table, argument) {
  kept <- if (is.null(fit$weights)) fit$n else length(fit$weights)
  omitted <- fit$omitted
  if (table$n == kept) {
    return(table)
  }
  if (table$n != kept + length(omitted)) {
    abort(
      "`", argument, "` has ", count_of(table$n, "row"), ", but the fit was made from ",
      format_count(kept + length(omitted)), ". Give the same rows, in the same order."
    )
  }
  cells <- table$cells
  cells <- if (is.list(cells)) lapply(cells, `[`, -omitted) else cells[-omitted, , drop = FALSE]
  new_table(cells, c(kept, table$d), list(table$row_names[-omitted], table$names))
}

# Rows pair up by position, which their names can show to be wrong.
check_row_order <- function(fit, rows, argument) {
  fitted <- rownames(fit$x)
  is_numbered <- is.data.frame(rows) && .row_names_info(rows) < 0L
  given <- if (is_numbered) NULL else if (is.null(dim(rows))) names(rows) else rownames(rows)
  if (is.null(fitted) || is.null(given) || identical(fitted, given) || anyDuplicated(given) > 0L) {
    return(invisible())
  }
  if (isTRUE(is.unsorted(match(fitted, given)))) {
    abort(
      "The row names of `", argument, "` are in another order than those of the fit. ",
      "Give the rows in the order in which they were fitted."
    )
  }
}

# The fitted rows in their own units: from `data`, or else rebuilt from a fit
# that holds them all. `purpose` starts the error where neither will do.
fitted_table <- function(fit, data, env, purpose) {
  if (is.null(data)) {
    if (!holds_its_rows(fit)) {
      abort(purpose, " needs the cells, which this fit cannot rebuild. Give them as `data`.")
    }
    cells <- reconstruct(fit)
    # Scaling would blow up the rounding errors of a constant column.
    constant <- !is_varying(fit)
    cells[, constant] <- rep(rep_len(fit$center, ncol(cells))[constant], each = nrow(cells))
    return(as_table(cells))
  }
  if (isTRUE(fit$summarised$weighted) && is.null(fit$weights)) {
    abort("A fit from a summary does not keep its rows' weights. Fit `data` itself instead.")
  }
  table <- table_without_omitted(fit, newdata_table(fit, data, env, "data"), "data")
  if (!is.null(fit$imputed)) {
    table$cells <- replace(table_matrix(table), imputed_positions(fit), fit$imputed$value)
  }
  check_same_columns(fit, table)
  table
}

imputed_positions <- function(fit) {
  cbind(fit$imputed$row, fit$imputed$column)
}

# The cells of fitted_table() with the gaps that imputation filled.
observed_cells <- function(fit, table) {
  replace(table_matrix(table), imputed_positions(fit), NA)
}

# Other data would give an answer that looks right, so compare what the fit
# remembers of each column.
check_same_columns <- function(fit, table) {
  weights <- relative_weights(fit$weights)
  statistics <- cpp_column_statistics(table$cells, weights)
  totals <- weight_totals(weights, table$n)
  request <- list(center = unname(fit$center), scale = FALSE)
  sdev <- new_standard(statistics, totals, request, NULL)$column_sdev
  allowed <- 1e-6 * fit$column_sdev + 8 * .Machine$double.eps * abs(statistics$mean)
  differing <- which(is.na(sdev) | abs(sdev - fit$column_sdev) > allowed)
  if (length(differing) > 0L) {
    abort(
      "`data` differs from the data of the fit in ", name_columns(table$names, differing),
      ". Give the data that were fitted."
    )
  }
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
