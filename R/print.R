#' @rdname summary.princax_pca
#' @export
print.princax_pca <- function(x, digits = 4L, ...) {
  x <- open_fit(x)
  check_count(digits, "digits", 15L)
  print_heading(x)
  print_importance(importance(x), digits, most = 5L)
  print_loadings(x, digits)
  print_scale_hint(x)
  invisible(x)
}

#' @rdname summary.princax_pca
#' @export
print.princax_summary <- function(x, digits = 4L, ...) {
  check_count(digits, "digits", 15L)
  print_heading(open_fit(structure(unclass(x), class = "princax_pca")))
  print_importance(x$importance, digits, most = 12L)
  invisible(x)
}

print_lines <- function(...) {
  writeLines(strwrap(paste0(...), exdent = 2L))
}

print_heading <- function(fit) {
  steps <- c(
    if (is.numeric(fit$center)) "centred" else "not centred",
    if (is.numeric(fit$scale)) "scaled" else "not scaled",
    if (fit$rows$weighted) "weighted",
    sprintf("rotated by %s", fit$method$rotation)
  )
  print_lines(
    "PCA of ", count_of(fit$n, "row"), " and ", count_of(nrow(fit$rotation), "column"),
    " (", paste(steps, collapse = ", "), "): ", count_of(length(fit$sdev), "component")
  )
  print_left_out(fit$rows$dropped, fit$rows$labels)
}

print_left_out <- function(omitted, aside) {
  if (omitted > 0) print_lines("Omitted for missing values: ", count_of(omitted, "row"))
  if (length(aside) > 0L) print_lines("Set aside: ", enumerate(shorten(aside), 3L))
}

print_importance <- function(importance, digits, most) {
  k <- ncol(importance)
  shown <- if (k > most) c(seq_len(most - 1L), k) else seq_len(k)
  percent <- function(share) sprintf("%.1f%%", 100 * share)
  table <- cbind(
    "Std. dev." = vapply(importance[1L, shown], format, "", digits = digits),
    "Variance" = percent(importance[2L, shown]),
    "Cumulative" = percent(importance[3L, shown])
  )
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
  names <- rownames(fit$rotation)
  if (is.null(names)) names <- character(nrow(fit$rotation))
  blanks <- which(is_blank(names))
  replace(names, blanks, paste0("V", blanks))
}

shorten <- function(text, width = 24L) {
  text <- encodeString(text)
  ifelse(nchar(text, "width") > width, paste0(strtrim(text, width - 3L), "..."), text)
}
