# The loadings of a rotated fit, laid out as psychologists report them.
print_pattern <- function(fit, digits, cutoff, most = 100L) {
  if (!is_number(cutoff) || cutoff < 0 || cutoff > 1) {
    abort("`cutoff` must be a number from 0 to 1, not ", describe(cutoff), ".")
  }
  decimals <- function(values) formatC(round(values, digits) + 0, digits, format = "f")
  own_sdev <- ifelse(is_varying(fit), standardised_sdev(fit), Inf)
  pattern <- fit$loadings / own_sdev
  communality <- pmin(rowSums(pattern * (pattern %*% fit$phi)), 1)
  home <- max.col(abs(pattern), "first")
  largest <- abs(pattern[cbind(seq_along(home), home)])

  items <- order(home, -largest)
  # Of many items, each component keeps its strongest.
  place <- sequence(rle(home[items])$lengths)
  items <- items[sort(order(place)[seq_len(min(most, length(items)))])]
  loadings <- fit$loadings[items, , drop = FALSE]
  is_small <- abs(pattern[items, , drop = FALSE]) < pmin(cutoff, largest[items])
  table <- cbind(
    replace(decimals(loadings), is_small, ""),
    h2 = decimals(communality[items]), u2 = decimals(1 - communality[items])
  )
  rownames(table) <- shorten(variable_names(fit)[items])
  ratio <- variance_ratio(fit)
  totals <- rbind(
    "SS loadings" = decimals(fit$sdev^2), Variance = format_percent(ratio),
    Cumulative = format_percent(cumulative_ratio(ratio))
  )

  is_oblique <- any(abs(fit$phi[upper.tri(fit$phi)]) > 1e-10)
  cat(
    "\n", if (is_oblique) "Pattern loadings" else "Loadings",
    if (length(items) < length(home)) paste0(" of the ", most, " strongest items"), ":\n",
    sep = ""
  )
  print(rbind(table, "", cbind(totals, "", "")), quote = FALSE, right = TRUE)
  if (is_oblique) {
    cat("\nCorrelations of the components:\n")
    print(replace(decimals(fit$phi), upper.tri(fit$phi), ""), quote = FALSE, right = TRUE)
  }
}
