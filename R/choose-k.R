#' Choose the number of components
#'
#' Tells how many components stand out from the noise, or meet another rule.
#'
#' @section Rules:
#' \describe{
#'   \item{`"auto"`}{The choice of `"gavish_donoho"`, or a later component that a wide gap parts
#'     from the rest. Where the variances never level off into noise, as in spectra, or none passes
#'     in scaled data, it keeps those before a wide gap or above what uncorrelated columns give. On
#'     a truncated fit, the mean of the remaining variances stands in for the median.}
#'   \item{`"variance"`}{The fewest that together hold the share `variance`.}
#'   \item{`"kaiser"`}{Those with more variance than the average column, 1 for scaled data.}
#'   \item{`"broken_stick"`}{The leading ones whose share is above that of the matching piece of a
#'     stick broken at random.}
#'   \item{`"parallel"`}{Horn's parallel analysis: the leading ones above the 95th percentile for
#'     uncorrelated normal columns with the variances of the data. It follows [set.seed()].}
#'   \item{`"gavish_donoho"`}{Those whose singular value is above a multiple of the median one. The
#'     multiple depends on the shape of the data, and is 2.858 for a square.}
#'   \item{`"minka"`}{The most probable rank under probabilistic PCA, by Laplace's approximation.}
#'   \item{`"cv"`}{The rank that best predicts cells which are held out.}
#' }
#' `"gavish_donoho"` needs over half of the components, `"minka"` all of them, and `"cv"` the cells.
#' The others answer from a truncated fit when it reaches past their choice. A rule that lacks what
#' it needs is an error, and `data` supplies it.
#'
#' @section What counts as a row and a column:
#' Constant columns do not count, unless they outnumber the others and those are at most ten.
#' `"auto"`, `"gavish_donoho"` and `"minka"` leave out totals, copies and other columns that the
#' rest determine exactly, and give data of exactly low rank that rank. They and `"parallel"` count
#' weighted rows as `sum(w)^2 / sum(w^2)`, drop components that unequal weights explain and, where
#' the fit has scores, take the copies of a row for one row.
#'
#' @param fit A fit from [pca()] or [rotate_axes()]. The rules see the unrotated components.
#' @param method String: the rule.
#' @param variance Number in (0, 1]: the share for `method = "variance"`.
#' @param replicates Whole number of at least 20: simulated data sets for `method = "parallel"`.
#'   Each costs up to a few fits of every component. It stops at 20 if those leave no doubt.
#' @param data The matrix or data frame that was fitted, or `NULL`.
#' @return An integer. It is 0 when no component passes the rule, as for pure noise.
#' @references Gavish, M. and Donoho, D. L. The optimal hard threshold for singular values is
#' 4/sqrt(3). arXiv:1305.5870.
#'
#' Minka, T. P. Automatic choice of dimensionality for PCA. *NIPS 2000*, 598-604, as implemented in
#' scikit-learn.
#'
#' Horn, J. (1965). A rationale and test for the number of factors in factor analysis.
#' *Psychometrika* 30, 179-185, as described in `psych::fa.parallel()`. The broken stick is that of
#' `PCDimension::brokenStick()`.
#' @examples
#' fit <- pca(mtcars, scale = TRUE)
#' choose_k(fit)
#' choose_k(fit, "variance", variance = 0.9)
#' set.seed(1)
#' choose_k(fit, "parallel")
#' @export
choose_k <- function(fit, method = "auto", variance = 0.95, replicates = 100L, data = NULL) {
  fit <- open_fit(fit)
  noise_rules <- c("auto", "parallel", "gavish_donoho", "minka")
  check_choice(method, c(noise_rules, "variance", "kaiser", "broken_stick", "cv"), "method")
  check_share(variance, "variance", allow_one = TRUE)
  check_count(replicates, "replicates", least = 20L)
  if (!missing(variance) && method != "variance") {
    abort("`variance` belongs to one rule. Add `method = \"variance\"`, or leave it out.")
  }
  fit <- principal(fit)
  if (method == "cv") {
    table <- fitted_table(fit, data, parent.frame(), "Cross-validation")
    return(cross_validated_k(table_matrix(observed_table(fit, table)), request_like(fit)))
  }
  apply_rule <- function(fit) {
    spectrum <- new_spectrum(fit, if (method %in% noise_rules) find_copies(fit))
    size <- spectrum$size
    held <- if (spectrum$whole) size else NA
    k <- switch(method,
      auto = apply_to_noisy_part(k_above_noise, spectrum, fit),
      variance = match(TRUE, cumsum(spectrum$shares) >= variance - 1e-12, held),
      kaiser = count_above(spectrum, rep(1 / spectrum$columns, size)),
      broken_stick = count_above(spectrum, rev(cumsum(1 / size:1)) / size),
      parallel = count_above(spectrum, parallel_bars(spectrum, replicates)),
      gavish_donoho = apply_to_noisy_part(k_gavish_donoho, spectrum, fit),
      minka = apply_to_noisy_part(k_minka, spectrum, fit)
    )
    if (method %in% noise_rules) allow_for_weights(k, spectrum) else k
  }
  k <- apply_rule(fit)
  if (is.na(k) && !is.null(data)) {
    k <- apply_rule(refit(fit, fitted_table(fit, data, parent.frame())))
  }
  if (is.na(k)) {
    abort(
      "The rule \"", method, "\" needs more than the ", count_of(length(fit$sdev), "component"),
      " that this truncated fit holds. Fit all of them with `k = NULL`, or give `data`."
    )
  }
  as.integer(k)
}

# The k of an analysis that means nothing with every component kept.
leading_components <- function(fit, k) {
  if (!is.null(k) || !is_whole(fit)) {
    return(check_components(fit, k))
  }
  k <- max(choose_k(fit), 1L)
  inform("Using ", count_of(k, "component"), ", from `choose_k()`. Set `k` for another number.")
  k
}
