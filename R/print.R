#' @rdname summary.princax_pca
#' @export
print.princax_pca <- function(x, digits = 4L, cutoff = 0.3, ...) {
  fit <- open_fit(x)
  check_count(digits, "digits", 15L)
  print_heading(fit)
  if (is.null(fit$phi)) {
    print_importance(importance(fit), digits, most = 5L)
    print_loadings(fit, digits)
  } else {
    print_pattern(fit, if (missing(digits)) 3L else digits, cutoff)
  }
  print_scale_hint(fit)
  invisible(x)
}

#' @rdname summary.princax_pca
#' @export
print.princax_summary <- function(x, digits = 4L, ...) {
  fit <- open_fit(structure(unclass(x), class = "princax_pca"))
  check_count(digits, "digits", 15L)
  print_heading(fit)
  print_importance(importance(unrotated_spectrum(fit)), digits, most = 12L, "Eigenvalue")
  if (!is.null(fit$phi)) print_importance(importance(fit), digits, most = 8L, "SS loadings")
  invisible(x)
}

print_lines <- function(...) {
  writeLines(strwrap(paste0(...), exdent = 2L))
}

print_heading <- function(fit) {
  outlying <- fit$method$outlying
  steps <- c(
    if (is.numeric(fit$center)) "centred" else "not centred",
    if (is.numeric(fit$scale)) "scaled" else "not scaled",
    if (!is.null(outlying)) "robust" else if (fit$rows$weighted) "weighted",
    sprintf("rotated by %s", fit$method$rotation)
  )
  print_lines(
    "PCA of ", count_of(fit$n, "row"), " and ", count_of(nrow(fit$rotation), "column"),
    " (", paste(steps, collapse = ", "), "): ", count_of(length(fit$sdev), "component")
  )
  if (isTRUE(outlying > 0L)) print_lines("Left out as outliers: ", count_of(outlying, "row"))
  print_conditions(fit$standard$condition)
  print_left_out(fit$rows$dropped, setdiff(fit$rows$labels, names(fit$standard$levels)))
}

print_left_out <- function(omitted, aside) {
  if (omitted > 0) print_lines("Omitted for missing values: ", count_of(omitted, "row"))
  if (length(aside) > 0L) print_lines("Set aside: ", enumerate(shorten(aside), 3L))
}

format_percent <- function(share) {
  sprintf("%.1f%%", 100 * share)
}

# `squares` is the heading of a column of variances, if there is to be one.
print_importance <- function(importance, digits, most, squares = NULL) {
  k <- ncol(importance)
  shown <- if (k > most) c(seq_len(most - 1L), k) else seq_len(k)
  figures <- function(values) vapply(values, format, "", digits = digits)
  table <- cbind(
    figures(importance[1L, shown]), if (!is.null(squares)) figures(importance[1L, shown]^2),
    format_percent(importance[2L, shown]), format_percent(importance[3L, shown])
  )
  colnames(table) <- c("Std. dev.", squares, "Variance", "Cumulative")
  rownames(table) <- colnames(importance)[shown]
  if (k > most) table <- rbind(table[-most, ], "..." = "", table[most, , drop = FALSE])
  cat("\n")
  print(table, quote = FALSE, right = TRUE)
}

print_loadings <- function(fit, digits, most = 10L) {
  loadings <- first_columns(fit$loadings, min(length(fit$sdev), 5L))
  d <- nrow(loadings)
  rownames(loadings) <- shorten(variable_names(fit))
  if (d > most) {
    # Each component's largest loading, then each one's second, and so on.
    ranked <- apply(-abs(loadings), 2L, order)[seq_len(most), , drop = FALSE]
    loadings <- loadings[sort(unique(as.vector(t(ranked)))[seq_len(most)]), , drop = FALSE]
  }
  cat("\nLoadings", if (d > most) " (the largest of each component)", ":\n", sep = "")
  print(round(loadings, digits))
}

print_scale_hint <- function(fit) {
  share <- (fit$column_sdev / fit$total_sdev)^2
  if (is.numeric(fit$scale) || length(share) < 2L) {
    return(invisible())
  }
  top <- which.max(share)
  if (share[top] > 0.8 && share[top] > 10 * max(share[-top])) {
    cat("\n")
    print_lines(
      enumerate(shorten(variable_names(fit)[top])), " alone holds ", floor(100 * share[top]),
      "% of the variance."
    )
    cat("If the columns differ in units, use `scale = TRUE`.\n")
  }
}

# Names for display, also where the data had none.
variable_names <- function(fit) {
  filled_names(rownames(fit$rotation), nrow(fit$rotation))
}

filled_names <- function(names, count) {
  if (is.null(names)) names <- character(count)
  blanks <- which(is_blank(names))
  replace(names, blanks, paste0("V", blanks))
}

shorten <- function(text, width = 24L) {
  text <- encodeString(text)
  ifelse(nchar(text, "width") > width, paste0(strtrim(text, width - 3L), "..."), text)
}
