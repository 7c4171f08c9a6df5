#' Robust fits
#'
#' A group of outliers can turn the components towards itself and so look ordinary.
#' `pca(x, k, robust = TRUE)` fits the bulk of the rows instead, and [outliers()] then finds the
#' others, up to nearly half of all rows. It draws no random numbers, and suits tall and wide data.
#'
#' @section Method:
#' It follows the stages of ROBPCA, from a deterministic start:
#' 1. Rows are ranked by Stahel-Donoho outlyingness: their largest robust z-score over a few more
#'    than `k` spherical principal components, and 30 directions among them in which the rows are
#'    most skewed. Of a large table, 1,000 rows take part in this stage.
#' 2. The least outlying half is fitted.
#' 3. Every row is tested as in [outliers()], and those that pass are fitted, until that set stays
#'    the same. This takes the place of ROBPCA's MCD step and fixed cut-offs. The tests keep a false
#'    discovery rate of 2.5%, so clean normal data nearly always get the classical fit.
#'
#' The result is the ordinary fit in which the outliers have weight zero. `weights` shows them, `n`
#' counts the others, and all rows have scores. The centre, the scales under `scale = TRUE` and the
#' total variance are those of the rows that were kept. A second, smaller population counts as
#' outliers too, and so does the long tail of a skewed column, which a logarithm may mend.
#'
#' @section Other arguments:
#' The data need at least `2 * k + 2` and at least 6 rows, of which at most 40% may be equal. They
#' cannot be a stream or a summary.
#' The 1,000 rows are held dense, so sparse data and data on disk may have up to 20,000 columns.
#' Without `k`, rows are judged on as many components as [choose_k()] finds in the least outlying
#' half. Given `weights` count in the final fit, but not in the search. `missing` may be `"fail"` or
#' `"omit"`. `condition`, `factors = "include"` and `scale = "binomial"` are refused.
#'
#' @references Hubert, M., Rousseeuw, P. J. and Vanden Branden, K. (2005). ROBPCA: a new approach to
#'   robust principal component analysis. *Technometrics* 47, 64-79, as implemented in
#'   `rrcov::PcaHubert()`.
#' @examples
#' # Fifteen records in which 99 stands for "unknown".
#' x <- rbind(as.matrix(USArrests), matrix(99, 15, 4))
#' which(outliers(pca(x, k = 2, scale = TRUE))$outlier)
#'
#' fit <- pca(x, k = 2, scale = TRUE, robust = TRUE)
#' fit
#' which(outliers(fit)$outlier)
#' @name robust_pca
NULL

fit_robust <- function(table, request) {
  check_robust(table, request)
  request$robust <- FALSE
  usable <- usable_rows(table, request$missing)$weights
  rows <- if (is.null(usable)) seq_len(table$n) else which(usable > 0)
  if (!is.null(request$k)) check_count(request$k, "k", table$d)
  needed <- 2 * max(request$k, 2) + 2
  if (length(rows) < needed) {
    abort(
      "A robust fit", if (needed > 6) paste(" of", request$k, "components"), " needs at least ",
      needed, " usable rows, and the data have ", length(rows), "."
    )
  }
  outlying <- rows[!find_bulk(select_rows(table, rows), request)]
  if (is.null(table$weights)) table$weights <- rep(1, table$n)
  table$weights[outlying] <- 0
  fit <- fit_cells(table, request)
  derive_fit(fit, method = c(fit$method, outlying = length(outlying)))
}

check_robust <- function(table, request) {
  refused <- c(
    "so many columns, unless they are dense and in memory" =
      is.object(table$cells) && min(table$n, 1000) * table$d > 2e7,
    "filled gaps; use `missing = \"omit\"`" = !request$missing %in% c("fail", "omit"),
    "`factors = \"include\"`" = request$factors == "include",
    "`scale = \"binomial\"`" = is.character(request$scale)
  )
  if (any(refused)) abort("`robust = TRUE` does not work with ", names(which(refused))[1L], ".")
}

# Which rows are no outliers. Testing at a level in proportion to the rows that failed last time
# converges to the step-up rule of Benjamini and Hochberg, at a false discovery rate of 2.5%.
find_bulk <- function(table, request) {
  request[c("variance", "scores")] <- list(NULL, TRUE)
  table[c("row_names", "aside")] <- list(NULL)
  fit_kept <- function(kept) {
    table$weights <- as.double(kept)
    without_warnings(fit_cells(table, request))
  }
  n <- table$n
  kept <- earlier <- seq_len(n) %in% least_outlying(table, request)
  if (is.null(request$k)) request$k <- max(min(choose_k(fit_kept(kept)), sum(kept) %/% 2L), 1L)
  for (step in seq_len(20L)) {
    fit <- fit_kept(kept)
    k <- sum(!is_null_component(fit))
    rows <- row_distances(fit, NULL, k)
    level <- 0.025 * min(max(n - sum(kept), 1) / n, 0.5)
    passes <- fails_tests(rows, outlier_model(fit, rows, k), level) %in% FALSE
    if (sum(passes) < request$k + 2L) break
    is_settled <- sum(passes != kept) <= n / 2000 || identical(passes, earlier)
    earlier <- kept
    kept <- passes
    if (is_settled || all(kept)) break
  }
  kept
}

# The positions of the least outlying half of the rows, or of a sample that is stratified by one
# column, so that the order of the rows does not matter.
least_outlying <- function(table, request) {
  k <- if (is.null(request$k)) min(table$d, table$n %/% 4L, 6L) else request$k
  rows <- order(table_column(table, (table$d + 1L) %/% 2L))
  rows <- rows[thin(seq_along(rows), max(1000L, 10L * k))]
  n <- length(rows)
  z <- robust_z(table_matrix(table, rows), request$scale, table$names)
  keys <- z %*% sin(seq_len(table$d))
  if (max(tabulate(match(keys, keys))) > 0.4 * n) {
    abort("Over 40% of the rows are equal, so a robust fit has no variance. Remove the copies.")
  }
  radius <- sqrt(rowSums(z^2))
  typical <- stats::median(radius)

  # Spherical PCA: a far row counts as if it stood at the median distance.
  weights <- pmin.int(typical / radius, 1)^2
  size <- min(k + 4L, table$d, max(k, n %/% 5L))
  spherical <- fit_cells(c(as_table(z), list(weights = weights)), new_request(size))
  real <- spherical$sdev > 1e-10 * spherical$sdev[1L]
  scores <- scale_columns(spherical$x[, real, drop = FALSE], 1 / spherical$sdev[real])
  views <- cbind(
    skewed_views(scores, weights, order(radius)[thin(seq_len(n), 30L)]), scores,
    pmax.int(spherical$residual_norm / typical, 1e-10)^(2 / 3)
  )
  # A scale from half of the rows resists the most outliers, but a tight cluster among ordinary
  # values shrinks it. So it counts less than one from 70%.
  z <- abs(cbind(robust_z(views, TRUE, fraction = 0.7), robust_z(views, TRUE) / 2))
  rows[order(z[cbind(seq_len(n), max.col(z, "first"))])[seq_len((n + k + 2L) %/% 2L)]]
}

# Whitened scores along directions that start at the rows `from`, and turn towards the rows that
# lie farthest out along them. Through a cluster, such a direction is Fisher's discriminant.
skewed_views <- function(scores, weights, from) {
  views <- tcrossprod(scores, scores[from, , drop = FALSE])
  for (step in 1:4) {
    directions <- crossprod(scores, weights * (views * (views > 0))^2)
    views <- scores %*% scale_columns(directions, 1 / sqrt(colSums(directions^2) + 1e-300))
  }
  views
}

# Columns about their robust centres, under pca()'s `scale`. How far a cell lies beyond 1e50 does
# not matter here, and its square must not overflow.
robust_z <- function(cells, scale, names = NULL, fraction = 0.5) {
  own <- cpp_robust_columns(cells, fraction)
  unit <- replace(own$scale, own$scale == 0, Inf)
  if (!isTRUE(scale)) {
    given <- if (is.numeric(scale)) per_column(scale, "scale", names, ncol(cells)) else 1
    unit[] <- given * stats::median(c((unit / given)[is.finite(unit)], if (all(unit == Inf)) 1))
  }
  z <- shift_columns(cells, own$center) / repeat_each(unit, nrow(cells))
  z[] <- pmin.int(pmax.int(z, -1e50), 1e50)
  z
}
