# The basis is the components that a fit shows. Beside the fields that ?pca documents:
#   whole      whether they are all the principal components that the data hold
#   turn       NULL, or the k x k matrix from whitened principal scores to whitened rotated ones
#   principal  with a turn, the `sdev` and `rotation` of the k principal components
#   uncut      where k components were cut from more: all their `sdev` and, if square, `rotation`
new_basis <- function(solved, whole) {
  list(
    sdev = solved$sdev, rotation = solved$rotation, loadings = solved$rotation,
    total_sdev = solved$total_sdev, solver = solved$solver, varimax = NULL, phi = NULL,
    whole = whole, turn = NULL, principal = NULL, uncut = solved$uncut
  )
}

is_whole <- function(fit) {
  fit$basis$whole
}

# The fit on its principal axes, where analyses start that a rotation cannot change. Rotated
# components span the principal subspace only all together, so a smaller `k` is refused.
principal <- function(fit, k = NULL, scores = TRUE) {
  basis <- .subset2(fit, "basis")
  if (is.null(basis$turn)) {
    return(fit)
  }
  if (check_components(fit, k) < length(fit$sdev)) {
    abort("Rotated components count only together. Leave out `k`, or use the unrotated fit.")
  }
  axes <- new_basis(c(basis$principal, fit[c("total_sdev", "solver")], basis["uncut"]), FALSE)
  x <- if (scores && !is.null(fit$x)) {
    turn_scores(fit$x, solve(basis$turn), fit$sdev, axes$sdev)
  }
  derive_fit(
    fit,
    method = rotated_method(fit$method, NULL), basis = axes,
    scores = if (!is.null(x)) list(x = x, residual_norm = fit$residual_norm)
  )
}

# How many principal components make up the first k that the fit shows.
principal_count <- function(fit, k) {
  if (is.null(.subset2(fit, "basis")$turn)) k else length(fit$sdev)
}

# Their axes.
principal_axes <- function(fit, k) {
  basis <- .subset2(fit, "basis")
  if (is.null(basis$turn)) first_columns(fit$rotation, k) else basis$principal$rotation
}

# The first k scores that the fit shows, from principal ones.
shown_scores <- function(fit, scores, k = ncol(scores)) {
  basis <- .subset2(fit, "basis")
  if (!is.null(basis$turn)) {
    scores <- turn_scores(scores, basis$turn, basis$principal$sdev, fit$sdev)
  }
  first_columns(scores, k)
}

# Whitens scores, turns them and gives them their new spread.
turn_scores <- function(scores, turn, from_sdev, to_sdev) {
  turned <- cpp_product(scores, turn * t(outer(to_sdev, from_sdev, "/")))
  dimnames(turned) <- list(rownames(scores), colnames(turn))
  turned
}

# The covariance of each column with the first k whitened scores (the structure matrix), from the
# columns' slopes on the scores (the pattern).
score_covariances <- function(fit, slopes, k) {
  pattern <- scale_columns(slopes, fit$sdev[seq_len(ncol(slopes))])
  first_columns(if (is.null(fit$phi)) pattern else pattern %*% fit$phi, k)
}

# Whitened scores times their inverse correlations. A column's covariances with these are its
# regression slopes on the scores.
dual_scores <- function(fit, whitened) {
  if (is.null(fit$phi)) whitened else whitened %*% solve(fit$phi)
}

# All the principal components that were computed: their `sdev`, the `total_sdev` and, if there is
# one for each column, their `rotation`.
unrotated_spectrum <- function(fit) {
  axes <- fit$basis$uncut
  if (is.null(axes)) axes <- principal(fit, scores = FALSE)
  is_square <- length(axes$sdev) == nrow(fit$rotation)
  list(sdev = axes$sdev, rotation = if (is_square) axes$rotation, total_sdev = fit$total_sdev)
}

# The fit of the first k principal components.
keep_components <- function(fit, k) {
  cut <- list(
    sdev = fit$sdev[seq_len(k)], rotation = first_columns(fit$rotation, k),
    uncut = unrotated_spectrum(fit)[c("sdev", "rotation")]
  )
  derive_fit(
    fit,
    basis = new_basis(c(cut, fit[c("total_sdev", "solver")]), FALSE),
    scores = if (!is.null(fit$x)) row_positions(fit, NULL, k)
  )
}

# A component below 1e-13 of the first cannot be told from zero. A whole fit of up to ten columns
# is accurate in any units (see ?pca), so there the bar follows the columns that a component uses.
is_null_component <- function(fit) {
  reference <- fit$sdev[1L]
  if (is_whole(fit) && nrow(fit$rotation) <= 10L) {
    reference <- pmin.int(reference, standardised_sdev(fit) %*% abs(fit$rotation))
  }
  fit$sdev <= 1e-13 * reference
}

check_has_variance <- function(fit, k, action) {
  first_null <- match(TRUE, is_null_component(fit)[seq_len(k)])
  if (!is.na(first_null)) {
    abort(
      "Cannot ", action, " ", colnames(fit$rotation)[first_null], ", which has no variance. ",
      "Keep at most `k = ", first_null - 1L, "` components."
    )
  }
}
