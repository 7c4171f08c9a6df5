# A fit is made of four parts and the scores:
#   method    what was asked, and how to fit again     fit-method.R
#   standard  how raw rows become centred ones          standard.R
#   rows      which rows took part, and how much        fit-rows.R
#   basis     the principal axes, perhaps rotated       fit-basis.R
# Each fact is stored once. The fields that ?pca documents stand in front, and the rest of each
# part behind them under its name; fit_standard() and the like join the two again.

fit_format_version <- 2L

standard_fields <- c("center", "scale", "column_sdev", "center_low", "constant", "recipe")
rows_fields <- c("n", "weights", "aside", "omitted", "imputed", "summarised")
basis_fields <- c("sdev", "rotation", "loadings", "total_sdev", "solver", "varimax", "phi")

# `scores` is NULL, or has `x` and `residual_norm` for each fitted row.
new_fit <- function(method, standard, rows, basis, scores = NULL) {
  fit <- list(
    sdev = basis$sdev, rotation = basis$rotation, center = standard[["center"]],
    scale = standard$scale, x = scores$x, loadings = basis$loadings,
    total_sdev = basis$total_sdev, n = rows$n, solver = basis$solver,
    column_sdev = standard$column_sdev, center_low = standard$center_low,
    constant = standard$constant, weights = rows$weights, aside = rows$aside,
    residual_norm = scores$residual_norm, omitted = rows$omitted, recipe = standard$recipe,
    imputed = rows$imputed, summarised = rows$summarised, varimax = basis$varimax, phi = basis$phi,
    method = method, standard = standard[is.na(match(names(standard), standard_fields))],
    rows = rows[is.na(match(names(rows), rows_fields))],
    basis = basis[is.na(match(names(basis), basis_fields))], format_version = fit_format_version
  )
  # Code for prcomp divides by sum(sdev^2), and takes the plain variance of the scores for sdev^2.
  is_prcomp <- basis$whole && !rows$weighted && is.null(rows$imputed)
  class(fit) <- c("princax_pca", if (is_prcomp) "prcomp", "pca")
  fit
}

fit_standard <- function(fit) {
  c(.subset(fit, standard_fields), .subset2(fit, "standard"))
}

fit_rows <- function(fit) {
  c(.subset(fit, rows_fields), .subset2(fit, "rows"))
}

fit_basis <- function(fit) {
  c(.subset(fit, basis_fields), .subset2(fit, "basis"))
}

# A new fit that shares with `fit` the parts that are not given.
derive_fit <- function(fit, method = fit$method, rows = fit_rows(fit), basis = fit_basis(fit),
                       scores = fit[c("x", "residual_norm")]) {
  new_fit(method, fit_standard(fit), rows, basis, scores)
}

fit_scores <- function(fit) {
  if (is.null(fit$x)) {
    abort("The fit holds no scores. Fit with `scores = TRUE`, or give the rows to use.")
  }
  fit$x
}

#' @importFrom stats nobs
#' @export
nobs.princax_pca <- function(object, ...) {
  object$n
}
