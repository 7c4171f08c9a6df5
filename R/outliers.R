#' Find unusual rows
#'
#' A row can be unusual in two ways. Hotelling's \eqn{T^2}{T2}, the sum of its squared whitened
#' scores, tells how far it lies from the centre within the first `k` components. Its residual
#' \eqn{Q}, the squared distance from their subspace in centred and scaled units, tells how badly
#' they describe it. Outliers that come in groups can hide each other; see [robust_pca].
#'
#' @section Limits:
#' The fit leans towards its own rows, so they have other limits than new rows. A row of weight zero
#' counts as new. All limits are for rows that are roughly normal.
#'
#' With n rows, the \eqn{T^2}{T2} limit is the upper `alpha` quantile of
#' `(n - 1)^2 / n * Beta(k / 2, (n - k - 1) / 2)` for fitted rows and of
#' `k * (n^2 - 1) / (n * (n - k)) * F(k, n - k)` for new ones. With weights, n is
#' `sum(w)^2 / sum(w^2)` and a heavier row has a lower limit.
#'
#' The \eqn{Q} limit comes from the fitted rows' own residuals, each divided by 1 minus the row's
#' leverage; gross outliers among them are left out. For new rows it is raised by the error in the
#' estimated centre, scales and axes. A fit without scores uses the variances of the remaining
#' components instead, so it must be whole or be given `data`. Where the components leave no
#' residual, the limit is the size of rounding errors.
#'
#' Gaps take their conditional mean, which makes a row look more usual than it is. Its statistics
#' are therefore raised to those of a complete row with the same tail probability.
#'
#' @param fit A fit from [pca()] or [rotate_axes()]. A rotation changes neither statistic.
#' @param newdata New rows, as in [predict()][predict.princax_pca()], or `NULL` for the fitted rows.
#' @param k Whole number or `NULL`: how many components describe a usual row. `NULL` is all of a
#'   truncated fit's; for a whole fit it is the choice of [choose_k()], which a message reports.
#' @param alpha Number in (0, 1): the share of usual rows that may raise an alarm.
#' @param contributions Logical: also give each variable's part in the two statistics.
#' @param data The matrix or data frame that was fitted, or `NULL`. A fit without scores needs it,
#'   and so do the `contributions` of a truncated fit's own rows.
#' @return A data frame with a row for each row tested, and the `k` and `alpha` used as attributes.
#'   \describe{
#'     \item{`t2`, `q`}{The statistics.}
#'     \item{`t2_limit`, `q_limit`}{What each exceeds with probability `alpha`.}
#'     \item{`outlier`}{Whether the row fails the two tests taken together at `alpha`. Each is then
#'       run at `1 - sqrt(1 - alpha)`, so a row just past one limit is not yet an outlier.}
#'     \item{`t2_contribution`, `q_contribution`}{On request, matrices with a column for each
#'       variable, whose rows add up to `t2` and `q`. A part of `t2` can be negative.}
#'   }
#' @references The limits for \eqn{T^2}{T2} are those of Tracy, Young and Mason (1992), as given
#'   under "Computing T2 Control Limits" in the SAS/QC manual of the MVPMONITOR procedure.
#'
#'   The error of the axes follows the model in Donoho, D. L., Gavish, M. and Johnstone, I. M.
#'   (2018). Optimal shrinkage of eigenvalues in the spiked covariance model. *Annals of Statistics*
#'   46, 1742-1778.
#' @examples
#' fit <- pca(USArrests, k = 2, scale = TRUE)
#' subset(outliers(fit), outlier)
#'
#' odd <- c(Murder = 16, Assault = 60, UrbanPop = 65, Rape = 20)
#' outliers(fit, odd, contributions = TRUE)
#' @export
outliers <- function(fit, newdata = NULL, k = NULL, alpha = 0.05, contributions = FALSE,
                     data = NULL) {
  fit <- open_fit(fit)
  check_flag(contributions, "contributions")
  tests <- outlier_tests(fit, newdata, k, alpha, data, parent.frame())
  if (contributions) {
    parts <- attr(tests, "explain")(seq_len(nrow(tests)))
    for (name in names(parts)) tests[[name]] <- parts[[name]]
  }
  attr(tests, "explain") <- NULL
  for (name in intersect(c("q", "q_limit", "q_contribution"), names(tests))) {
    tests[[name]] <- (sqrt(tests[[name]]) * fit$total_sdev)^2
  }
  tests
}

# outliers() with Q as a share of the total variance, which cannot overflow. The attribute
# `explain` is a function from the positions of some rows to their contributions.
outlier_tests <- function(fit, newdata, k, alpha, data, env) {
  check_share(alpha, "alpha")
  fit <- principal(fit, k)
  k <- leading_components(fit, k)
  check_has_variance(fit, k, "measure distances along")
  own_table <- if (!is.null(data)) fitted_table(fit, data, env)
  own <- if (!is.null(data) || !is.null(fit$x)) row_distances(fit, own_table, k, FALSE)
  is_new <- !is.null(newdata)
  if (!is_new && is.null(own)) {
    abort("The fit holds no scores. Give its rows as `data`, or new rows as `newdata`.")
  }
  table <- if (is_new) newdata_table(fit, newdata, env) else own_table
  rows <- if (is_new) row_distances(fit, table, k) else own
  model <- outlier_model(fit, own, k)
  weights <- if (is_new) 0 else model$weights
  for_rows <- function(limit) rep_len(limit(model, alpha, weights), length(rows$t2))
  result <- list(
    t2 = rows$t2, t2_limit = for_rows(t2_limit), q = rows$q, q_limit = for_rows(q_limit),
    outlier = fails_tests(rows, model, alpha, weights)
  )

  labels <- if (is_new) row_ids(rows$x) else row_ids(rows$x, row_numbers(fit))
  if (is.character(labels)) labels <- make.unique(replace(labels, is.na(labels), "NA"))
  attr(result, "explain") <- function(at) variable_parts(fit, table, rows, at)
  structure(result, class = "data.frame", row.names = labels, k = k, alpha = alpha)
}

# Row positions with `t2` and `q`, which the `factors` make comparable between rows with and without
# gaps. The table of the fitted rows has its gaps filled already, and the fit knows where they were.
row_distances <- function(fit, table, k, is_new = !is.null(table)) {
  rows <- row_positions(fit, table, k)
  t2 <- unname(rowSums(scale_columns(rows$x, 1 / fit$sdev[seq_len(k)])^2))
  q <- (rows$residual_norm / fit$total_sdev)^2
  factors <- gap_factors(fit, if (is_new) table, k, t2, q)
  list(x = rows$x, t2 = t2 * factors$t2, q = q * factors$q, factors = factors)
}

# The two tests together at level `alpha` (Sidak). Without a residual, T2 alone spends it.
fails_tests <- function(rows, model, alpha, weights = model$weights) {
  each <- if (is.null(model$residual)) alpha else -expm1(log1p(-alpha) / 2)
  rows$t2 > t2_limit(model, each, weights) | rows$q > q_limit(model, each, weights)
}

# Each variable's term in z'V diag(1 / sdev^2) V'z and in the squared residual.
variable_parts <- function(fit, table, rows, at) {
  if (is.null(table)) check_holds_its_rows(fit, "Finding the contributions")
  expand <- function(scores, axes) cpp_product(scores, axes, transpose_b = TRUE)
  cells <- if (is.null(table)) {
    expand(fit$x[at, , drop = FALSE], fit$rotation)
  } else {
    completed_rows(fit, table, at)
  }
  scores <- rows$x[at, , drop = FALSE]
  axes <- first_columns(fit$rotation, ncol(scores))
  inverse <- 1 / fit$sdev[seq_len(ncol(axes))]
  gradient <- expand(scale_columns(scores, inverse), scale_columns(axes, inverse))
  parts <- list(
    t2_contribution = rows$factors$t2[at] * cells * gradient,
    q_contribution = rows$factors$q[at] * ((cells - expand(scores, axes)) / fit$total_sdev)^2
  )
  labels <- list(rownames(scores), variable_names(fit))
  lapply(parts, `attributes<-`, list(dim = dim(cells), dimnames = labels))
}
