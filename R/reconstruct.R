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
  if (is_own) {
    scores <- fit_scores(fit)
    whiten <- FALSE
  }
  if (is.numeric(scores) && is.null(dim(scores))) scores <- t(scores)
  design <- if (is_own && is.null(condition)) {
    fitted_design(fit)
  } else {
    scores_design(fit$standard$condition, condition, as_table(scores, "scores"))
  }
  as_given(fit, rebuild_rows(fit, scores, design, whiten))
}

rebuild_rows <- function(fit, scores, design, whiten = FALSE) {
  table <- as_table(scores, "scores")
  components <- score_components(fit, table)
  axes <- fit$rotation[, components, drop = FALSE]
  if (whiten) axes <- scale_columns(axes, fit$sdev[components])
  if (is.numeric(fit$scale)) axes <- axes * fit$scale
  rows <- cpp_reconstruct(table, axes, if (is.numeric(fit$center)) fit$center)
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
  object <- open_fit(object)
  as_given(object, rebuild_rows(object, predict(object, k = k), fitted_design(object)))
}

#' @rdname reconstruct
#' @importFrom stats residuals
#' @export
residuals.princax_pca <- function(object, data = NULL, k = NULL, ...) {
  check_no_dots(...)
  object <- open_fit(object)
  k <- check_components(object, k)
  if (is.null(data)) {
    if (!holds_its_rows(object)) {
      abort("The fit cannot rebuild its data. Give them, as in `residuals(fit, data = x)`.")
    }
    return(fitted(object) - fitted(object, k))
  }
  table <- residuals_table(object, data, parent.frame())
  cells <- table_matrix(table)
  kept <- find_fitted_rows(object, table$n)
  # Other data of the same length have no gaps in just those rows.
  if (length(kept) > 0L && anyNA(cells[-kept, ])) {
    table <- select_rows(table, kept)
    cells <- table_matrix(table)
  }
  table$cells <- cells
  as_given(object, cells - rebuild_rows(object, project(object, table, k)$x, table$design))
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
