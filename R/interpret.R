#' How variables and rows relate to the components
#'
#' `variables()` tells which columns make up each component and how well it
#' represents them. `observations()` does the same for rows. The measures are
#' those of `FactoMineR::PCA()`, whose scores on scaled data are these times
#' `sqrt(n / (n - 1))`.
#'
#' @param fit A fit from [pca()] or [rotate_axes()].
#' @param newdata Supplementary data, which are described by the components but
#'   took no part in them, or `NULL`. For `variables()`, a numeric vector, dense or
#'   sparse matrix, or data frame of further columns for the fitted rows, in their
#'   order and without gaps. For `observations()`, further rows, as in
#'   [predict()][predict.princax_pca()].
#' @param k Whole number or `NULL`: how many components to describe. `NULL` is
#'   all that the fit holds.
#' @return A long data frame, ordered by the whole number `component`.
#'
#'   From `variables()`:
#'   \describe{
#'     \item{`variable`}{The column's name.}
#'     \item{`loading`}{Its entry in `fit$rotation`. That is the slope of the
#'       centred and scaled column on the scores, which is what a supplementary
#'       column gets.}
#'     \item{`correlation`}{Its correlation with the scores, under the fit's
#'       weights. Where the fit is not centred on the means, it is the cosine
#'       about the fit's centre. A constant column has 0.}
#'     \item{`cos2`}{The square of that: the share of the column's variance
#'       that the component holds.}
#'     \item{`contribution`}{The percentage of the component that is due to the
#'       column; `NA` for a supplementary one.}
#'   }
#'   From `observations()`:
#'   \describe{
#'     \item{`row`}{The row's name or, without names, its position in the data.}
#'     \item{`score`}{Its score.}
#'     \item{`cos2`}{The share of its squared distance from the centre that the
#'       component holds. Rotated components split their joint share in
#'       proportion to the squared scores. A row at the centre has 0.}
#'     \item{`contribution`}{The percentage of the component's variance that is
#'       due to the row; `NA` for a supplementary one.}
#'   }
#' @references The definitions follow the source of `FactoMineR::PCA()` by
#'   Husson, Josse, Le and Mazet.
#' @examples
#' fit <- pca(mtcars[1:28, -1], k = 2, scale = TRUE)
#' head(variables(fit))
#' variables(fit, mtcars[1:28, "mpg", drop = FALSE])
#'
#' head(observations(fit))
#' observations(fit, mtcars[29:32, ])
#' @export
variables <- function(fit, newdata = NULL, k = NULL) {
  fit <- open_fit(fit)
  k <- check_components(fit, k)
  is_active <- is.null(newdata)
  columns <- if (is_active) active_columns(fit, k) else supplementary_columns(fit, newdata, k)
  slopes <- first_columns(columns$rotation, k)
  d <- nrow(slopes)
  correlation <- as.vector(score_covariances(fit, columns$rotation, k)) / unname(columns$sdev)
  correlation[rep(!columns$varying, k)] <- 0
  correlation <- pmax(pmin(correlation, 1), -1)
  contribution <- if (is_active) scale_columns(slopes^2, 100 / colSums(slopes^2)) else NA_real_
  list2DF(list(
    variable = rep(variable_names(columns), k), component = repeat_each(seq_len(k), d),
    loading = as.vector(slopes), correlation = correlation, cos2 = correlation^2,
    contribution = rep_len(contribution, d * k)
  ))
}

active_columns <- function(fit, k) {
  list(
    rotation = first_columns(fit$rotation, principal_count(fit, k)),
    sdev = standardised_sdev(fit), varying = is_varying(fit)
  )
}

# Further columns, centred and scaled in the fit's manner and regressed on its
# scores.
supplementary_columns <- function(fit, newdata, k) {
  if (is.null(fit$x)) {
    abort("Supplementary variables need the fit's scores. Fit with `scores = TRUE`.")
  }
  rows <- align_rows(fit, newdata, "newdata")
  if (is.atomic(newdata) && is.null(dim(newdata))) newdata <- list2DF(list(newdata = newdata))
  table <- select_rows(measurement_table(newdata, "newdata"), rows)

  weights <- row_weights(fit)
  advice <- "Fill them in, or fit without those rows."
  statistics <- complete_statistics(table, weights, "newdata", advice)
  totals <- weight_totals(weights, table$n)
  request <- list(center = is.numeric(fit$center), scale = is_self_scaled(fit))
  standard <- new_standard(statistics, totals, request, table$names)
  table <- with_fitted_conditions(table, fit)
  standard <- remove_conditions(standard, table, weights, totals$divisor)

  k <- principal_count(fit, k)
  inverse <- inverse_sdev(fit, k)
  whitened <- scale_columns(first_columns(fit$x, k), inverse / totals$divisor)
  whitened <- dual_scores(fit, whitened)
  if (!is.null(weights)) {
    whitened <- whitened * sqrt(weights)
    whitened[weights == 0, ] <- 0
  }
  slopes <- scale_columns(cpp_inner_products(table, standard, weights, whitened), inverse)
  rownames(slopes) <- table$names
  list(rotation = slopes, sdev = standardised_sdev(standard), varying = is_varying(standard))
}

# Zero for a component without variance, whose scores are rounding errors.
inverse_sdev <- function(fit, k) {
  ifelse(is_null_component(fit), 0, 1 / fit$sdev)[seq_len(k)]
}

#' @rdname variables
#' @export
observations <- function(fit, newdata = NULL, k = NULL) {
  fit <- open_fit(fit)
  k <- check_components(fit, k)
  table <- if (!is.null(newdata)) newdata_table(fit, newdata, parent.frame())
  rows <- row_positions(principal(fit), table, principal_count(fit, k))
  unit <- fit$total_sdev
  within <- rowSums((rows$x / unit)^2)
  scores <- shown_scores(fit, rows$x)
  # Rotated axes are not at right angles, so their squared scores need not add up to `within`.
  reference <- (1 + (rows$residual_norm / unit)^2 / within) * rowSums((scores / unit)^2)
  reference[within == 0] <- 1
  scores <- first_columns(scores, k)
  n <- nrow(scores)
  score <- as.vector(scores)
  list2DF(list(
    row = rep(row_ids(scores, if (is.null(table)) row_numbers(fit) else seq_len(n)), k),
    component = repeat_each(seq_len(k), n), score = score,
    cos2 = (score / unit)^2 / unname(reference),
    contribution = if (is.null(table)) row_contributions(fit, score, k) else rep(NA_real_, n * k)
  ))
}

row_contributions <- function(fit, score, k) {
  n <- nrow(fit$x)
  weights <- row_weights(fit)
  divisor <- weight_totals(weights, n)$divisor
  contribution <- (score * repeat_each(inverse_sdev(fit, k) * sqrt(100 / divisor), n))^2
  if (is.null(weights)) contribution else replace(contribution * weights, weights == 0, 0)
}
