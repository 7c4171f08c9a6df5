fit_in_memory <- function(x, request) {
  table <- measurement_table(x, keep = request$weights, request = request)
  if (request$transpose) {
    is_frame <- is.list(table$cells)
    table <- transposed_table(table)
    if (is_frame) check_summary_columns(table)
  }
  fit_table(table, request)
}

fit_table <- function(table, request) {
  if (!is.null(request$condition)) table <- attach_condition(table, request)
  if (!is.null(request$weights)) table <- attach_weights(table, request$weights)
  check_fit_columns(table)
  check_row_count(table$n)
  if (is.environment(table$cells)) table$cells <- cells_for_fit(table$cells, request, table)
  if (table$n == table$d) hint_at_covariance(table)
  if (request$robust) {
    return(fit_robust(table, request))
  }
  if (request$missing == "impute") fit_imputed(table, request) else fit_cells(table, request)
}

# `table` has its weights attached, and may bring a formula's `recipe`.
fit_cells <- function(table, request) {
  used <- usable_rows(table, request$missing)
  omitted <- used$omitted
  if (length(omitted) > 0L) {
    check_rows_left(table, omitted)
    announce_omitted(length(omitted), table$n)
  }
  totals <- weight_totals(used$weights, table$n)
  check_row_count(totals$n)
  scores <- !isFALSE(request$scores)
  if (!is.null(table$conditions)) {
    table <- fit_design(table, used$weights, if (scores) omitted else which(used$weights == 0))
    request$rank <- table$model$rank
  }
  limit <- component_limit(totals$n, table$d - length(table$levels), request)
  standard <- new_standard(used$statistics, totals, request, table$names, table$recipe)
  standard <- scale_levels(standard, table$levels, totals)
  standard$transposed <- table$transposed
  standard$alleles <- fitted_alleles(table)
  solve <- function(standard) {
    solve_components(table, standard, used$weights, totals$divisor, limit, request, scores)
  }
  if (is.null(table$conditions)) {
    solved <- solve(standard)
  } else {
    is_truncated <- !is.null(request$k) || !is.null(request$variance)
    solved <- solve_residuals(table, standard, used$weights, totals$divisor, is_truncated, solve)
    standard <- solved$standard
  }
  if (length(omitted) > 0L) {
    kept <- seq_len(table$n)[-omitted]
    if (scores) {
      names <- kept_row_names(table, kept)
      solved$x <- cpp_without_rows(solved$x, omitted, names, dimnames(solved$x)[[2L]])
      solved$residual_norm <- solved$residual_norm[kept]
    }
    table[c("weights", "aside", "conditions")] <- list(
      table$weights[kept], frame_rows(table$aside, kept), conditions_of_rows(table$conditions, kept)
    )
  }
  rows <- new_rows(totals$n, table$weights, table$aside, omitted)
  rows$conditions <- table$conditions
  new_fit(
    new_method(request), standard, rows, new_basis(solved, length(solved$sdev) == limit), solved
  )
}

# The principal components of a table under a standard: a list of `sdev`,
# `total_sdev`, `rotation` (signed and named), `solver` and, with scores, `x` and
# `residual_norm`. Sums of squares are divided by `divisor`, and `limit` is the
# most components that the data hold.
solve_components <- function(table, standard, weights, divisor, limit, request, scores) {
  total <- total_sdev(standard)
  progress <- NULL
  if (shows_progress()) {
    progress <- new_progress("pca")
    on.exit(progress())
  }
  plan <- list(
    k = if (is.null(request$k)) limit else request$k, limit = limit,
    share = if (is.null(request$variance)) 0 else request$variance,
    solver = request$solver, divisor = divisor, total_sdev = total, scores = scores
  )
  c(cpp_fit(table, standard, weights, plan, progress), total_sdev = total)
}

# Applies `missing` to a table. Gives the rows' relative `weights`, the column
# `statistics` and the `omitted` rows.
usable_rows <- function(table, missing) {
  weights <- relative_weights(table$weights)
  statistics <- cpp_column_statistics(table$cells, weights, missing == "mean")
  lacking <- c(table$lacking, if (anyNA(table$weights)) which(is.na(table$weights)))
  omitted <- integer()
  # The means do not show gaps in rows of weight zero.
  if (missing == "omit" && any(weights == 0)) omitted <- cpp_find_gaps(table$cells, NULL)$rows
  # Gaps show as missing means, but so do weights that are all zero, as a chunk's may be.
  if (length(lacking) > 0L || (anyNA(statistics$mean) && (is.null(weights) || any(weights > 0)))) {
    gaps <- find_gaps(table, weights)
    if (missing != "omit" && anyNA(table$weights)) abort_missing(NULL, NULL)
    if (missing == "fail") abort_missing(table$names, gaps$columns)
    # A zero weight takes a row out of the fit without a copy of the others.
    omitted <- which(tabulate(c(omitted, gaps$rows, lacking), table$n) > 0L)
    weights <- if (is.null(weights)) rep(1, table$n) else table$weights
    weights <- relative_weights(replace(weights, omitted, 0))
    statistics <- cpp_column_statistics(table$cells, weights)
  }
  list(weights = weights, statistics = statistics, omitted = omitted)
}

# The rows of a covariance matrix can be fitted, and some fields do that, but it is seldom meant.
# A few rows and columns tell: they are symmetric, and obey the Cauchy-Schwarz inequality.
hint_at_covariance <- function(table) {
  at <- unique(round(seq(1, table$d, length.out = 8L)))
  if (!is.list(table$cells) && !is.matrix(table$cells)) {
    return(invisible())
  }
  block <- vapply(at, function(j) as.double(table_column(table, j)[at]), at)
  implied <- block / tcrossprod(sqrt(pmax(diag(block), 0)))
  pairs <- abs(implied[upper.tri(implied)])
  if (isTRUE(all(abs(implied - t(implied)) < 1e-8, pairs < 1 + 1e-8, any(pairs > 0 & pairs < 1)))) {
    inform(
      "`x` looks like a covariance or correlation matrix, and its rows are fitted as data. ",
      "For the components that it describes, use `pca(pca_moments(covariance = x, n = ))`."
    )
  }
}
