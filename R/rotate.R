#' Varimax rotation
#'
#' Turns the first `k` components within their subspace, so that each loads
#' strongly on few variables and is easier to name.
#'
#' The loadings are multiplied by their standard deviations and rotated by
#' [stats::varimax()] with Kaiser's normalisation, as in `psych::principal()`.
#' That iteration can stall far from the maximum when the variables form blocks
#' of equal size; it is then restarted from a better angle.
#'
#' @param fit A fit from [pca()].
#' @param k Whole number or `NULL`: how many components to rotate. `NULL` is
#'   all of a truncated fit's; for a whole fit it is the choice of [choose_k()],
#'   which a message reports.
#' @return A fit with components `RC1`, `RC2`, ..., ordered by variance and
#'   signed as in [pca()]. [predict()][predict.princax_pca()], [reconstruct()],
#'   [variables()] and the plots work on it. Its scores `x` are uncorrelated and
#'   have standard deviations `sdev`, and they rebuild the same data as the `k`
#'   components did. The columns of `rotation` have length 1 but are no longer
#'   orthogonal, so scores come from `predict()` and not from a product with
#'   them. psych's loadings are `rotation %*% diag(sdev)` and its scores are
#'   `predict(fit, whiten = TRUE)`, up to signs. The field `varimax` holds the
#'   orthogonal k x k matrix `turn`, and the `rotation` and `sdev` from before.
#' @references Kaiser, H. F. (1958). The varimax criterion for analytic rotation
#'   in factor analysis. *Psychometrika* 23, 187-200, as implemented in
#'   [stats::varimax()].
#' @examples
#' rotated <- rotate_axes(pca(mtcars, scale = TRUE), k = 2)
#' rotated
#' predict(rotated, mtcars[1:3, ])
#' @export
rotate_axes <- function(fit, k = NULL) {
  check_fit(fit)
  fit <- unrotate(fit)
  k <- leading_components(fit, k)
  check_has_variance(fit, k, "rotate")
  fit <- keep_components(fit, k)

  scaled <- scale_columns(fit$rotation, fit$sdev / fit$total_sdev)
  turn <- varimax_turn(kaiser_normalise(scaled, fit))
  turned <- scaled %*% turn
  size <- sqrt(colSums(turned^2))
  ranking <- order(size, decreasing = TRUE)
  signs <- cpp_leading_signs(turned)
  axes <- scale_columns(turned, signs / size)[, ranking, drop = FALSE]
  turn <- scale_columns(turn, signs)[, ranking, drop = FALSE]
  dimnames(turn) <- list(colnames(fit$rotation), paste0("RC", seq_len(k)))
  colnames(axes) <- colnames(turn)

  fit$varimax <- list(turn = turn, rotation = fit$rotation, sdev = fit$sdev)
  fit[c("rotation", "loadings", "sdev")] <- list(axes, axes, size[ranking] * fit$total_sdev)
  if (!is.null(fit$x)) fit$x <- rotate_scores(fit, fit$x)
  fit
}

is_rotated <- function(fit) {
  !is.null(.subset2(fit, "varimax"))
}

# A fit of the first k components. It never passes for a prcomp, whose axes are
# all there and orthogonal.
keep_components <- function(fit, k) {
  if (!is.null(fit$x)) fit[c("x", "residual_norm")] <- row_positions(fit, NULL, k)
  axes <- first_columns(fit$rotation, k)
  fit[c("rotation", "loadings", "sdev")] <- list(axes, axes, fit$sdev[seq_len(k)])
  class(fit) <- setdiff(class(fit), "prcomp")
  fit
}

# Rows of length 1. A variable with no part in the subspace has no direction,
# and its rounding errors must not be blown up into one.
kaiser_normalise <- function(scaled, fit) {
  lengths <- sqrt(rowSums(scaled^2))
  takes_part <- is_varying(fit) & lengths > 1e-7 * standardised_sdev(fit) / fit$total_sdev
  scaled[takes_part, , drop = FALSE] / lengths[takes_part]
}

varimax_turn <- function(loadings) {
  k <- ncol(loadings)
  turn <- diag(k)
  if (k == 1L) {
    return(turn)
  }
  for (restart in seq_len(k * k)) {
    turn <- turn %*% stats::varimax(loadings %*% turn, normalize = FALSE)$rotmat
    escape <- best_plane_turn(loadings %*% turn)
    if (is.null(escape)) break
    turn <- turn %*% escape
  }
  turn
}

# The turn of two axes that raises the varimax criterion most, or NULL where
# none raises it by a hundredth. Within a plane the criterion is a constant plus
# (cosine * cos(4 angle) + sine * sin(4 angle)) / 4.
best_plane_turn <- function(loadings) {
  d <- nrow(loadings)
  products <- crossprod(loadings)
  fourths <- crossprod(loadings^2)
  cubes <- crossprod(loadings^3, loadings)
  gaps <- outer(diag(products), diag(products), "-")
  sine <- 4 * (cubes - t(cubes)) - 4 * gaps * products / d
  cosine <- outer(diag(fourths), diag(fourths), "+") - 6 * fourths - (gaps^2 - 4 * products^2) / d
  gain <- (sqrt(sine^2 + cosine^2) - cosine) / 4 * upper.tri(sine)
  criterion <- sum(diag(fourths) - diag(products)^2 / d)
  if (max(gain) <= 0.01 * criterion + 1e-12 * d) {
    return(NULL)
  }
  best <- which.max(gain)
  plane <- as.vector(arrayInd(best, dim(gain)))
  angle <- atan2(sine[best], cosine[best]) / 4
  turn <- diag(ncol(loadings))
  turn[plane, plane] <- c(cos(angle), sin(angle), -sin(angle), cos(angle))
  turn
}

# Whitens principal scores, turns them and gives them their new spread.
rotate_scores <- function(fit, scores) {
  turn_scores(scores, fit$varimax$turn, fit$varimax$sdev, fit$sdev)
}

turn_scores <- function(scores, turn, from_sdev, to_sdev) {
  turned <- cpp_product(scores, turn * t(outer(to_sdev, from_sdev, "/")))
  dimnames(turned) <- list(rownames(scores), colnames(turn))
  turned
}

# The fit on its principal axes again.
unrotate <- function(fit, scores = TRUE) {
  before <- fit$varimax
  if (is.null(before)) {
    return(fit)
  }
  scores <- if (scores) fit$x
  if (!is.null(scores)) scores <- turn_scores(scores, t(before$turn), fit$sdev, before$sdev)
  fit["x"] <- list(scores)
  fit[c("rotation", "loadings", "sdev")] <- before[c("rotation", "rotation", "sdev")]
  fit$varimax <- NULL
  fit
}

# project() for a rotated fit. The residual is that of the whole subspace.
project_rotated <- function(fit, table, k, residuals) {
  projected <- project(unrotate(fit, scores = FALSE), table, residuals = residuals)
  projected$x <- first_columns(rotate_scores(fit, projected$x), k)
  projected
}
