#' @export
as_source.princax_moments <- function(x) { # nolint: object_name_linter.
  fit <- function(request) {
    check_summary_request(request, "A summary holds no rows. Use `predict()` on the rows.")
    if (!is.null(request$weights)) {
      abort("A summary holds no rows to weigh. Give `weights` to `pca_moments()` and `update()`.")
    }
    fit_moments(open_moments(x), request)
  }
  new_source(
    fit,
    add_to = function(...) abort("That is already a summary. Join it with `merge()`."),
    predict = function(...) abort("A summary holds no rows to score. Give the rows themselves.")
  )
}

# Refuses, before any row is read, what a summary cannot give. `no_scores` says why a source has
# no scores, if it has none.
check_summary_request <- function(request, no_scores) {
  check_summary_missing(request$missing)
  asked <- c(
    "transpose = TRUE" = request$transpose, "condition" = !is.null(request$condition),
    "robust = TRUE" = request$robust, "factors = \"include\"" = request$factors == "include"
  )
  if (any(asked)) abort_needs_rows(names(asked)[asked][1L])
  if (!is.null(request$k)) check_count(request$k, "k")
  if (isTRUE(request$scores) && !is.null(no_scores)) {
    abort("`scores = TRUE` cannot be met. ", no_scores)
  }
}

fit_moments <- function(moments, request) {
  moments <- judge_moments(moments)
  request$scores <- FALSE
  if (is.null(moments$pooled)) {
    fit <- fit_cells(pending_table(moments), request)
    return(derive_fit(fit, rows = summarised_rows(moments, effective_rows(fit))))
  }
  if (!moments$knows_mean && !isTRUE(request$center)) {
    abort("`center` can only be TRUE while the means are unknown. Give them to `pca_moments()`.")
  }
  pooled <- pool_pending(moments)
  if (anyNA(pooled$factor)) abort_edited("pooled", "summary")
  limit <- component_limit(moments$n, moments$d, request)
  statistics <- c(pooled[c("mean", "mean_low")], list(spread = factor_spread(pooled$factor)))
  standard <- new_standard(statistics, pooled, request, moments$names, NULL, moments$knows_mean)

  # The factor has the cross-product of the centred rows, so it is a table that needs no centring.
  off_centre <- if (!isTRUE(request$center)) (pooled$mean - standard$center) + pooled$mean_low
  cells <- rbind(pooled$factor, unname(off_centre))
  cells <- rbind(cells, matrix(0, max(0, limit - nrow(cells)), moments$d))
  solved <- solve_components(
    new_table(cells, dim(cells), list(NULL, moments$names)),
    replace(standard, c("center", "center_low"), list(FALSE, NULL)), NULL,
    pooled$divisor / pooled$weight, limit, request,
    scores = FALSE
  )
  rows <- summarised_rows(moments, pooled$weight / (pooled$weight - pooled$divisor))
  new_fit(new_method(request), standard, rows, new_basis(solved, length(solved$sdev) == limit))
}

# Applies what must wait for all the rows: empty columns, row counters and summary rows.
judge_moments <- function(moments) {
  empty <- names(moments$empty)
  if (length(empty) > 0L && omit_all_rows(moments, empty)$omitted > 0) {
    abort("Omitting leaves no rows to fit, since ", enumerate(empty), " has no value. Remove it.")
  }
  check_row_count(moments$n)
  counters <- judge_tally(moments$tally)
  moments <- without_counters(moments, counters)
  check_fit_columns(list(d = moments$d))
  announce_aside(NULL, counters)
  moments
}

summarised_rows <- function(moments, effective) {
  # An integer where it fits, as for rows in memory.
  n <- if (moments$n <= .Machine$integer.max) as.integer(moments$n) else moments$n
  new_rows(n, summarised = list(
    weighted = moments$weighted, omitted = moments$omitted,
    aside = c(moments$counters, moments$aside), knows_mean = moments$knows_mean,
    effective_rows = effective
  ))
}
