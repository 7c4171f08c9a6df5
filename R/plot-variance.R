# Figures of the variance that the components explain.

scree_figure <- function(fit, components = NULL, k = NULL, parallel = FALSE,
                         eigenvalues = parallel, xlim = NULL) {
  scree <- new_scree(fit, k, parallel, eigenvalues)
  shown <- sort(pick_components(scree$fit, components, usual = max(20, scree$k + 5, xlim)))
  bars <- new_layer("bars", x0 = shown - 0.4, x = shown + 0.4, y0 = 0, y = scree$heights[shown])
  if (!is.null(scree$k)) bars$opacity <- ifelse(shown <= scree$k, 1, 0.35)
  if (eigenvalues || !is.null(scree$chance)) {
    return(variance_figure(scree, shown, list(main = bars)))
  }
  curve <- curve_layers(shown, cumsum(scree$heights)[shown], inks[["dark"]], "cumulative")
  note <- if (length(shown) > 1L) "line: cumulative"
  variance_figure(scree, shown, c(list(main = bars), curve), note)
}

# The scree as a line, which is the form that screeplot() calls "lines".
elbow_figure <- function(fit, components = NULL, k = NULL, parallel = FALSE,
                         eigenvalues = parallel) {
  scree <- new_scree(fit, k, parallel, eigenvalues)
  shown <- sort(pick_components(scree$fit, components, usual = max(10, scree$k + 1)))
  variance_figure(scree, shown, curve_layers(shown, scree$heights[shown], inks[["main"]]))
}

cumulative_figure <- function(fit, components = NULL, k = NULL) {
  scree <- new_scree(fit, k, FALSE, FALSE)
  scree[c("title", "chance")] <- list("Cumulative variance (%)", NULL)
  shown <- sort(pick_components(scree$fit, components, usual = Inf))
  curve <- curve_layers(shown, cumsum(scree$heights)[shown], inks[["main"]])
  variance_figure(scree, shown, c(list(guide_layer(y = 100)), curve))
}

# The components' `heights`, those that `chance` would give, and the `k` to mark. Eigenvalues and
# parallel analysis are about the principal axes.
new_scree <- function(fit, k, parallel, eigenvalues) {
  parallel <- parallel || identical(k, "parallel")
  if (parallel || eigenvalues) fit <- principal(fit, scores = FALSE)
  unit <- if (eigenvalues) fit$total_sdev^2 else 100
  if (!is.finite(log(unit))) {
    abort("These eigenvalues are beyond the range of a double. Set `eigenvalues = FALSE`.")
  }
  chance <- if (parallel) parallel_curve(fit)
  if (isTRUE(k)) k <- "auto"
  if (identical(k, "parallel") && !is.na(attr(chance, "k"))) k <- attr(chance, "k")
  if (is.character(k)) k <- choose_k(fit, method = k)
  if (isFALSE(k)) k <- NULL
  if (!is.null(k)) check_count(k, "k", length(fit$sdev), least = 0L)
  list(
    fit = fit, k = k, heights = unit * variance_ratio(fit), chance = if (parallel) unit * chance,
    title = if (eigenvalues) "Eigenvalue" else "Variance explained (%)"
  )
}

curve_layers <- function(x, y, col, name = "main") {
  line <- new_layer("line", x = x, y = y, col = col, lwd = 1.5)
  dots <- if (length(x) <= 50L) new_layer("points", x = x, y = y, col = col, cex = 0.8)
  stats::setNames(list(line, dots), c(name, paste0(name, "_dots")))
}

variance_figure <- function(scree, shown, layers, note = NULL) {
  shares <- variance_ratio(scree$fit)
  k <- scree$k
  if (!is.null(scree$chance)) {
    layers <- c(layers, curve_layers(shown, scree$chance[shown], inks[["accent"]], "chance"))
    note <- c(note, "red: parallel analysis, 95th percentile")
  }
  if (!is.null(k)) {
    is_seen <- k >= min(shown) - 1L && k <= max(shown)
    if (is_seen) layers$cut <- dashed_layer(x = k + 0.5)
    kept <- sprintf("k = %d keeps %.1f%%", k, 100 * sum(shares[seq_len(k)]))
    note <- c(note, paste0(if (is_seen) "dashed: ", kept))
  }
  count <- if (length(shown) < length(shares)) {
    paste0(" (", length(shown), " of ", length(shares), " shown)")
  }
  new_figure(
    layers, paste0("Component", count), scree$title,
    reach = list(x = range(shown) + c(-1, 1) * if (length(shown) == 1L) 0.99 else 0.5, y = 0),
    x_ticks = whole_ticks, note = note
  )
}
