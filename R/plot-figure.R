# A figure says what a plot shows and nothing about how it is drawn, so base
# graphics and ggplot2 draw from the same numbers.
#   layers      drawn in order. The one named `main` takes `col`, `pch` and so on.
#   key         how the layers' `key` columns become colours, or NULL
#   asp         the length of a y unit in x units, or NA
#   x_ticks     a function from the limits to the ticks, or NULL
#   y_ticks     positions named by the text that they stand for, or NULL
#   note        small print that the reader needs, such as an ellipse's level
#   rows        set-aside columns aligned with the main layer, or NULL
new_figure <- function(layers, xlab, ylab, xlim = NULL, ylim = NULL, asp = NA, key = NULL,
                       x_ticks = NULL, y_ticks = NULL, note = NULL, rows = NULL) {
  layers <- Filter(function(layer) !is.null(layer) && nrow(layer$data) > 0L, layers)
  if (!is.null(note)) {
    note <- sub("^([a-z])(?=[a-z])", "\\U\\1", paste(note, collapse = "; "), perl = TRUE)
  }
  list(
    layers = layers, xlab = xlab, ylab = ylab, asp = asp, key = key,
    xlim = if (is.null(xlim)) layer_range(layers, c("x", "x0")) else xlim,
    ylim = if (is.null(ylim)) layer_range(layers, c("y", "y0")) else ylim,
    x_ticks = x_ticks, y_ticks = y_ticks, main = NULL, sub = NULL, rows = rows, note = note
  )
}

# The kinds of layer, and their columns besides an optional `key`:
#   points                  x, y
#   line                    x, y; one line for each `piece`, if that is given
#   bars, segments, arrows  from x0, y0 to x, y
#   rules                   x or y, right across the panel
#   labels                  label, for the spot x, y, on the side away from x0, y0
new_layer <- function(kind, ..., col = inks[["main"]], pch = 16L, cex = 1, lwd = 1, lty = 1L,
                      opacity = 1) {
  columns <- Filter(Negate(is.null), list(...))
  n <- if (min(lengths(columns)) == 0L) 0L else max(lengths(columns))
  columns <- lapply(columns, function(values) {
    if (length(values) == n) unname(values) else rep(unname(values), length.out = n)
  })
  list(
    kind = kind, data = list2DF(columns), col = col, pch = pch, cex = cex, lwd = lwd, lty = lty,
    opacity = opacity
  )
}

inks <- c(
  main = "#0072B2", accent = "#C44400", second = "#E69F00", alarm = "#A3142D", dark = "grey15",
  text = "grey30", absent = "grey65", guide = "grey80"
)

layer_range <- function(layers, columns) {
  ends <- lapply(layers, function(layer) {
    values <- unlist(.subset(layer$data, columns), use.names = FALSE)
    # A row of weight zero may have cells, and so scores, that are not finite.
    values <- values[is.finite(values)]
    if (length(values) > 0L) c(min(values), max(values))
  })
  range(unlist(ends))
}

widen <- function(limits, share) {
  limits + c(-share, share) * diff(limits)
}

# Points beyond this many are a crowd, in which shapes cannot be told apart.
crowd_size <- 3000L

# Marks shrink and fade as they multiply, so that a crowd shows its density.
point_layer <- function(x, y, key = NULL, col = inks[["main"]]) {
  crowding <- max(length(x) / 150, 1)
  new_layer(
    "points",
    x = x, y = y, key = key, col = col,
    cex = max(0.9 * crowding^-0.2, 0.35), opacity = max(0.85 * crowding^-0.17, 0.25)
  )
}

label_layer <- function(xy, names, from = c(0, 0), ..., most = 22L) {
  label <- plot_text(names, most)
  new_layer("labels", x = xy[, 1L], y = xy[, 2L], x0 = from[1L], y0 = from[2L], label = label, ...)
}

# The arrows under `name`, and their labels.
arrow_layers <- function(tips, names, col, from = c(0, 0), name = "arrows", lwd = 1.3) {
  arrows <- new_layer(
    "arrows",
    x = tips[, 1L], y = tips[, 2L], x0 = from[1L], y0 = from[2L], col = col, lwd = lwd
  )
  labels <- label_layer(tips, names, from, col = col, cex = 0.8)
  stats::setNames(list(arrows, labels), c(name, paste0(name, "_labels")))
}

guide_layer <- function(x = NULL, y = NULL) {
  new_layer("rules", x = x, y = y, col = inks[["guide"]])
}

whole_ticks <- function(limits) {
  if (diff(limits) <= 12) {
    return(seq(ceiling(limits[1L]), limits[2L]))
  }
  ticks <- unique(pmax(pretty(limits), 1))
  ticks[ticks >= limits[1L] & ticks <= limits[2L]]
}

# "PC1 (72.8%)"
component_titles <- function(fit, components) {
  percent <- 100 * variance_ratio(fit)[components]
  shown <- ifelse(percent < 0.05, "<0.1", sprintf("%.1f", percent))
  shown[percent < 100 - 1e-9 & percent >= 99.95] <- ">99.9"
  paste0(colnames(fit$rotation)[components], " (", shown, "%)")
}

# Long names lose their middle, since they often differ only at one end.
plot_text <- function(text, most = 28L) {
  text <- encodeString(as.character(text), na.encode = FALSE)
  text[is.na(text)] <- "NA"
  size <- nchar(text)
  long <- size > most
  half <- (most - 3L) %/% 2L
  ends <- substring(text[long], size[long] - half + 1L)
  text[long] <- paste0(substr(text[long], 1L, half), "...", ends)
  text
}

# The positions of the things that the user picked by number or by name.
pick <- function(picked, names, argument, count = NULL) {
  positions <- if (is.character(picked)) {
    match(picked, names)
  } else if (is.numeric(picked)) {
    match(picked, seq_along(names))
  }
  if (length(positions) == 0L || anyNA(positions) || anyDuplicated(positions) > 0L) {
    abort(
      "`", argument, "` must be distinct numbers from 1 to ", format_count(length(names)),
      ", or names such as ", enumerate(names[1L]), "."
    )
  }
  if (!is.null(count) && !length(positions) %in% count) {
    abort(
      "`", argument, "` must have length ", paste(count, collapse = " or "), " for this plot, not ",
      length(positions), "."
    )
  }
  positions
}

pick_components <- function(fit, components, count = NULL) {
  held <- colnames(fit$rotation)
  if (identical(count, 2L) && length(held) < 2L) {
    abort("This plot needs two components, and the fit holds one. Fit with `k = 2` or more.")
  }
  if (is.null(components)) components <- seq_len(min(length(held), 2L))
  pick(components, held, "components", count)
}
