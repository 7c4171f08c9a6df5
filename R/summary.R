#' Variance explained by each component
#'
#' Ratios are shares of the total variance of the data, so those of a fit with
#' few components add up to less than 1.
#'
#' @param fit A fit from [pca()].
#' @return A data frame with a row for each component: its number `component`,
#'   its `variance`, that variance's `ratio` to the total, and the `cumulative`
#'   ratio.
#' @examples
#' explained_variance(pca(USArrests, k = 2, scale = TRUE))
#' @export
explained_variance <- function(fit) {
  fit <- open_fit(fit)
  ratio <- variance_ratio(fit)
  list2DF(list(
    component = seq_along(ratio), variance = fit$sdev^2, ratio = ratio,
    cumulative = cumulative_ratio(ratio)
  ))
}

# Dividing first keeps the ratio finite where the variances overflow.
variance_ratio <- function(fit) {
  pmin.int((fit$sdev / fit$total_sdev)^2, 1)
}

cumulative_ratio <- function(ratio) {
  pmin.int(cumsum(ratio), 1)
}

#' Print and summarise a fit
#'
#' `print()` shows the leading components and the largest loadings of each on
#' one screen. It suggests `scale = TRUE` when one column holds over 80% of the
#' variance and ten times that of the next. `summary()` shows the eigenvalues,
#' for a rotated fit those from before the rotation too.
#'
#' A [rotated][rotate_axes()] fit prints a table for a paper: up to 100 items
#' sorted by component, with small loadings left blank, each item's communality
#' `h2` and uniqueness `u2` as shares of its variance, the sums of squares and,
#' after an oblique rotation, the components' correlations.
#'
#' @param x,object A fit from [pca()], or its summary.
#' @param digits Whole number: digits to show. The table of a rotated fit has
#'   three decimals unless this is given.
#' @param cutoff Number from 0 to 1: a rotated loading is left blank if it is
#'   below this share of its item's standard deviation and not the item's largest.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns the fit's
#'   fields, the `eigenvalues`, and `importance`, a matrix with each component's
#'   standard deviation, share of the variance and cumulative share.
#' @examples
#' fit <- pca(USArrests)
#' fit
#' summary(fit)$importance
#'
#' print(rotate_axes(pca(attitude, scale = TRUE), 2), digits = 2, cutoff = 0.4)
#' @export
summary.princax_pca <- function(object, ...) {
  fit <- unclass(open_fit(object))
  tables <- list(importance = importance(fit), eigenvalues = unrotated_spectrum(fit)$sdev^2)
  `class<-`(c(fit, tables), "princax_summary")
}

importance <- function(fit) {
  ratio <- variance_ratio(fit)
  table <- rbind(
    "Standard deviation" = fit$sdev, "Proportion of Variance" = ratio,
    "Cumulative Proportion" = cumulative_ratio(ratio)
  )
  names <- dimnames(fit$rotation)[[2L]]
  dimnames(table)[[2L]] <- if (is.null(names)) paste0("PC", seq_along(ratio)) else names
  table
}
