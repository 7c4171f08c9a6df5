#' Do the variables suit a component analysis?
#'
#' Gives the Kaiser-Meyer-Olkin measure of sampling adequacy and Bartlett's test
#' of sphericity, both from the variables' correlations.
#'
#' KMO is `sum(r^2) / (sum(r^2) + sum(p^2))` over pairs of variables, where `r`
#' is their correlation and `p` their partial correlation given all the others.
#' Bartlett's statistic is `-(n - 1 - (2 * d + 5) / 6) * log(det(R))`. With
#' weights, n is `sum(w)^2 / sum(w^2)`. Neither exists where the correlation
#' matrix is singular; the error then names the cause.
#'
#' @param fit A fit from [pca()] or [rotate_axes()], centred on its means. A
#'   summary of a published correlation matrix gives one too.
#' @param data The matrix or data frame that was fitted, or `NULL`. A fit that
#'   was made with fewer components than columns needs it.
#' @return A list of `kmo`, `kmo_by_variable`, and `bartlett`, an `htest` of the
#'   hypothesis that the variables are uncorrelated.
#' @references The formulas are those of `psych::KMO()` and
#'   `psych::cortest.bartlett()`.
#' @examples
#' adequacy(pca(attitude, scale = TRUE))
#' adequacy(pca(pca_moments(covariance = Harman74.cor)))$kmo
#' @export
adequacy <- function(fit, data = NULL) {
  name <- deparse1(substitute(fit), nlines = 1L)
  fit <- principal(open_fit(fit), scores = FALSE)
  d <- nrow(fit$rotation)
  check_correlations_exist(fit, d)
  if (is.null(unrotated_spectrum(fit)$rotation)) {
    if (is.null(data)) {
      abort("Adequacy needs every component. Fit with `k = NULL`, or give the rows as `data`.")
    }
    table <- observed_table(fit, fitted_table(fit, data, parent.frame()))
    fit <- refit(fit, table, request_like(fit, k = d))
  }
  correlation <- fit_correlation(fit)
  spectrum <- if (all(standardised_sdev(fit) == 1)) {
    axes <- unrotated_spectrum(fit)
    list(values = axes$sdev^2, vectors = axes$rotation)
  } else {
    eigen_sym(correlation)
  }
  check_not_singular(spectrum, variable_names(fit))

  root <- scale_columns(spectrum$vectors, 1 / sqrt(spectrum$values))
  partial <- stats::cov2cor(cpp_product(root, root, transpose_b = TRUE))
  diag(partial) <- diag(correlation) <- 0
  shared <- stats::setNames(colSums(correlation^2), variable_names(fit))
  specific <- colSums(partial^2)
  rows <- effective_rows(fit) - centre_cost(fit)
  statistic <- -max(rows - (2 * d + 5) / 6, 0) * sum(log(spectrum$values))
  df <- d * (d - 1) / 2
  bartlett <- list(
    statistic = c("X-squared" = statistic), parameter = c(df = df),
    p.value = stats::pchisq(statistic, df, lower.tail = FALSE),
    method = "Bartlett's test of sphericity", data.name = name
  )
  list(
    kmo = sum(shared) / sum(shared + specific), kmo_by_variable = shared / (shared + specific),
    bartlett = structure(bartlett, class = "htest")
  )
}

check_correlations_exist <- function(fit, d) {
  if (d < 2L) abort("Adequacy is about correlations, and the fit has only one column.")
  if (!is.null(fit$standard$levels)) {
    abort("The correlation matrix is singular, since a factor's levels add up to 1. Omit them.")
  }
  if (centre_cost(fit) == 0L) abort("Correlations are about the means. Fit with `center = TRUE`.")
  constant <- which(!is_varying(fit))
  if (length(constant) > 0L) {
    abort(
      "The correlation matrix is singular, since there is no variance in ",
      name_columns(rownames(fit$rotation), constant), ". Fit without constant columns."
    )
  }
  if (fit$n - centre_cost(fit) < d) {
    abort(
      "The correlation matrix is singular, since ", count_of(fit$n, "row"), " are too few for ",
      count_of(d, "column"), ". It takes at least ", format_count(d + centre_cost(fit)), " rows."
    )
  }
}

fit_correlation <- function(fit) {
  axes <- unrotated_spectrum(fit)
  root <- scale_columns(axes$rotation, axes$sdev) / standardised_sdev(fit)
  correlation <- cpp_product(root, root, transpose_b = TRUE)
  if (max(abs(diag(correlation) - 1)) > 1e-7) {
    abort("The columns' units differ too much to tell their correlations. Fit with `scale = TRUE`.")
  }
  (correlation + t(correlation)) / 2
}

check_not_singular <- function(spectrum, names) {
  is_zero <- spectrum$values < 1e-12 * spectrum$values[1L]
  if (any(is_zero)) {
    involved <- which(rowSums(spectrum$vectors[, is_zero, drop = FALSE]^2) > 1e-8)
    abort(
      "The correlation matrix is singular: among ", enumerate(names[involved], 10L), ", ",
      if (sum(is_zero) == 1L) "one is a" else paste(sum(is_zero), "are each a"),
      " linear combination of the others, such as a total or a copy. Leave it out."
    )
  }
}
