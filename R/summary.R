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
#' Both fit on one screen however large the fit. `print()` shows the leading
#' components and their strongest loadings, and suggests `scale = TRUE` when
#' one column holds over 80% of the variance and ten times that of the next.
#'
#' @param x,object A fit from [pca()], or its summary.
#' @param digits Whole number: significant digits to show.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns the fit's
#'   fields and `importance`, a matrix with each component's standard
#'   deviation, share of the variance and cumulative share.
#' @examples
#' fit <- pca(USArrests)
#' fit
#' summary(fit)$importance
#' @export
summary.princax_pca <- function(object, ...) {
  object <- open_fit(object)
  summary <- c(unclass(object), list(importance = importance(object)))
  class(summary) <- "princax_summary"
  summary
}

importance <- function(fit) {
  ratio <- variance_ratio(fit)
  table <- rbind(
    "Standard deviation" = fit$sdev, "Proportion of Variance" = ratio,
    "Cumulative Proportion" = cumulative_ratio(ratio)
  )
  dimnames(table)[[2L]] <- dimnames(fit$rotation)[[2L]]
  table
}
