#' Rotate components
#'
#' Turns the first `k` components within their subspace, so that each loads
#' strongly on few variables and is easier to name. The results are those of
#' `psych::principal()`, up to signs.
#'
#' The axes are multiplied by their standard deviations and rotated by
#' [stats::varimax()] with Kaiser's normalisation, by [stats::promax()] with
#' power 4, or by `GPArotation::oblimin()` without normalisation. Those
#' iterations can stall when the variables form blocks of equal size; they are
#' then restarted from a better angle. Oblimin is finished by [stats::optim()],
#' so it also converges where the components differ widely in size.
#'
#' @param fit A fit from [pca()]. For a published correlation matrix, fit
#'   `pca_moments(covariance = r, n = )`.
#' @param k Whole number or `NULL`: how many components to rotate. `NULL` is
#'   all of a truncated fit's; for a whole fit it is the choice of [choose_k()],
#'   which a message reports.
#' @param method String: `"varimax"` keeps the components uncorrelated;
#'   `"promax"` and `"oblimin"` let them correlate.
#' @return A fit with components `RC1`, `RC2`, ..., ordered by their squared
#'   loadings and signed as in [pca()].
#'   It [prints][print.princax_pca()] as a table of
#'   loadings, and every function of a fit works on it.
#'   \describe{
#'     \item{`loadings`}{The pattern matrix, as psych and SPSS give it:
#'       `rotation` times `sdev`.}
#'     \item{`phi`}{The components' correlations. `loadings %*% phi` is the
#'       structure matrix.}
#'     \item{`sdev`}{The roots of psych's "SS loadings". Their squares add up to
#'       the variance of the `k` principal components.}
#'     \item{`x`}{Scores with those standard deviations. psych's scores are
#'       `predict(fit, whiten = TRUE)`.}
#'     \item{`rotation`}{What turns scores back into data. Its columns are not
#'       orthogonal, so scores come from `predict()` and not from a product with
#'       it. After varimax they have length 1.}
#'     \item{`varimax`}{After varimax: the orthogonal k x k matrix `turn`, and
#'       the `rotation` and `sdev` from before.}
#'   }
#' @references Kaiser, H. F. (1958). The varimax criterion for analytic rotation
#'   in factor analysis. *Psychometrika* 23, 187-200, as implemented in
#'   [stats::varimax()].
#' @seealso [adequacy()], [choose_k()]
#' @examples
#' rotated <- rotate_axes(pca(mtcars, scale = TRUE), k = 2)
#' rotated
#' predict(rotated, mtcars[1:3, ])
#'
#' published <- pca(pca_moments(covariance = Harman23.cor))
#' rotate_axes(published, k = 2, method = "promax")
#' @export
rotate_axes <- function(fit, k = NULL, method = "varimax") {
  fit <- principal(open_fit(fit))
  check_choice(method, names(rotation_methods), "method")
  k <- leading_components(fit, k)
  check_has_variance(fit, k, "rotate")
  fit <- keep_components(fit, k)
  loadings <- scale_columns(fit$rotation, fit$sdev / fit$total_sdev)
  turn <- if (k == 1L) diag(1) else rotation_methods[[method]](rotatable(loadings, fit))
  turned_fit(fit, ordered_turn(turn, loadings), method)
}

# The loadings in units of the typical column, which suit the iterations' tolerances. A variable
# with no part in the subspace has no direction, and Kaiser's normalisation would make one of its
# rounding errors, so it is left out.
rotatable <- function(loadings, fit) {
  own_sdev <- standardised_sdev(fit) / fit$total_sdev
  varying <- is_varying(fit)
  takes_part <- varying & sqrt(rowSums(loadings^2)) > 1e-7 * own_sdev
  loadings[takes_part, , drop = FALSE] * sqrt(sum(varying))
}

# The turn whose components come largest first, with the signs of pca().
ordered_turn <- function(turn, loadings) {
  pattern <- loadings %*% t(solve(turn))
  ranking <- order(colSums(pattern^2), decreasing = TRUE)
  turn <- scale_columns(turn, cpp_leading_signs(pattern))[, ranking, drop = FALSE]
  dimnames(turn) <- list(colnames(loadings), paste0("RC", seq_len(ncol(turn))))
  turn
}

# `fit` holds just the principal components to turn. A rotated component's variance is the sum of
# its pattern times its structure, which also shares out what correlated components have in common.
turned_fit <- function(fit, turn, method) {
  basis <- fit_basis(fit)
  basis$principal <- basis[c("rotation", "sdev")]
  loadings <- scale_columns(fit$rotation, fit$sdev / fit$total_sdev)
  pattern <- loadings %*% t(solve(turn))
  shares <- unname(colSums(pattern * (loadings %*% turn)))
  if (any(shares <= 0)) {
    abort("The components overlap so much that one has no variance of its own. Use varimax.")
  }
  size <- sqrt(shares)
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
