#' Scores of new rows
#'
#' Centres and scales new rows with the values of the fit, and projects them
#' onto its axes. A row with gaps is placed by its observed cells; see
#' [missing_values].
#'
#' @section When new rows shrink:
#' With far more columns than rows, as in genotypes, the axes lean towards the
#' noise of the fitted rows. New rows lack that noise, so their scores fall short
#' of those of fitted rows from the same population, often by a quarter or more.
#' Use `unshrink = TRUE` whenever new and fitted rows of such data share a plot or
#' a model, and never for rows that took part in the fit. With many more rows than
#' columns it changes next to nothing.
#'
#' Each score is multiplied by a factor that the eigenvalues give. A truncated fit
#' takes the columns' noise to be independent, so thin out variants in linkage
#' first, or fit all components and give `k` here.
#'
#' @param object A fit from [pca()].
#' @param newdata A matrix, data frame or sparse `Matrix`, a numeric vector for
#'   one row, or `NULL` for the fitted rows. Columns match by name, and by
#'   position only when one side has no names. Other columns are ignored. Any
#'   other input of [pca()] will do too; a sparklyr table gives a lazy Spark table
#'   of scores.
#' @param k Whole number or `NULL`: how many components to return. `NULL` is
#'   all that the fit holds.
#' @param whiten Logical: divide each score by its component's standard
#'   deviation. That is an error for a component without variance.
#' @param condition For a fit with a `condition`, that of the new rows, in any
#'   form that [pca()] takes. `NULL` looks for columns of `newdata` with the
#'   conditions' names. See [pca_conditions].
#' @param unshrink Logical: undo the shrinkage of new rows' scores towards zero.
#' @param ... Must be empty.
#' @return A numeric matrix with one row of scores for each row of `newdata`.
#' @references The factor of `unshrink` is the "d.gsp" estimator of Dey and Lee's
#'   package hdpca.
#' @examples
#' fit <- pca(USArrests[1:45, ], scale = TRUE)
#' predict(fit, USArrests[46:50, ], k = 2)
#' predict(fit, c(Murder = 5, Assault = 120, UrbanPop = 70, Rape = 15), whiten = TRUE)
#' @importFrom stats predict
#' @export
predict.princax_pca <- function(object, newdata = NULL, k = NULL, whiten = FALSE,
                                condition = NULL, unshrink = FALSE, ...) {
  check_no_dots(...)
  fit <- open_fit(object)
  k <- check_components(fit, k)
  if (!missing(whiten)) check_flag(whiten, "whiten")
  if (!missing(unshrink)) check_flag(unshrink, "unshrink")
  if (whiten) check_has_variance(fit, k, "whiten")
  how <- list(
    k = k, whiten = whiten, condition = condition, unshrink = unshrink, env = parent.frame()
  )
  # Making a source would add a tenth to the time of one row.
  if (is.matrix(newdata) && is.numeric(newdata)) {
    return(predict_rows(fit, newdata, how))
  }
  as_source(newdata)$predict(fit, how)
}

# predict() for rows in memory. NULL stands for the fitted rows.
predict_rows <- function(fit, rows, how) {
  # `$` on a classed list looks for a method each time, which one row would feel.
  fit <- unclass(fit)
  k <- how$k
  scores <- if (is.null(rows)) {
    if (!is.null(how$condition) || how$unshrink) {
      abort("`condition` and `unshrink` belong to new rows. Give `newdata` too.")
    }
    first_columns(fit_scores(fit), k)
  } else {
    table <- newdata_table(fit, rows, how$env, condition = how$condition)
    project(fit, table, k, unshrink = how$unshrink)$x
  }
  if (how$whiten) scores / repeat_each(fit$sdev[seq_len(k)], nrow(scores)) else scores
}

# The scores `x` of a table that has the fit's columns and, on request, each
# row's `residual_norm` after k components.
project <- function(fit, table, k = length(fit$sdev), residuals = FALSE, unshrink = FALSE) {
  rotation <- principal_axes(fit, k)
  projected <- cpp_project(table, fit_standard(fit), rotation, residuals)
  if (!projected$finite) {
    rows <- find_gaps(table, argument = "newdata")$rows
    projected <- project_partial_rows(principal(fit, scores = FALSE), table, rows, projected)
  }
  if (unshrink) {
    factors <- unshrinking_factors(principal(fit, scores = FALSE), ncol(rotation))
    projected$x <- scale_columns(projected$x, factors)
  }
  projected$x <- shown_scores(fit, projected$x, k)
  projected
}
