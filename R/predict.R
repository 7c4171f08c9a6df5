#' Scores of new rows
#'
#' Centres and scales new rows with the values of the fit, and projects them
#' onto its axes. A row with gaps is placed by its observed cells; see
#' [missing_values].
#'
#' @param object A fit from [pca()].
#' @param newdata A matrix, data frame or sparse `Matrix`, a numeric vector for
#'   one row, or `NULL` for the fitted rows. Columns match by name, and by
#'   position only when one side has no names. Other columns are ignored. A
#'   sparklyr table gives a lazy Spark table of scores: see [pca_sources].
#' @param k Whole number or `NULL`: how many components to return. `NULL` is
#'   all that the fit holds.
#' @param whiten Logical: divide each score by its component's standard
#'   deviation. That is an error for a component without variance.
#' @param condition For a fit with a `condition`, that of the new rows, in any
#'   form that [pca()] takes. `NULL` looks for columns of `newdata` with the
#'   conditions' names. See [pca_conditions].
#' @param ... Must be empty.
#' @return A numeric matrix with one row of scores for each row of `newdata`.
#' @examples
#' fit <- pca(USArrests[1:45, ], scale = TRUE)
#' predict(fit, USArrests[46:50, ], k = 2)
#' predict(fit, c(Murder = 5, Assault = 120, UrbanPop = 70, Rape = 15), whiten = TRUE)
#' @importFrom stats predict
#' @export
predict.princax_pca <- function(object, newdata = NULL, k = NULL, whiten = FALSE,
                                condition = NULL, ...) {
  check_no_dots(...)
  object <- open_fit(object)
  k <- check_components(object, k)
  check_flag(whiten, "whiten")
  if (whiten) check_has_variance(object, k, "whiten")
  how <- list(k = k, whiten = whiten, env = parent.frame(), condition = condition)
  as_source(newdata)$predict(object, how)
}

# predict() for rows in memory. NULL stands for the fitted rows.
predict_rows <- function(fit, rows, how) {
  k <- how$k
  scores <- if (is.null(rows)) {
    if (!is.null(how$condition)) abort("`condition` belongs to new rows. Give `newdata` too.")
    first_columns(fit_scores(fit), k)
  } else {
    project(fit, newdata_table(fit, rows, how$env, condition = how$condition), k)$x
  }
  if (how$whiten) scores / repeat_each(fit$sdev[seq_len(k)], nrow(scores)) else scores
}

# The scores `x` of a table that has the fit's columns and, on request, each
# row's `residual_norm` after k components.
project <- function(fit, table, k = length(fit$sdev), residuals = FALSE) {
  axes <- principal(fit, scores = FALSE)
  leading <- first_columns(axes$rotation, principal_count(fit, k))
  projected <- cpp_project(table, fit_standard(fit), leading, residuals)
  if (!projected$finite) {
    gaps <- find_gaps(table, argument = "newdata")
    projected <- project_partial_rows(axes, table, gaps$rows, projected)
  }
  projected$x <- shown_scores(fit, projected$x, k)
  projected
}
