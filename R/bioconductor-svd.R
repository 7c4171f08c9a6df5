# What BiocSingular's runSVD() returns: k singular values `d`, and nu and nv vectors `u` and `v`.
truncated_svd <- function(x, k, nu, nv, center, scale) {
  count <- max(k, nu, nv, 1L)
  if (count > min(dim(x))) {
    warn("The matrix has only ", min(dim(x)), " singular values, fewer than were asked for.")
    count <- min(dim(x))
  }
  # A given centre lets the fit hold an nth component, which has no variance.
  if (isTRUE(center) && count == nrow(x)) center <- DelayedArray::colMeans(x)
  form <- standardise_form(scaled_form(x), center, scale)
  if (is.null(form)) form <- standardise_form(plain_form(x), center, scale)
  wanted <- if (form$flipped) c(v = nv, u = nu) else c(u = nu, v = nv)
  fit <- pca(
    form$cells, count,
    center = form$center, scale = form$scale, weights = form$weights,
    scores = wanted[[1L]] > 0, transpose = form$transpose
  )
  values <- fit$sdev * sqrt(weight_totals(form$weights, fit$n)$divisor)
  vectors <- list(left_vectors(fit, values, form$weights), fit$rotation)
  vectors <- Map(function(count, vectors) {
    unname(first_columns(vectors, min(count, ncol(vectors))))
  }, wanted, vectors)
  rownames(vectors$u) <- rownames(x)
  rownames(vectors$v) <- colnames(x)
  list(d = utils::head(values, k), u = vectors$u, v = vectors$v)
}

# Scores of length 1. Those of a null component are rounding, and any orthogonal vector will do.
left_vectors <- function(fit, values, weights) {
  if (is.null(fit$x)) {
    return(matrix(0, fit$n, 0L))
  }
  rank <- sum(!is_null_component(fit))
  vectors <- scale_columns(first_columns(fit$x, rank), 1 / values[seq_len(rank)])
  if (!is.null(weights)) vectors <- vectors * sqrt(weights)
  if (rank == length(values)) {
    return(vectors)
  }
  cbind(vectors, qr.qy(qr(vectors), diag(1, fit$n, length(values))[, -seq_len(rank), drop = FALSE]))
}

# A matrix in the form that pca() fits without forming it. With M the `cells` or their `transpose`,
# it is diag(sqrt(weights)) (M - center) / scale, and the transpose of that if `flipped`.
plain_form <- function(cells, transpose = FALSE) {
  list(
    cells = cells, transpose = transpose, center = FALSE, scale = FALSE, weights = NULL,
    flipped = FALSE
  )
}

# The form of a ScaledMatrix, which may wrap another, as batchelor's does.
scaled_form <- function(x) {
  if (!inherits(x, "ScaledMatrix")) {
    return(plain_form(x))
  }
  seed <- DelayedArray::seed(x)
  form <- standardise_form(
    scaled_form(seed@.matrix), if (seed@use_center) seed@center, if (seed@use_scale) seed@scale
  )
  if (is.null(form)) {
    return(plain_form(x))
  }
  form$flipped <- xor(form$flipped, seed@transposed)
  form
}

is_given <- function(value) {
  !is.null(value) && !isFALSE(value)
}

# The form after its columns are centred and scaled once more, or NULL if that has no such form.
standardise_form <- function(form, center, scale) {
  is_bare <- !any(vapply(form[c("center", "scale", "weights")], is_given, NA))
  if (form$flipped && is_bare) form <- plain_form(form$cells, !form$transpose)
  if ((is_given(center) || isTRUE(scale)) && (form$flipped || !is.null(form$weights))) {
    return(NULL)
  }
  unit <- if (is_given(form$scale)) form$scale else 1
  if (is.numeric(center)) center <- form$center + unname(center) * unit
  if (is_given(center)) form$center <- center
  if (form$flipped && is_given(scale)) {
    form$weights <- (if (is.null(form$weights)) 1 else form$weights) / unname(scale)^2
  } else if (is_given(scale)) {
    form$scale <- if (isTRUE(scale)) TRUE else unname(scale) * unit
  }
  form
}
