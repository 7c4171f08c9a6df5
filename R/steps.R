#' The steps of PCA, one at a time
#'
#' [pca()] centres the data, forms the covariance, takes its eigenvectors and
#' keeps the first k. These functions run the same compiled routines singly.
#' Dense data of up to 1,500 rows and 100 columns go through the few lines of
#' Armadillo that `vignette("lesson")` shows, and larger ones through tuned
#' routines with the same answers.
#'
#' @param x For `center_columns()` and `covariance()`, a numeric matrix, data
#'   frame or `Matrix` without missing values; columns that are not numbers are
#'   set aside as in [pca()]. For `eigen_sym()`, a symmetric numeric matrix.
#' @param center Logical, or a numeric vector with one value per column: what
#'   to subtract first.
#' @param k Whole number or `NULL`: compute only the `k` largest eigenvalues.
#' @return
#' * `center_columns()`: the centred matrix \eqn{X_0}{X0}, with the means as
#'   attribute `"center"`.
#' * `covariance()`: the matrix \eqn{X_0^\top X_0 / (n - 1)}{X0'X0 / (n - 1)}.
#' * `eigen_sym()`: a list of `values`, largest first, and `vectors`, whose
#'   signs follow the rule of [pca()].
#' @examples
#' centred <- center_columns(USArrests)
#' spectrum <- eigen_sym(covariance(centred), k = 2)
#' head(centred %*% spectrum$vectors, 3)
#' head(pca(USArrests, k = 2)$x, 3)
#' @name steps
NULL

#' @rdname steps
#' @export
center_columns <- function(x) {
  table <- measurement_table(x)
  if (table$n == 0L) abort("`x` has no rows, so its columns have no mean.")
  cpp_center_columns(table, centring(complete_statistics(table), TRUE, table))
}

#' @rdname steps
#' @export
covariance <- function(x, center = TRUE) {
  check_flag_or_numbers(center, "center")
  table <- measurement_table(x)
  check_row_count(table$n)
  cpp_covariance(table, centring(complete_statistics(table), center, table))
}

#' @rdname steps
#' @export
eigen_sym <- function(x, k = NULL) {
  if (is.data.frame(x)) x[] <- lapply(x, as_plain_numbers)
  if (isS4(x) || is.data.frame(x)) x <- as.matrix(x)
  if (!is.matrix(x) || !is.numeric(x) || nrow(x) != ncol(x) || nrow(x) == 0L) {
    abort("`x` must be a square numeric matrix, not ", describe(x), ".")
  }
  if (is.null(k)) k <- nrow(x) else check_count(k, "k", nrow(x))
  cpp_eigen_sym(as_plain_numbers(x), k, rownames(x))
}

# The column statistics of a table that may have no gaps.
complete_statistics <- function(table, weights = NULL, argument = "x",
                                advice = "Drop those rows with `na.omit()` first.") {
  statistics <- cpp_column_statistics(table$cells, weights)
  if (anyNA(statistics$mean)) {
    columns <- name_columns(table$names, find_gaps(table, weights, argument)$columns)
    abort("`", argument, "` has missing values in ", columns, ". ", advice)
  }
  statistics
}

# The standard that centres and does not scale.
centring <- function(statistics, center, table) {
  totals <- list(weight = 1, divisor = 1)
  new_standard(statistics, totals, list(center = center, scale = FALSE), table$names)
}
