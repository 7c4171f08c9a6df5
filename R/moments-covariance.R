# The summary of rows that are known only by their covariance.
covariance_moments <- function(covariance, n, center) {
  if (is.list(covariance) && !is.data.frame(covariance) && !is.null(covariance[["cov"]])) {
    if (is.null(n)) n <- covariance[["n.obs"]]
    if (is.null(center)) center <- covariance[["center"]]
    covariance <- covariance[["cov"]]
  }
  if (is.null(n)) abort("Give `n`, the number of rows behind `covariance`.")
  check_count(n, "n", least = 2L)
  covariance <- as_covariance(covariance)
  names <- colnames(covariance)
  d <- ncol(covariance)
  if (!is.null(center) && !(is.numeric(center) && all(is.finite(center)))) {
    abort("`center` must be the finite mean of each column, not ", describe(center), ".")
  }
  root <- covariance_root(covariance)
  check_spectrum(root$values, n)
  n <- as.double(n)
  pooled <- list(
    weight = n, divisor = n - 1, weight_unit = 1,
    mean = if (is.null(center)) numeric(d) else unname(per_column(center, "center", names, d)),
    mean_low = numeric(d), factor = root$factor * sqrt((n - 1) / n)
  )
  new_moments(n = n, rows = n, d = d, names = names, knows_mean = !is.null(center), pooled = pooled)
}

as_covariance <- function(covariance) {
  if (isS4(covariance) || is.data.frame(covariance)) covariance <- as.matrix(covariance)
  if (!is.matrix(covariance) || !is.numeric(covariance) || length(covariance) == 0L ||
    nrow(covariance) != ncol(covariance)) {
    abort("`covariance` must be a square numeric matrix, not ", describe(covariance), ".")
  }
  if (is.null(colnames(covariance))) colnames(covariance) <- rownames(covariance)
  refuse_cells(!is.finite(covariance), "is missing or infinite", "Give the whole matrix.")
  refuse_cells(
    covariance < 0 & row(covariance) == col(covariance), "is a negative variance", "Correct it."
  )
  bound <- tcrossprod(sqrt(diag(covariance)))
  refuse_cells(
    abs(covariance - t(covariance)) > 1e-8 * bound,
    "differs from its mirror image", "Give both triangles of a symmetric matrix."
  )
  refuse_cells(
    abs(covariance) > (1 + 1e-8) * bound,
    "implies a correlation beyond 1", "Give a positive semi-definite matrix."
  )
  covariance
}

refuse_cells <- function(wrong, fault, remedy) {
  if (any(wrong)) {
    cell <- arrayInd(which.max(wrong), dim(wrong))
    abort("Row ", cell[1L], ", column ", cell[2L], " of `covariance` ", fault, ". ", remedy)
  }
}

# A `factor` F with F'F = covariance. It goes through the correlations, whose
# eigenvalues are `values`, so that the columns' units cost no precision.
covariance_root <- function(covariance) {
  spread <- sqrt(pmax(diag(covariance), 0))
  divisor <- replace(spread, spread == 0, 1)
  correlation <- unname(t(covariance / divisor) / divisor)
  spectrum <- eigen_sym((correlation + t(correlation)) / 2)
  sdev <- sqrt(pmax(spectrum$values, 0))
  list(factor = component_factor(sdev, spectrum$vectors, spread), values = spectrum$values)
}

check_spectrum <- function(values, n) {
  rounding <- 1e-10 * values[1L]
  if (min(values) < -rounding) {
    abort(
      "`covariance` is not positive semi-definite: its correlations have the eigenvalue ",
      format(min(values), digits = 3L), ". Rounded figures and pairwise deletion can cause this; ",
      "`Matrix::nearPD()` finds the nearest valid matrix."
    )
  }
  rank <- sum(values > rounding)
  if (rank >= n) {
    abort("`covariance` has rank ", rank, ", too high for ", count_of(n, "row"), ". Check `n`.")
  }
}
