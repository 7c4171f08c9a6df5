#' Mergeable summaries of rows
#'
#' A summary holds all that [pca()] needs to know about any number of rows, in
#' about d x d numbers. Add rows with `update()`, join summaries with `merge()`,
#' and call `pca()` on the result for the fit of all those rows, without scores.
#' `center`, `scale`, `k` and `variance` are chosen then.
#'
#' The fit keeps the accuracy that [pca()] promises in whatever order and sizes
#' the rows arrive, because a summary holds a square root of the covariance and
#' not the covariance itself. Columns match by name, and every chunk must have
#' the same numeric columns; names that repeat must stand in the same order.
#' Chunks may be empty or hold one row. Row counters, a row of totals and a
#' column without any value are judged over all the rows, by `pca()`.
#'
#' Until they are worth compressing, rows are kept as they came: up to d dense
#' rows, or 4 d x d entries of sparse ones. So a summary does not hide its rows.
#'
#' A summary is a plain list. [saveRDS()] keeps it, later versions of princax
#' read it, parallel workers can return it, and a failed `update()` leaves it
#' as it was.
#'
#' @section From a published matrix:
#' `covariance` is taken to have the divisor `n - 1`. It holds variances only to
#' `1e-13` of the largest. A correlation matrix is the covariance of
#' standardised columns, so its `center` is all zeros and [predict()] then
#' expects standardised rows. Without `center` the means are unknown, and
#' whatever needs them, such as `predict()` or `merge()`, is an error.
#'
#' @param x,chunk Rows: a matrix, data frame or `Matrix`, or any source in
#'   [pca_sources]. A numeric vector as `chunk` is one more row. Without `x`,
#'   `pca_moments()` starts an empty summary. For `merge()` and `print()`, `x`
#'   is a summary.
#' @param weights Numeric vector with a weight for each row, a string that names
#'   the column which holds them, or `NULL`. Weights are relative across all
#'   chunks, so do not rescale them chunk by chunk. `update()` remembers a name.
#' @param missing String: `"fail"` stops at a missing value and `"omit"` drops
#'   incomplete rows. `update()` remembers the choice.
#' @param covariance Instead of `x`: a numeric covariance or correlation matrix,
#'   or a list such as [stats::cov.wt()] returns.
#' @param n Whole number: the rows behind `covariance`.
#' @param center Numeric vector or `NULL`: the column means behind `covariance`.
#' @param object,y A summary.
#' @param ... For `merge()`, more summaries. Otherwise must be empty.
#' @return A summary, of class `princax_moments`. `nobs()` gives the number of
#'   rows that take part in its fit.
#' @seealso [pca_sources], `vignette("large-data", package = "princax")`
#' @examples
#' first <- pca_moments(USArrests[1:20, ])
#' first <- update(first, USArrests[21:30, ])
#' both <- merge(first, pca_moments(USArrests[31:50, 4:1]))
#' both
#' pca(both, scale = TRUE)
#'
#' pca(pca_moments(covariance = Harman23.cor$cov, n = 305), k = 2)
#' @export
pca_moments <- function(x = NULL, weights = NULL, missing = "fail", covariance = NULL, n = NULL,
                        center = NULL, ...) {
  later <- intersect(...names(), c("k", "variance", "scale", "solver"))
  if (length(later) > 0L) abort("Give ", enumerate(later), " to `pca()`, not to the summary.")
  check_no_dots(...)
  check_summary_missing(missing)
  if (!is.null(covariance)) {
    if (!is.null(x) || !is.null(weights)) {
      abort("`covariance` stands for the rows. Give it without `x` and `weights`.")
    }
    return(with_reading(covariance_moments(covariance, n, center), NULL, missing))
  }
  if (!is.null(n) || !is.null(center)) {
    abort("`n` and `center` go with `covariance`. To centre rows, give `center` to `pca()`.")
  }
  if (is.null(x) && !is.null(weights) && !is.character(weights)) {
    abort("An empty summary has no rows to weigh. Give `weights` to `update()`.")
  }
  moments <- if (is.null(x)) new_moments() else add_rows(new_moments(), x, weights, missing)
  with_reading(moments, weights, missing)
}

#' @rdname pca_moments
#' @importFrom stats update
#' @export
update.princax_moments <- function(object, chunk, weights = object$weight_column,
                                   missing = object$missing, ...) {
  check_no_dots(...)
  object <- open_moments(object)
  check_summary_missing(missing)
  if (base::missing(chunk)) abort("`chunk` is missing. Give the rows to add.")
  if (is.numeric(chunk) && is.null(dim(chunk)) && object$d > 1L) {
    chunk <- t(as_plain_numbers(chunk))
  }
  with_reading(add_rows(object, chunk, weights, missing), object$weight_column, object$missing)
}

#' @rdname pca_moments
#' @export
merge.princax_moments <- function(x, y, ...) {
  if (missing(y)) abort("`y` is missing. Give a second summary.")
  summaries <- lapply(list(x, y, ...), function(moments) {
    if (!inherits(moments, "princax_moments")) {
      abort("`merge()` joins summaries, not ", describe(moments), ". Add rows with `update()`.")
    }
    open_moments(moments)
  })
  Reduce(function(a, b) merge_moments(a, b, "y"), summaries)
}

#' @rdname pca_moments
#' @export
print.princax_moments <- function(x, ...) {
  shown <- open_moments(x)
  shown <- without_counters(shown, row_counters(shown$tally))
  print_lines(
    "Summary for PCA of ", count_of(shown$n, if (shown$weighted) "weighted row" else "row"),
    " and ", count_of(shown$d, "column")
  )
  if (!is.null(shown$names)) print_lines("Columns: ", enumerate(shorten(shown$names), 8L))
  print_left_out(shown$omitted, c(shown$counters, shown$aside))
  if (!shown$knows_mean) print_lines("The means are unknown.")
  invisible(x)
}

#' @export
nobs.princax_moments <- function(object, ...) {
  object$n
}

check_summary_missing <- function(missing) {
  if (identical(missing, "impute") || identical(missing, "mean")) {
    abort_needs_rows(paste0("missing = \"", missing, "\""))
  }
  check_choice(missing, c("fail", "omit"), "missing")
}

abort_needs_rows <- function(option) {
  abort(
    "`", option, "` needs all the rows in memory, and this source is only summarised. ",
    "Leave it out, or read the rows into a data frame."
  )
}

# A summary remembers how its rows were read, so that update() reads more alike.
with_reading <- function(moments, weights, missing) {
  moments[c("weight_column", "missing")] <- list(if (is.character(weights)) weights, missing)
  moments
}

# The summary with the rows of any source added.
add_rows <- function(moments, x, weights, missing) {
  added <- as_source(x)$add_to(moments, weights, missing)
  omitted <- added$omitted - moments$omitted
  if (omitted > 0) announce_omitted(omitted, max(omitted, added$rows - moments$rows))
  added
}
