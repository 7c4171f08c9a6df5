# Figures of the variance that the components explain.

scree_figure <- function(fit, components = NULL, k = NULL, xlim = NULL) {
  k <- marked_k(fit, k)
  held <- length(fit$sdev)
  if (is.null(components)) components <- seq_len(min(held, max(20, k + 5, xlim)))
  shown <- sort(pick_components(fit, components))
  percent <- 100 * variance_ratio(fit)
  cumulative <- cumsum(percent)[shown]
  percent <- percent[shown]
  bars <- new_layer("bars", x0 = shown - 0.4, x = shown + 0.4, y0 = 0, y = percent)
  if (!is.null(k)) bars$opacity <- ifelse(shown <= k, 1, 0.35)
  variance_figure(
    fit, shown, k, "Variance explained (%)",
    layers = c(list(main = bars), curve_layers(shown, cumulative, inks[["dark"]], "cumulative")),
    note = if (length(shown) > 1L) "line: cumulative"
  )
}

# The shares as a line, which is the form that screeplot() calls "lines".
elbow_figure <- function(fit, components = seq_len(min(length(fit$sdev), 10L)), k = NULL) {
  shown <- sort(pick_components(fit, components))
  layers <- curve_layers(shown, 100 * variance_ratio(fit)[shown], inks[["main"]])
  variance_figure(fit, shown, marked_k(fit, k), "Variance explained (%)", layers)
}

cumulative_figure <- function(fit, components = seq_along(fit$sdev), k = NULL) {
  shown <- sort(pick_components(fit, components))
  layers <- curve_layers(shown, 100 * cumsum(variance_ratio(fit))[shown], inks[["main"]])
  layers <- c(list(guide_layer(y = 100)), layers)
  variance_figure(fit, shown, marked_k(fit, k), "Cumulative variance (%)", layers)
}

curve_layers <- function(x, y, col, name = "main") {
  line <- new_layer("line", x = x, y = y, col = col, lwd = 1.5)
  dots <- if (length(x) <= 50L) new_layer("points", x = x, y = y, col = col, cex = 0.8)
  stats::setNames(list(line, dots), c(name, paste0(name, "_dots")))
}

variance_figure <- function(fit, shown, k, ylab, layers, note = NULL) {
  held <- length(fit$sdev)
  if (!is.null(k)) {
    layers$cut <- new_layer("rules", x = k + 0.5, col = inks[["accent"]], lty = 2L, lwd = 1.3)
    explained <- 100 * sum(variance_ratio(fit)[seq_len(k)])
    note <- c(note, sprintf("dashed: k = %d keeps %.1f%%", k, explained))
  }
  new_figure(
    layers,
    xlab = paste0(
      "Component", if (length(shown) < held) paste0(" (", length(shown), " of ", held, " shown)")
    ),
    ylab = ylab, xlim = range(shown) + c(-1, 1) * if (length(shown) == 1L) 0.99 else 0.5,
    ylim = c(0, max(layer_range(layers, "y"))), x_ticks = whole_ticks, note = note
  )
}

marked_k <- function(fit, k) {
  if (is.null(k) || isFALSE(k)) {
    return(NULL)
  }
  if (isTRUE(k)) k <- "auto"
  if (is.character(k)) k <- choose_k(fit, method = k)
  check_count(k, "k", length(fit$sdev), least = 0L)
  as.integer(k)
}
