# Rows with gaps take their conditional mean under the fit; see src/solvers/gaps_fill.h.

# What a fit on its principal axes knows of the covariance of its centred and scaled rows.
fit_components <- function(fit) {
  standard <- fit_standard(fit)
  uncut <- fit$basis$uncut
  if (!is.null(uncut$rotation)) fit <- derive_fit(fit, basis = new_basis(uncut, TRUE))
  list(
    axes = fit$rotation, sdev = replace(fit$sdev, is_null_component(fit), 0),
    column_sdev = standardised_sdev(standard) * is_varying(standard),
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
  size <- ceiling(4e6 / table$d)
  lapply(seq_len(ceiling(length(rows) / size)) - 1, function(block) {
    rows[seq(block * size + 1, min((block + 1) * size, length(rows)))]
  })
}

# Replaces, in a projection of the whole table, the results of these rows, which have gaps.
project_partial_rows <- function(fit, table, rows, projected) {
  axes <- first_columns(fit$rotation, ncol(projected$x))
  as_they_are <- list(column_sdev = standardised_sdev(fit_standard(fit)))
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
  laws_of <- function(gaps, count) {
    cpp_distance_laws(as.integer(gaps), count, fit_components(fit), k, gap_model(fit))
  }
  laws <- laws_of(gaps, length(q))
  if (!is.null(fit$x)) {
    own <- if (is.null(table)) laws else laws_of(imputed_positions(fit), nrow(fit$x))
    own_q <- (row_positions(fit, NULL, k)$residual_norm / fit$total_sdev)^2
    laws[, 4L] <- 1 / (1 / laws[, 4L] + overdispersion(own_q, own[-1L, 3L], own[-1L, 4L]))
  }
  list(t2 = matching_factors(t2, laws[, 1:2]), q = matching_factors(q, laws[, 3:4]))
}

# A truncated fit cannot know how its residuals correlate, but its own rows show by how much that
# raises 1 / df. The cube root of a chi-square over its mean has variance 2 / (9 df).
overdispersion <- function(values, means, df) {
  roots <- stats::quantile((values / means)^(1 / 3), stats::pnorm(c(-1, 0, 1)), na.rm = TRUE)
  max(9 / 8 * ((roots[[3L]] - roots[[1L]]) / roots[[2L]])^2 - mean(1 / df), 0, na.rm = TRUE)
}

gap_positions <- function(table) {
  do.call(rbind, lapply(row_blocks(cpp_find_gaps(table$cells, NULL)$rows, table), function(block) {
    at <- which(is.na(table_matrix(table, block)), arr.ind = TRUE, useNames = FALSE)
    cbind(block[at[, 1L]], at[, 2L])
  }))
}

# `laws` has the mean and df of a scaled chi-square: for a complete row, and then for each value.
matching_factors <- function(values, laws) {
  df <- laws[, 2L]
  unit <- laws[, 1L] / df
  at <- which(unit[-1L] != unit[1L] & unit[-1L] > 1e-12 * unit[1L] & values > 0)
  tail <- stats::pchisq(values[at] / unit[at + 1L], df[at + 1L], lower.tail = FALSE, log.p = TRUE)
  matched <- unit[1L] * stats::qchisq(tail, df[1L], lower.tail = FALSE, log.p = TRUE)
  replace(rep(1, length(values)), at, matched / values[at])
}
