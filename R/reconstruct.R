#' Rebuild data from scores
#'
#' `reconstruct()` undoes [predict()][predict.princax_pca()]: it turns scores
#' into rows in the original units. `fitted()` does so for the fitted rows, and
#' `residuals()` is the data minus that.
#'
#' @param fit,object A fit from [pca()].
#' @param scores A numeric matrix or data frame with a column for each of the
#'   first components, or a numeric vector for one row. Columns named after
#'   components, such as `PC2`, match by name.
#' @param whiten Logical: whether `scores` were whitened. The fit's own scores
#'   never are.
#' @param condition For a fit with a `condition` and scores other than its own:
#'   the conditions of their rows, or one row of conditions for them all. See
#'   [pca_conditions].
#' @param k Whole number or `NULL`: how many components to rebuild from.
#' @param data A matrix or data frame of the rows whose residuals are wanted,
#'   or `NULL`. A fit keeps no data, so only one that holds every component can
#'   do without. Given the data of the fit, the rows that it omitted are left
#'   out again.
#' @param ... Must be empty.
#' @return A numeric matrix with the columns of the fit, in their own units.
#'   For a fit with `transpose = TRUE` they are its rows, as in the data.
#' @examples
#' fit <- pca(USArrests, k = 2, scale = TRUE)
#' head(fitted(fit), 3)
#' head(residuals(fit, data = USArrests), 3)
#' reconstruct(fit, c(2, 0), whiten = TRUE)
#' @export
reconstruct <- function(fit, scores = fit$x, whiten = FALSE, condition = NULL) {
  fit <- open_fit(fit)
  check_flag(whiten, "whiten")
  is_own <- missing(scores)
  if (is_own && is.null(condition)) {
    return(fitted(fit))
  }
  fit <- unclass(fit)
  if (is_own) scores <- fit_scores(fit)
  if (is.numeric(scores) && is.null(dim(scores))) scores <- t(scores)
  table <- as_table(scores, "scores")
  design <- scores_design(fit$standard$condition, condition, table)
  components <- score_components(fit, table)
  axes <- fit$rotation[, components, drop = FALSE]
  if (whiten && !is_own) axes <- scale_columns(axes, fit$sdev[components])
  as_given(fit, rebuild_rows(fit, table, design, axes))
}

# Rows in their own units, from a table of their scores and the design of their conditions.
rebuild_rows <- function(fit, scores, design, axes = first_columns(fit$rotation, scores$d),
                         center = fit$center) {
  if (is.numeric(fit$scale)) axes <- axes * fit$scale
  rows <- cpp_reconstruct(scores, axes, if (is.numeric(center)) center)
  if (is.null(design)) rows else rows + condition_effects(fit_standard(fit), design)
}

score_components <- function(fit, table) {
  held <- colnames(fit$rotation)
  # augment() puts a prefix before the names.
  given <- sub("^[.]fitted", "", table$names)
  is_data <- !is.null(table$names) && identical(table$names, rownames(fit$rotation))
  if (is_data || any(given %in% held | grepl("^[PR]C[0-9]+$", given))) {
    check_unique_names(given, "scores")
    unknown <- setdiff(given, held)
    if (length(unknown) > 0L) {
      abort(
        "`scores` has columns that are no component of the fit: ", enumerate(unknown),
        ". Give scores of this fit, as from `predict()`."
      )
    }
    return(match(given, held))
  }
  if (table$d < 1L || table$d > length(held)) {
    abort("`scores` must have from 1 to ", length(held), " numeric columns, not ", table$d, ".")
  }
  seq_len(table$d)
}

#' @rdname reconstruct
#' @importFrom stats fitted
#' @export
fitted.princax_pca <- function(object, k = NULL, ...) {
  check_no_dots(...)
  fit <- unclass(open_fit(object))
  scores <- first_columns(fit_scores(fit), check_components(fit, k))
  as_given(fit, rebuild_rows(fit, as_table(scores), fitted_design(fit)))
}

#' @rdname reconstruct
#' @importFrom stats residuals
#' @export
residuals.princax_pca <- function(object, data = NULL, k = NULL, ...) {
  check_no_dots(...)
  fit <- unclass(open_fit(object))
  k <- check_components(fit, k)
  if (is.null(data)) {
    check_holds_its_rows(fit, "`residuals()`")
    # The later components themselves, since a difference of rebuilt rows would lose their digits.
    later <- fit$rotation
    later[, seq_len(k)] <- 0
    return(as_given(fit, rebuild_rows(fit, as_table(fit$x), NULL, later, center = FALSE)))
  }
  table <- residuals_table(fit, data, parent.frame())
  if (length(fit$omitted) > 0L && table$n == fit$rows$count + length(fit$omitted)) {
    # Other data of the same length have no gaps in just those rows.
    if (anyNA(table_matrix(table, fit$omitted))) table <- select_rows(table, row_numbers(fit))
  }
  table$cells <- table_matrix(table)
  scores <- as_table(project(fit, table, k)$x)
  as_given(fit, table$cells - rebuild_rows(fit, scores, table$design))
}

# Under conditions, rows are taken for the fitted ones unless they bring their own.
residuals_table <- function(fit, data, env) {
  if (is.null(fit$standard$condition)) {
    return(newdata_table(fit, data, env, "data"))
  }
  tryCatch(newdata_table(fit, data, env, "data"), princax_error = function(error) {
    if (is.null(find_fitted_rows(fit, given_table(fit, data, env, "data")$n))) stop(error)
    fitted_table(fit, data, env)
  })
}
