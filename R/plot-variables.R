# Figures with a bar or an arrow for each variable.

most_bars <- 60L

loadings_figure <- function(fit, components = NULL, top = NULL) {
  components <- pick_components(fit, components)
  loadings <- fit$rotation[, components, drop = FALSE]
  # Unnamed columns, such as pixels or wavelengths, mean most in their order.
  is_signal <- is.null(rownames(loadings)) && nrow(loadings) > most_bars
  if (is.null(top)) top <- if (is_signal) Inf else 20L
  # Each component gets its share of the bars, however weak the component is.
  places <- apply(-abs(loadings), 2L, rank, ties.method = "first", simplify = FALSE)
  shown <- sort(strongest(-do.call(pmin, unname(places)), top))
  loadings <- loadings[shown, , drop = FALSE]
  titles <- component_titles(fit, components)
  key <- group_key(factor(rep(titles, each = length(shown)), titles))
  key$shapes[] <- 15L
  note <- strongest_note(shown, fit)
  if (length(shown) > most_bars) {
    profile <- new_layer(
      "line",
      x = shown, y = c(loadings), key = key$values, piece = key$values, opacity = 0.8
    )
    layers <- list(guide_layer(y = 0), main = profile)
    return(new_figure(layers, "Column", "Loading", key = key, x_ticks = whole_ticks, note = note))
  }
  rows <- stats::setNames(rev(seq_along(shown)), plot_text(variable_names(fit)[shown]))
  thickness <- 0.8 / length(components)
  upper <- rows + 0.4 - thickness * (c(col(loadings)) - 1)
  bars <- new_layer(
    "bars",
    x0 = 0, x = c(loadings), y0 = upper - thickness, y = upper, key = key$values
  )
  new_figure(
    list(main = bars, new_layer("rules", x = 0, col = inks[["text"]])), "Loading", "",
    key = key, y_ticks = rows, note = note
  )
}

circle_figure <- function(fit, components = NULL, top = 15L) {
  components <- pick_components(fit, components, count = 2L)
  correlations <- matrix(variables(fit, k = max(components))$correlation, nrow(fit$rotation))
  correlations <- correlations[, components, drop = FALSE]
  names <- variable_names(fit)
  shown <- strongest(rowSums(correlations^2), top)
  others <- correlations[-shown, , drop = FALSE]
  circle <- unit_circle()
  titles <- paste("Correlation with", component_titles(fit, components))
  layers <- c(
    origin_layers(),
    list(
      circle = new_layer("line", x = circle[, 1L], y = circle[, 2L], col = inks[["absent"]]),
      others = point_layer(others[, 1L], others[, 2L], col = inks[["absent"]])
    ),
    arrow_layers(correlations[shown, , drop = FALSE], names[shown], inks[["accent"]], name = "main")
  )
  new_figure(
    layers, titles[1L], titles[2L],
    xlim = c(-1.15, 1.15), ylim = c(-1.1, 1.1), asp = 1,
    x_ticks = function(limits) pretty(clamp(limits, 1)), note = strongest_note(shown, fit)
  )
}

# Each variable's variance in these components, as a share of the total.
plane_strength <- function(fit, components) {
  sdev <- fit$sdev[components] / fit$total_sdev
  drop(fit$rotation[, components, drop = FALSE]^2 %*% sdev^2)
}

strongest <- function(strength, top) {
  if (!identical(top, Inf)) check_count(top, "top")
  order(-strength)[seq_len(min(top, length(strength)))]
}

strongest_note <- function(shown, fit) {
  d <- nrow(fit$rotation)
  if (length(shown) < d) {
    paste("strongest", format_count(length(shown)), "of", format_count(d), "variables")
  }
}
