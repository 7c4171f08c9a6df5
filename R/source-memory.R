fit_in_memory <- function(x, request) {
  fit_table(measurement_table(x), request)
}

fit_table <- function(table, request) {
  if (!is.null(request$weights)) {
    table <- attach_weights(table, request$weights)
    check_fit_columns(table)
  }
  check_row_count(table$n)
  if (request$missing == "impute") {
    return(fit_imputed(table, request))
  }
  rows <- usable_rows(table, request$missing)
  weights <- rows$weights
  omitted <- rows$omitted
  if (length(omitted) > 0L) {
    check_rows_left(table, omitted)
    announce_omitted(length(omitted), table$n)
  }
  totals <- weight_totals(weights, table$n)
  check_row_count(totals$n)
  limit <- component_limit(totals$n, table$d, request)
  standard <- new_standard(rows$statistics, totals, request, table$names)
  solved <- solve_components(
    table, standard, weights, totals$divisor, limit, request,
    scores = !isFALSE(request$scores)
  )
  fit <- new_fit(solved, standard, totals$n, limit)
  fit[c("weights", "aside")] <- list(table$weights, table$aside)
  if (length(omitted) > 0L) drop_rows(fit, omitted, table) else fit
}

# Applies `missing` to a table. Gives the rows' relative `weights`, the column
# `statistics`, the `omitted` rows and, where they are to be imputed, the `gaps`.
usable_rows <- function(table, missing) {
  weights <- relative_weights(table$weights)
  statistics <- cpp_column_statistics(table$cells, weights)
  omitted <- integer()
  # The means do not show gaps in rows of weight zero.
  if (missing == "omit" && any(weights == 0)) omitted <- cpp_find_gaps(table$cells, NULL)$rows
  # A chunk whose weights are all zero has no mean, and yet no gap.
  if (anyNA(table$weights) || (anyNA(statistics$mean) && (is.null(weights) || any(weights > 0)))) {
    gaps <- find_gaps(table, weights)
    if (missing != "omit" && anyNA(table$weights)) abort_missing(NULL, NULL)
    if (missing == "fail") abort_missing(table$names, gaps$columns)
    if (missing == "impute") {
      return(list(weights = weights, gaps = gaps))
    }
    # A zero weight takes a row out of the fit without a copy of the others.
    omitted <- sort(unique(c(omitted, gaps$rows, which(is.na(table$weights)))))
    weights <- if (is.null(weights)) rep(1, table$n) else table$weights
    weights <- relative_weights(replace(weights, omitted, 0))
    statistics <- cpp_column_statistics(table$cells, weights)
  }
  list(weights = weights, statistics = statistics, omitted = omitted)
}

# Weights of at most 1 cannot overflow a sum. A missing weight counts as zero.
relative_weights <- function(weights) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights[is.na(weights)] <- 0
  largest <- max(weights, 0)
  if (largest > 0) weights / largest else weights
}

drop_rows <- function(fit, omitted, table) {
  fit$omitted <- omitted
  if (!is.null(fit$x)) {
    fit$x <- without_rows(fit$x, omitted, table)
    fit$residual_norm <- fit$residual_norm[-omitted]
  }
  if (!is.null(fit$weights)) fit$weights <- fit$weights[-omitted]
  if (!is.null(fit$aside)) fit$aside <- fit$aside[-omitted, , drop = FALSE]
  fit
}

# As with na.omit(), the remaining rows of a data frame keep their numbers.
without_rows <- function(matrix, omitted, table) {
  kept <- matrix[-omitted, , drop = FALSE]
  if (is.list(table$cells) && is.null(table$row_names)) rownames(kept) <- seq_len(table$n)[-omitted]
  kept
}
