# Figures with a bar or an arrow for each variable.

most_bars <- 60L

loadings_figure <- function(fit, components = NULL, top = NULL, labels = NULL, style = NULL) {
  if (!is.null(style)) check_choice(style, c("bars", "lines", "heatmap"), "style")
  usual <- if (identical(style, "heatmap")) mapped_components(fit) else 2L
  components <- pick_components(fit, components, usual = usual)
  loadings <- fit$loadings[, components, drop = FALSE]
  if (is.null(style) && is.null(top) && length(components) > 3L && nrow(loadings) %in% 21:60) {
    style <- if (!column_axis(fit)$is_signal) "heatmap"
  }
  if (identical(style, "heatmap")) {
    return(loadings_map(fit, loadings, top, labels))
  }
  colnames(loadings) <- component_titles(fit, components)
  variables_figure(fit, loadings, "Loading", top, labels, style)
}

# The columns of `values` as bars beside the variables' names, or as lines along the variables.
# A `mark` is a value to draw a dashed line at.
variables_figure <- function(fit, values, title, top, labels, style = NULL, mark = NULL,
                             note = NULL) {
  axis <- column_axis(fit)
  if (is.null(style) && is.null(top) && is.null(labels) && axis$is_signal) style <- "lines"
  usual <- if (identical(style, "lines")) Inf else 20L
  shown <- pick_variables(fit, abs(values), if (is.null(top)) usual else top)
  note <- c(note, top_note(shown, nrow(values), top))
  if (is.null(style)) style <- if (length(shown) > most_bars) "lines" else "bars"
  # Sizes read best in their order, and signed values in that of the columns.
  if (style == "lines" || (is.null(mark) && !is.character(top))) shown <- sort(shown)
  values <- values[shown, , drop = FALSE]
  keys <- list(key = new_key(coded_factor(col(values), colnames(values))))
  series <- keys$key$values
  if (style == "lines") {
    main <- new_layer("line", x = axis$at[shown], y = c(values), key = series, piece = series)
    layers <- list(guide_layer(y = 0), main = main, dashed_layer(y = mark))
    return(new_figure(
      layers, axis$title, title, keys,
      x_ticks = axis$ticks, note = note, legend = c("bottom", "right")
    ))
  }
  rows <- rev(seq_along(shown))
  thickness <- 0.8 / ncol(values)
  upper <- rows + 0.4 - thickness * (c(col(values)) - 1)
  main <- new_layer("bars", x0 = 0, x = c(values), y0 = upper - thickness, y = upper, key = series)
  zero <- new_layer("rules", x = 0, col = inks[["text"]])
  layers <- list(main = main, zero, dashed_layer(x = mark))
  new_figure(
    layers, title, "", keys,
    y_ticks = named_ticks(rows, variable_labels(fit, labels, shown)), note = note,
    legend = c("bottom", "right")
  )
}

# Where the columns stand along an axis, and whether they are samples of one signal. Names such as
# "900 nm" or "X4000.5" give the places. Numbers that count, or that may be identifiers, make a
# signal only if the first component is smooth along them.
column_axis <- function(fit) {
  names <- rownames(fit$rotation)
  d <- nrow(fit$rotation)
  axis <- list(at = seq_len(d), title = "Column", ticks = whole_ticks)
  axis$is_signal <- is.null(names) && d > most_bars
  pattern <- "^(.*?)((?:^-)?\\d+(?:\\.\\d+)?)(.*)$"
  if (d <= 20L || is.null(names) || !all(grepl(pattern, names, perl = TRUE))) {
    return(axis)
  }
  at <- as.double(sub(pattern, "\\2", names, perl = TRUE))
  steps <- diff(at) * sign(at[d] - at[1L])
  wording <- unique(sub(pattern, "\\1\\3", names, perl = TRUE))
  if (length(wording) > 1L || !all(steps > 0)) {
    return(axis)
  }
  first <- fit$rotation[, 1L]
  is_smooth <- sum(diff(first)^2) < 0.5 * sum((first - mean(first))^2)
  unit <- trimws(sub(pattern, "\\3", names[1L], perl = TRUE), whitespace = "[ ._]")
  is_measured <- any(at != round(at)) || (min(steps) > 1 && max(steps) < 2 * min(steps))
  title <- if (unit == "nm") "Wavelength (nm)" else paste0("Column", sub("(.+)", " (\\1)", unit))
  list(
    at = at, title = plot_text(title), ticks = if (!is_measured) whole_ticks,
    is_signal = is_measured || unit == "nm" || (is_smooth && (d > most_bars || min(at) > 1))
  )
}

circle_figure <- function(fit, components = NULL, top = NULL, labels = NULL, newdata = NULL) {
  components <- pick_components(fit, components, count = 2L)
  k <- max(components)
  in_plane <- function(table) matrix(table$correlation, ncol = k)[, components, drop = FALSE]
  correlations <- in_plane(variables(fit, k = k))
  shown <- plane_variables(fit, abs(correlations), top, usual = 15L)
  others <- correlations[-shown, , drop = FALSE]
  circle <- unit_circle()
  layers <- c(origin_layers(), list(
    circle = new_layer("line", x = circle[, 1L], y = circle[, 2L], col = inks[["absent"]]),
    others = point_layer(others[, 1L], others[, 2L], col = inks[["absent"]])
  ))
  if (!is.null(newdata)) {
    added <- variables(fit, newdata, k)
    names <- plot_text(added$variable[added$component == 1L])
    added <- arrow_layers(in_plane(added), names, inks[["main"]], name = "new", lty = 2L)
    layers <- c(layers, added)
  }
  tips <- correlations[shown, , drop = FALSE]
  arrows <- arrow_layers(tips, variable_labels(fit, labels, shown), inks[["accent"]], name = "main")
  note <- top_note(shown, nrow(correlations), top)
  titles <- paste("Correlation with", component_titles(fit, components))
  new_figure(
    c(layers, arrows), titles[1L], titles[2L],
    reach = list(x = c(-1.15, 1.15), y = c(-1.1, 1.1)), asp = 1,
    x_ticks = function(limits) pretty(clamp(limits, 1)),
    note = c(note, if (!is.null(newdata)) "dashed: supplementary")
  )
}

# The variables that `top` names, or that many of the strongest. The columns of `strength` take
# turns to pick, so that a weak component is described too.
pick_variables <- function(fit, strength, top, candidates = seq_len(nrow(strength))) {
  if (is.character(top)) {
    return(pick(top, variable_names(fit), "top"))
  }
  if (!identical(top, Inf)) check_count(top, "top")
  strength <- strength[candidates, , drop = FALSE]
  places <- lapply(seq_len(ncol(strength)), function(j) order(order(-strength[, j])))
  ranking <- order(do.call(pmin, places), places[[1L]])
  candidates[ranking[seq_len(min(top, length(ranking)))]]
}

# The strongest in a plane and along each of its axes. Leaving out only a few would gain nothing.
plane_variables <- function(fit, strength, top, usual, candidates = seq_len(nrow(strength))) {
  if (is.null(top)) top <- if (length(candidates) <= usual + 5L) Inf else usual
  pick_variables(fit, cbind(rowSums(strength^2), strength), top, candidates)
}

top_note <- function(shown, d, top) {
  count <- paste(format_count(length(shown)), "of", format_count(d), "variables")
  if (length(shown) < d) paste0(if (!is.character(top)) "strongest ", count)
}

# The text for the variables that are `shown`: their names, or the user's `labels`.
variable_labels <- function(fit, labels, shown, argument = "labels") {
  names <- variable_names(fit)
  if (is.null(labels)) {
    return(plot_text(names[shown]))
  }
  if (is.null(names(labels)) && length(labels) == length(names)) {
    return(plot_text(labels[shown], 60L))
  }
  if (!is.character(labels) || !any(names(labels) %in% names)) {
    abort(
      "`", argument, "` must be text named by variables, or one label for each of ",
      count_of(length(names), "variable"), ", not ", describe(labels), "."
    )
  }
  given <- labels[match(names[shown], names(labels))]
  ifelse(is.na(given), plot_text(names[shown]), plot_text(given, 60L))
}
