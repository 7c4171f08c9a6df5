#' Bootstrap intervals for variances and loadings
#'
#' Draws rows with replacement and fits them as the data were fitted, with the
#' same centring, scaling, weights, imputation and rotation. Each new component
#' is matched to the fitted one that it is closest to, and given its sign, so
#' that components which swap places or flip do not widen the intervals.
#'
#' A loading's interval is the estimate plus and minus a t quantile times the
#' root mean squared deviation of its replicates. A variance's interval treats
#' the cube root of the ratio of replicate to estimate as normal, which corrects
#' for bias and skew; it is extended to the estimate where that lies outside.
#' Both use moments alone, so 200 replicates are enough and none is stored.
#' Components with nearly equal variances have no stable directions, and the
#' intervals of their loadings cover less often than `level`.
#'
#' The draws follow [set.seed()]. Work that lasts over two seconds shows its
#' progress; see [princax-package].
#'
#' @param object A fit from [pca()] or [rotate_axes()].
#' @param parm Character vector: `"variance"`, `"loading"` or both.
#' @param level Number in (0, 1): the confidence level.
#' @param k Whole number or `NULL`: how many components to give intervals for.
#'   A resample repeats rows and so holds fewer components than wide data do;
#'   `k` is therefore at most half the number of rows. `NULL` is as many as
#'   that allows among those with variance.
#' @param replicates Whole number: how many resamples to fit.
#' @param data The matrix or data frame that was fitted, or `NULL`. Only a whole
#'   fit with scores can do without.
#' @param ... Must be empty.
#' @return A data frame with the columns `parameter` (`"variance"` or
#'   `"loading"`), `component`, `variable` (`NA` for a variance), `estimate`,
#'   `lower` and `upper`.
#' @examples
#' set.seed(1)
#' confint(pca(USArrests, scale = TRUE), k = 2)
#' confint(pca(USArrests, k = 2), "variance", level = 0.9, data = USArrests)
#' @importFrom stats confint
#' @export
confint.princax_pca <- function(object, parm = c("variance", "loading"), level = 0.95, k = NULL,
                                replicates = 200L, data = NULL, ...) {
  check_no_dots(...)
  object <- open_fit(object)
  if (length(parm) == 0L) check_choice(parm, c("variance", "loading"), "parm")
  for (name in parm) check_choice(name, c("variance", "loading"), "parm")
  check_share(level, "level")
  check_count(replicates, "replicates", least = 10L)
  k <- resampled_components(object, k)
  draw <- if (is.null(data) && has_equivalent_scores(object)) {
    score_resampler(object, k)
  } else {
    resampler(object, fitted_table(object, data, parent.frame(), "The bootstrap"), k)
  }
  moments <- bootstrap_moments(object, draw, k, replicates)

  n <- effective_rows(object)
  reach <- stats::qt((1 + level) / 2, 1 / (1 / max(n - 1, 1) + 1 / replicates)) * sqrt(n / (n - 1))
  columns <- list(
    variance = variance_intervals(object$sdev[seq_len(k)], moments$roots, reach),
    loading = loading_intervals(object, k, reach * moments$loading_error)
  )
  list2DF(do.call(Map, c(f = c, unname(columns[unique(parm)]), USE.NAMES = TRUE)))
}

resampled_components <- function(fit, k) {
  most <- fit$n %/% 2L
  if (fit$n < 4L) {
    abort("The bootstrap needs at least 4 rows, and the fit has ", fit$n, ". Fit more rows.")
  }
  if (is.null(k)) k <- min(most, match(TRUE, c(is_null_component(fit), TRUE)) - 1L)
  check_count(k, "k", min(most, length(fit$sdev)))
  check_has_variance(fit, k, "resample")
  as.integer(k)
}

# `roots` has a row for each replicate: the cube roots of its variances over the
# fit's. `loading_error` is the root mean squared deviation from the fit's.
bootstrap_moments <- function(fit, draw, k, replicates) {
  axes <- unname(first_columns(fit$rotation, k))
  progress <- new_progress("confint")
  # One line of progress for all the fits.
  old <- options(princax.progress = FALSE)
  on.exit({
    options(old)
    progress()
  })
  roots <- matrix(0, replicates, k)
  squares <- 0
  for (replicate in seq_len(replicates)) {
    drawn <- draw()
    cosines <- cpp_product(axes, drawn$rotation, transpose_a = TRUE)
    partners <- match_components(abs(cosines))
    signs <- 1 - 2 * (cosines[cbind(seq_len(k), partners)] < 0)
    roots[replicate, ] <- (drawn$sdev[partners] / fit$sdev[seq_len(k)])^(2 / 3)
    squares <- squares + (scale_columns(drawn$rotation[, partners, drop = FALSE], signs) - axes)^2
    progress(replicate / replicates)
  }
  list(roots = roots, loading_error = sqrt(squares / replicates))
}

# A function that fits one resample. How often a row is drawn becomes a weight,
# so the cells are never copied.
resampler <- function(fit, table, k, request = request_like(fit)) {
  table <- observed_table(fit, table)
  weights <- row_weights(fit)
  if (is.null(weights)) weights <- rep(1, table$n)
  candidates <- which(weights > 0)
  n <- length(candidates)
  needed <- refit_components(fit, k)
  # Two to spare where the method allows, in case the last one changes places with them.
  wanted <- refit_components(fit, min(k + 2L, table$d))
  fit_resample <- function() {
    counts <- tabulate(candidates[sample.int(n, replace = TRUE)], table$n)
    request$weights <- counts * weights
    request$k <- min(wanted, sum(counts > 0L) - centre_cost(fit))
    if (request$k < needed) abort("A resample holds too few components.")
    drawn <- refit(fit, table, request)[c("sdev", "rotation")]
    if (!is_self_scaled(fit)) {
      # The divisor for repeated rows, in place of that for weighted ones.
      total <- sum(request$weights)
      repeated <- total - sum(request$weights * weights) / total
      drawn$sdev <- drawn$sdev * sqrt(weight_totals(request$weights, table$n)$divisor / repeated)
    }
    drawn
  }
  # A resample of few or repeated rows may not be fit for use; most are.
  function() {
    for (attempt in seq_len(50L)) {
      drawn <- tryCatch(fit_resample(), princax_error = identity)
      if (!inherits(drawn, "error")) {
        return(drawn)
      }
    }
    abort("The resamples cannot be fitted. ", conditionMessage(drawn), " Use fewer components.")
  }
}

# Unless each resample is scaled or imputed anew, the scores of a whole fit are
# its data in another basis. For wide data they are far fewer numbers.
has_equivalent_scores <- function(fit) {
  holds_its_rows(fit) && !is_self_scaled(fit) && fit$method$nested
}

score_resampler <- function(fit, k) {
  request <- new_request(center = centre_cost(fit) > 0L, scores = FALSE)
  draw <- resampler(fit, as_table(fit$x), k, request)
  function() {
    drawn <- draw()
    drawn$rotation <- cpp_product(fit$rotation, drawn$rotation)
    drawn
  }
}

# For each row of a matrix of similarities, a column of its own. The closest
# pairs are settled first.
match_components <- function(similarity) {
  partners <- max.col(similarity, "first")
  if (anyDuplicated(partners) == 0L) {
    return(partners)
  }
  open <- seq_len(nrow(similarity))
  while (length(open) > 0L) {
    remaining <- similarity[open, , drop = FALSE]
    wishes <- max.col(remaining, "first")
    granted <- max.col(t(remaining), "first")[wishes] == seq_along(open)
    partners[open[granted]] <- wishes[granted]
    similarity[, wishes[granted]] <- -1
    open <- open[!granted]
  }
  partners
}

variance_intervals <- function(sdev, roots, reach) {
  middle <- colMeans(roots)
  margin <- reach * apply(roots, 2L, stats::sd)
  list(
    parameter = rep("variance", length(sdev)), component = seq_along(sdev),
    variable = rep(NA_character_, length(sdev)), estimate = sdev^2,
    lower = (sdev / pmax(middle + margin, 1)^1.5)^2,
    upper = (sdev / pmax(pmin(middle - margin, 1), 0)^1.5)^2
  )
}

loading_intervals <- function(fit, k, margin) {
  estimate <- as.vector(first_columns(fit$rotation, k))
  margin <- as.vector(margin)
  list(
    parameter = rep("loading", length(estimate)),
    component = rep(seq_len(k), each = nrow(fit$rotation)),
    variable = rep(variable_names(fit), k), estimate = estimate,
    lower = pmax(estimate - margin, -1), upper = pmin(estimate + margin, 1)
  )
}
