#' Missing values
#'
#' `pca(x, missing = "impute")` gives the PCA of the covariance that a table is
#' expected to have, given its observed cells. [predict()][predict.princax_pca()]
#' and [outliers()] take rows with gaps from any fit.
#'
#' @section Imputation:
#' A factor model is fitted to the observed cells, with the rows' `weights`:
#' variational Bayesian PCA in which each column has its own noise. It shrinks
#' each component by what noise could explain, so a `k` that is too large does
#' not overfit. A table of exactly low rank is recovered to rounding, given
#' enough cells to determine it. No random number is drawn from R.
#'
#' Each gap takes its conditional mean under the model, and its uncertainty is
#' added back to the covariance. Loadings and shares therefore estimate those of
#' the complete table. The scores are those of the completed rows: they equal
#' what `predict()` gives, and vary a little less than `sdev` says.
#'
#' The model has up to `k` components, or up to 10 (half the columns at most) if
#' that is more; with `variance`, up to 100. With neither, a message reports the
#' `k` of cross-validation: the fewest components, up to 100, that predict
#' held-out cells within a standard error of the best number. The order of the
#' rows does not matter.
#'
#' The fit's element `imputed` is a data frame with the `row`, `column` and
#' `value` of each filled cell; `column` counts the rows of `fit$rotation`. A
#' table without gaps gets its ordinary fit. A row or column with no observed
#' cell is an error, and a warning names columns that no row has together. A
#' sparse matrix with gaps is made dense. The model assumes that whether a cell
#' is missing does not depend on its own value: readings below a detection
#' limit, say, are filled too high.
#'
#' @section New rows with gaps:
#' The gaps take their conditional mean under the fit, and the row is then
#' projected like any other, whatever the `k` of `predict()`. The covariance is
#' \itemize{
#'   \item for a whole fit, that of its data, singular or not;
#'   \item for a truncated fit, its components plus each column's own leftover
#'     variance;
#'   \item for an imputed fit, that of its model.
#' }
#' A fit of fewer than 2.5 rows for each column is regularised, since chance
#' correlations would otherwise fill the gaps. So is a row that breaks a near
#' dependency among the fitted columns. A row with no observed cell gets zeros,
#' and a message. A fit with `missing = "mean"` fills in its means instead.
#'
#' Filled cells vary less than real ones, so `outliers()` reports the
#' \eqn{T^2}{T2} and \eqn{Q} of a complete row that is as unusual.
#'
#' @references Ilin, A. and Raiko, T. (2010). Practical approaches to principal
#'   component analysis in the presence of missing values. *Journal of Machine
#'   Learning Research* 11, 1957-2000.
#' @examples
#' air <- as.matrix(airquality[1:4])
#' fit <- pca(air, scale = TRUE, missing = "impute")
#' head(fit$imputed)
#'
#' # The completed table
#' air[cbind(fit$imputed$row, fit$imputed$column)] <- fit$imputed$value
#'
#' predict(fit, c(Ozone = NA, Solar.R = 200, Wind = 8, Temp = 85))
#' @name missing_values
NULL

# `table` has its weights attached already.
fit_imputed <- function(table, request) {
  if (anyNA(table$weights)) abort_missing(NULL, NULL)
  if (length(find_gaps(table, relative_weights(table$weights))$rows) == 0L) {
    fit <- fit_cells(table, replace(request, "missing", "fail"))
    return(score_unweighted_rows(fit, table))
  }
  cpp_require_room_to_impute(table$n, table$d)
  table$cells <- table_matrix(table)
  problem <- new_gap_problem(table$cells, table$weights, request)
  warn_never_together(problem, table$names)
  rank <- if (is.null(request$k)) 0L else request$k
  if (is.null(request$k) && is.null(request$variance)) {
    request$k <- cross_validate(problem)
    inform("Chose k = ", request$k, " by cross-validation. Give `k` to choose it yourself.")
    # Components too weak to be chosen still improve the filling.
    rank <- min(2L * request$k + 4L, 100L)
  }
  progress <- new_progress("pca")
  on.exit(progress())
  expected <- cpp_impute(problem, rank, progress)
  if (!expected$settled) {
    warn(
      "The imputed cells were still changing when the iteration stopped: the observed cells ",
      "hardly determine them. Try a smaller `k`."
    )
  }
  fit_expected(table, problem, expected, request)
}

# The PCA of the expected covariance. The solver reads a square root of it, in the problem's units.
fit_expected <- function(table, problem, expected, request) {
  column <- problem$gaps[, 2L]
  value <- problem$offset[column] + expected$values * problem$unit[column]
  imputed <- list2DF(list(row = problem$rows[problem$gaps[, 1L]], column = column, value = value))
  table$cells[cbind(imputed$row, column)] <- value

  statistics <- cpp_column_statistics(table$cells, relative_weights(table$weights))
  totals <- weight_totals(problem$weights, NULL)
  filled <- new_standard(statistics, totals, replace(request, "scale", FALSE), table$names)
  statistics$spread <- problem$unit * sqrt((statistics$spread / problem$unit)^2 + expected$added)
  method <- new_method(request)
  # Filled cells need not be allele counts, so the observed ones give the binomial scale.
  if (is.character(request$scale)) request$scale <- problem$scale
  standard <- new_standard(statistics, totals, request, table$names, table$recipe)
  stretch <- unname(problem$unit / if (is.numeric(standard$scale)) standard$scale else 1)
  shift <- (problem$offset - standard$center) / problem$unit
  standard[c("filled_sdev", "transposed")] <- list(filled$column_sdev, table$transposed)
  standard$gap_model <- list(
    axes = expected$axes * stretch, sdev = rep(1, ncol(expected$axes)), df = Inf,
    column_sdev = expected$column_sdev * stretch, center = unname(expected$means + shift) * stretch
  )

  root <- new_table(expected$root, dim(expected$root), list(NULL, table$names))
  units <- list(scale = 1 / stretch, column_sdev = standard$column_sdev / problem$unit)
  limit <- component_limit(totals$n, table$d, request)
  solved <- solve_components(root, units, NULL, totals$divisor, limit, request, scores = FALSE)
  k <- length(solved$sdev)
  scores <- if (!isFALSE(request$scores)) cpp_project(table, standard, solved$rotation, TRUE)
  if (k == table$d && !is.null(scores)) scores$residual_norm[] <- 0
  rows <- new_rows(totals$n, table$weights, table$aside, imputed = imputed)
  fit <- new_fit(method, standard, rows, new_basis(solved, k == limit), scores)
  score_unweighted_rows(fit, table)
}

# Rows of weight zero are left out of the model, so those with gaps are scored as new rows.
score_unweighted_rows <- function(fit, table) {
  if (is.null(fit$x) || is.null(table$weights)) {
    return(fit)
  }
  rows <- which(relative_weights(table$weights) == 0)
  cells <- table_matrix(table, rows)
  usable <- rowSums(is.na(cells)) > 0 & rowSums(is.infinite(cells)) == 0
  scores <- project_partial_rows(fit, table, rows[usable], fit[c("x", "residual_norm")])
  derive_fit(fit, scores = scores)
}
