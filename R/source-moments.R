#' @export
as_source.princax_moments <- function(x) { # nolint: object_name_linter.
  new_source(
    fit = function(request) fit_summary(x, request),
    add_to = function(...) abort("That is already a summary. Join it with `merge()`."),
    predict = function(...) abort("A summary holds no rows to score. Give the rows themselves.")
  )
}

fit_summary <- function(moments, request) {
  check_moments(moments)
  check_outside_missing(request$missing)
  if (!is.null(request$weights)) {
    abort("A summary holds no rows to weigh. Give `weights` to `pca_moments()` and `update()`.")
  }
  if (isTRUE(request$scores)) {
    abort("A summary holds no rows, so `scores = TRUE` cannot be met. Use `predict()` on the rows.")
  }
  fit_moments(moments, request)
}

# The factor has the same cross-product as the centred rows, so the solvers take
# it as a table that needs no centring.
fit_moments <- function(moments, request) {
  check_row_count(moments$n)
  if (!moments$knows_mean && !isTRUE(request$center)) {
    abort("`center` can only be TRUE while the means are unknown. Give them to `pca_moments()`.")
  }
  d <- length(moments$mean)
  limit <- component_limit(moments$n, d, request)
  statistics <- c(moments[c("mean", "mean_low")], list(spread = factor_spread(moments$factor)))
  standard <- new_standard(statistics, moments, request, moments$names, NULL, moments$knows_mean)

  off_centre <- if (!isTRUE(request$center)) (moments$mean - standard$center) + moments$mean_low
  cells <- rbind(moments$factor, unname(off_centre))
  cells <- rbind(cells, matrix(0, max(0, limit - nrow(cells)), d))
  uncentred <- replace(standard, c("center", "center_low"), list(FALSE, NULL))
  solved <- solve_components(
    new_table(cells, dim(cells), list(NULL, moments$names)), uncentred, NULL,
    moments$divisor / moments$weight, limit, request,
    scores = FALSE
  )
  # An integer where it fits, as for rows in memory.
  n <- if (moments$n <= .Machine$integer.max) as.integer(moments$n) else moments$n
  summarised <- c(
    moments[c("weighted", "omitted", "aside", "knows_mean")],
    effective_rows = moments$weight / (moments$weight - moments$divisor)
  )
  new_fit(
    new_method(request), standard, new_rows(n, summarised = summarised),
    new_basis(solved, length(solved$sdev) == limit)
  )
}
