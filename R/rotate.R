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
#' @param method String: `"varimax"`.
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
rotate_axes <- function(fit, k = NULL, method = "varimax") {
  fit <- principal(open_fit(fit))
  k <- leading_components(fit, k)
  check_has_variance(fit, k, "rotate")
  fit <- keep_components(fit, k)
  loadings <- scale_columns(fit$rotation, fit$sdev / fit$total_sdev)
  turn <- varimax_turn(kaiser_normalise(loadings, fit))
  turned_fit(fit, ordered_turn(turn, loadings), method)
}

# The turn whose components come largest first, with the signs of pca().
ordered_turn <- function(turn, loadings) {
  pattern <- loadings %*% t(solve(turn))
  ranking <- order(colSums(pattern * (loadings %*% turn)), decreasing = TRUE)
  turn <- scale_columns(turn, cpp_leading_signs(pattern))[, ranking, drop = FALSE]
  dimnames(turn) <- list(colnames(loadings), paste0("RC", seq_len(ncol(turn))))
  turn
}

# `fit` holds just the principal components to turn.
turned_fit <- function(fit, turn, method) {
  basis <- fit_basis(fit)
  basis$principal <- basis[c("rotation", "sdev")]
  loadings <- scale_columns(fit$rotation, fit$sdev / fit$total_sdev)
  pattern <- loadings %*% t(solve(turn))
  size <- unname(sqrt(colSums(pattern * (loadings %*% turn))))
  basis[c("turn", "phi", "sdev", "rotation", "loadings")] <- list(
    turn, crossprod(turn), size * fit$total_sdev, scale_columns(pattern, 1 / size),
    pattern * fit$total_sdev
  )
  if (method == "varimax") basis$varimax <- c(list(turn = turn), basis$principal)
  x <- if (!is.null(fit$x)) turn_scores(fit$x, turn, fit$sdev, basis$sdev)
  derive_fit(
    fit, rotated_method(fit$method, method),
    basis = basis, scores = list(x = x, residual_norm = fit$residual_norm)
  )
}

# Rows of length 1. A variable with no part in the subspace has no direction,
# and its rounding errors must not be blown up into one.
kaiser_normalise <- function(scaled, fit) {
  lengths <- sqrt(rowSums(scaled^2))
  own_sdev <- standardised_sdev(fit_standard(fit)) / fit$total_sdev
  takes_part <- is_varying(fit) & lengths > 1e-7 * own_sdev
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
