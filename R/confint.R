#' Bootstrap intervals for variances and loadings
#'
#' Draws rows with replacement and fits them as the data were fitted, with the same centring,
#' scaling, weights, imputation and rotation. Each new component is matched to the closest fitted
#' one and given its sign, so that swaps and flips do not widen the intervals. The rows that a
#' [robust][robust_pca] fit left out stay out. If every row is repeated, copies are drawn together.
#'
#' A loading's interval is the estimate plus and minus a t quantile times the root mean squared
#' deviation of its replicates. Loadings are on the scale that the fit prints. A variance's
#' interval treats the cube root of the ratio of replicate to estimate as normal, which corrects
#' for bias and skew; it is extended to the estimate where that lies outside.
#'
#' The intervals of a component are `NA` where the data cannot tell it from a neighbour, as inside
#' the noise: resampling then turns its axis towards that neighbour by over 14 degrees (root mean
#' square). More rows, or [rotate_axes()] of the components that mix, may settle them.
#'
#' The draws follow [set.seed()]. Long work shows its progress; see [princax-package].
#'
#' @param object A fit from [pca()] or [rotate_axes()].
#' @param parm Character vector: `"variance"`, `"loading"` or both.
#' @param level Number in (0, 1): the confidence level.
#' @param k Whole number or `NULL`: how many components to give intervals for. A resample repeats
#'   rows and so holds fewer components than wide data do; `k` is therefore at most half the number
#'   of rows. `NULL` is as many as that allows among those with variance.
#' @param replicates Whole number: how many resamples to fit. Only their moments are used, so 200
#'   are enough.
#' @param data The matrix or data frame that was fitted, or `NULL`. Only a whole fit with scores
#'   can do without.
#' @param ... Must be empty.
#' @return A data frame with the columns `parameter` (`"variance"` or `"loading"`), `component`,
#'   `variable` (`NA` for a variance), `estimate`, `lower` and `upper`.
#' @examples
#' set.seed(1)
#' confint(pca(USArrests, scale = TRUE), k = 2)
#' confint(pca(USArrests, k = 2), "variance", level = 0.9, data = USArrests)
#' @importFrom stats confint
#' @export
confint.princax_pca <- function(object, parm = c("variance", "loading"), level = 0.95, k = NULL,
                                replicates = 200L, data = NULL, ...) {
  check_no_dots(...)
  fit <- open_fit(object)
  for (name in if (length(parm) > 0L) parm else list(parm)) {
    check_choice(name, c("variance", "loading"), "parm")
  }
  check_share(level, "level")
  check_count(replicates, "replicates", least = 10L)
  if (fit$n < 4L) {
    abort("The bootstrap needs at least 4 rows, and the fit has ", fit$n, ". Fit more rows.")
  }
  if (is.null(k)) k <- min(fit$n %/% 2L, match(TRUE, c(is_null_component(fit), TRUE)) - 1L)
  check_count(k, "k", min(fit$n %/% 2L, length(fit$sdev)))
  check_has_variance(fit, k, "resample")
  moments <- bootstrap_moments(fit, resampler(fit, data, parent.frame(), k), k, replicates)
  intervals <- interval_table(fit, k, moments, level)
  intervals[moments$mixing[intervals$component] > most_mixing, c("lower", "upper")] <- NA
  list2DF(lapply(intervals, `[`, order(match(intervals$parameter, parm), na.last = NA)))
}

interval_table <- function(fit, k, moments, level) {
  # Student's quantile, with Satterthwaite's degrees of freedom for the rows and the replicates.
  n <- effective_rows(fit)
  df <- 1 / (1 / max(n - 1, 1) + 1 / nrow(moments$roots))
  t <- stats::qt((1 + level) / 2, df) * sqrt(n / (n - 1))
  sdev <- fit$sdev[seq_len(k)]
  root <- colMeans(moments$roots) + outer(apply(moments$roots, 2L, stats::sd), c(t, -t))
  loading <- as.vector(first_columns(fit$loadings, k))
  margin <- t * as.vector(moments$loading_error)
  of <- repeat_each(seq_len(k), nrow(fit$loadings))
  list2DF(list(
    parameter = rep(c("variance", "loading"), c(k, length(of))), component = c(seq_len(k), of),
    variable = c(rep(NA, k), rep(variable_names(fit), k)), estimate = c(sdev^2, loading),
    lower = c(sdev^2 / pmax(root[, 1L], 1)^3, pmax(loading - margin, -moments$longest[of])),
    upper = c(sdev^2 / pmax(pmin(root[, 2L], 1), 0)^3, pmin(loading + margin, moments$longest[of]))
  ))
}

# A component whose resampled axis turns towards a neighbour by a greater mean squared sine gets no
# interval. This is a 5% test of equal variances: the gap between their estimates over its standard
# error has a chi distribution on 2 degrees of freedom, and at its upper 5% point axes turn so far.
most_mixing <- 0.055

# roots          for each replicate, the cube roots of its variances over the fit's
# loading_error  the root mean squared deviation of the replicates' loadings from the fit's
# longest        the greatest length of each column of loadings, which bounds its entries
# mixing         the mean squared sine by which each axis turns towards its nearest neighbour
bootstrap_moments <- function(fit, draw, k, replicates) {
  axes <- unname(first_columns(fit$rotation, k))
  axes <- scale_columns(axes, 1 / sqrt(colSums(axes^2)))
  d <- nrow(axes)
  unit <- max(abs(fit$loadings))
  loadings <- unname(first_columns(fit$loadings, k)) / unit
  own_cosines <- crossprod(axes)
  progress <- new_progress("confint")
  # One line of progress for all the fits.
  old <- options(princax.progress = FALSE)
  on.exit(options(old))
  on.exit(progress(), add = TRUE)
  roots <- matrix(0, replicates, k)
  longest <- colSums(loadings^2)
  squares <- turns <- to_spare <- away <- 0
  for (replicate in seq_len(replicates)) {
    drawn <- draw()
    lengths <- sqrt(.colSums(drawn$rotation^2, d, length(drawn$sdev)))
    cosines <- cpp_product(axes, drawn$rotation, transpose_a = TRUE) / repeat_each(lengths, k)
    partners <- match_components(abs(cosines))
    closest <- cosines[cbind(seq_len(k), partners)]
    signs <- 1 - 2 * (closest < 0)
    roots[replicate, ] <- (drawn$sdev[partners] / fit$sdev[seq_len(k)])^(2 / 3)
    matched <- scale_columns(drawn$loadings[, partners, drop = FALSE], signs / unit)
    squares <- squares + (matched - loadings)^2
    longest <- pmax.int(longest, .colSums(matched^2, d, k))
    turns <- turns + (cosines[, partners] * repeat_each(signs, k) - own_cosines)^2
    to_spare <- to_spare + .rowSums(cosines[, -partners]^2, k, ncol(cosines) - k)
    away <- away + 1 - closest^2
    progress(replicate / replicates)
  }
  diag(turns) <- 0
  # Of a turn towards m components that were not fitted, the nearest takes between 1 / m and all.
  unfitted <- max(min(d, fit$n) - ncol(cosines), 1)
  to_unfitted <- (away - rowSums(turns) - to_spare) / sqrt(unfitted)
  list(
    roots = roots, loading_error = unit * sqrt(squares / replicates),
    longest = signif(unit * sqrt(longest), 14L),
    mixing = pmax(apply(turns, 1L, max), to_spare, to_unfitted) / replicates
  )
}

# A function that fits one resample. How often a row is drawn becomes its weight, so the cells are
# never copied.
resampler <- function(fit, data, env, k) {
  # Where a refit does no more than centre, the scores of a whole fit are its data in another basis.
  # For wide data they are far fewer numbers.
  only_centres <- !is_self_scaled(fit) && fit$method$nested && centre_cost(fit) <= 1L
  uses_scores <- is.null(data) && holds_its_rows(fit) && only_centres
  table <- if (uses_scores) as_table(fit$x) else fitted_table(fit, data, env, "The bootstrap")
  table <- observed_table(fit, table)
  like <- request_like(fit)
  if (uses_scores) like <- new_request(center = centre_cost(fit) > 0L, scores = FALSE)
  weights <- if (is.null(fit$weights)) rep(1, table$n) else row_weights(fit)
  # Where every row was entered more than once, its copies are drawn together.
  copies <- find_copies(fit)
  if (is.null(copies) || min(tabulate(copies)) < 2L) copies <- seq_len(table$n)
  candidates <- unique(copies[weights > 0])
  # Two to spare where the method allows, in case the last one changes places with them.
  wanted <- refit_components(fit, min(k + 2L, table$d))
  fit_resample <- function() {
    counts <- tabulate(candidates[sample.int(length(candidates), replace = TRUE)], table$n)[copies]
    request <- replace(like, "weights", list(counts * weights))
    request$k <- min(wanted, sum(counts > 0L) - centre_cost(fit))
    if (request$k < refit_components(fit, k)) abort("A resample holds too few components.")
    drawn <- .subset(refit(fit, table, request), c("sdev", "rotation", "loadings"))
    if (uses_scores) drawn$loadings <- drawn$rotation <- cpp_product(fit$rotation, drawn$rotation)
    if (!is_self_scaled(fit)) {
      # The divisor for repeated rows, in place of that for weighted ones.
      total <- sum(request$weights)
      repeated <- total - sum(request$weights * weights) / total
      drawn$sdev <- drawn$sdev * sqrt(weight_totals(request$weights, table$n)$divisor / repeated)
    }
    drawn
  }
  # A resample of few or repeated rows may be impossible to fit; most are not.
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

# For each row of a matrix of similarities, a column of its own. The closest pairs come first.
match_components <- function(similarity) {
  partners <- seq_len(nrow(similarity))
  open <- if (any(similarity > similarity[cbind(partners, partners)])) partners
  while (length(open) > 0L) {
    remaining <- similarity[open, , drop = FALSE]
    best <- max.col(remaining, "first")
    is_mutual <- max.col(t(remaining), "first")[best] == seq_along(open)
    partners[open[is_mutual]] <- best[is_mutual]
    similarity[, best[is_mutual]] <- -1
    open <- open[!is_mutual]
  }
  partners
}
