# A figure says what a plot shows and nothing about how it is drawn, so base
# graphics and ggplot2 draw from the same numbers.
#   layers            drawn in order. The one named `main` takes `col`, `pch` and so on.
#   keys              each named after the layers' column that it turns into styles
#   reach             x and y values that the axes must hold, besides the marks
#   asp               the length of a y unit in x units, or NA
#   x_ticks, y_ticks  functions from the limits to the ticks, which names may label
#   note              small print that the reader needs, such as an ellipse's level
#   legend            the places that suit the legend, the better one first
# Where the layers have the factors `across` and `down`, the figure is a grid of panels.
new_figure <- function(layers, xlab, ylab, keys = NULL, reach = NULL, asp = NA, x_ticks = NULL,
                       y_ticks = NULL, note = NULL, legend = c("right", "bottom")) {
  list(
    layers = Filter(function(layer) NROW(layer$data) > 0L, layers), keys = keys, reach = reach,
    xlab = xlab, ylab = ylab, main = NULL, sub = NULL, xlim = NULL, ylim = NULL, asp = asp,
    x_ticks = x_ticks, y_ticks = y_ticks, note = join_notes(note), legend = legend
  )
}

is_grid <- function(figure) {
  !is.null(figure$layers$main$data$across)
}

# The kinds of layer, and their columns besides those of the keys:
#   points                  x, y
#   line                    x, y; one line for each `piece`, if that is given
#   bars, segments, arrows  from x0, y0 to x, y
#   rules                   x or y, right across the panel
#   labels                  label, for the spot x, y, on the side away from x0, y0
#   cells                   label, to fit the box from x0, y0 to x, y
# Marks that stand for rows of the data give each one's `row` in `about`, the other columns of
# those rows. Facets split such a layer, and repeat the others.
new_layer <- function(kind, ..., col = inks[["main"]], pch = 16L, cex = 1, lwd = 1, lty = 1L,
                      opacity = 1, about = NULL, row = NULL) {
  columns <- lapply(without_nulls(list(...)), unname)
  n <- if (all(lengths(columns) > 0L)) max(lengths(columns), 0L) else 0L
  is_short <- lengths(columns) != n
  columns[is_short] <- lapply(columns[is_short], rep, length.out = n)
  list(
    kind = kind, data = list2DF(columns), col = col, pch = pch, cex = cex, lwd = lwd, lty = lty,
    opacity = opacity, about = about, row = row
  )
}

without_nulls <- function(list) {
  Filter(Negate(is.null), list)
}

inks <- c(
  main = "#0072B2", accent = "#C44400", second = "#E69F00", alarm = "#A3142D", dark = "grey15",
  text = "grey30", absent = "grey65", guide = "grey80"
)

# The limits that the user set on the side "x" or "y", or else those that hold everything.
figure_limits <- function(figure, side) {
  given <- figure[[paste0(side, "lim")]]
  if (is.null(given)) range(layer_range(figure$layers, side), figure$reach[[side]]) else given
}

# A row of weight zero may have cells, and so scores, that are not finite.
layer_range <- function(layers, side) {
  columns <- lapply(layers, function(layer) .subset(layer$data, paste0(side, c("", "0"))))
  values <- unlist(columns, use.names = FALSE)
  range(if (is.finite(sum(values))) values else values[is.finite(values)])
}

# Lines of about 55 characters fit a figure that is one column of a journal wide.
join_notes <- function(notes) {
  text <- Reduce(function(text, note) {
    paste(text, note, sep = if (nchar(sub(".*\n", "", text)) + nchar(note) > 53L) ";\n" else "; ")
  }, notes)
  if (!is.null(text)) sub("^([a-z])(?=[a-z])", "\\U\\1", text, perl = TRUE)
}

# Points beyond this many are a crowd, in which shapes cannot be told apart.
crowd_size <- 3000L

# Marks shrink and fade as they multiply, so that a crowd shows its density.
point_layer <- function(x, y, ...) {
  crowding <- max(length(x) / 150, 1)
  new_layer(
    "points",
    x = x, y = y, ...,
    cex = max(0.9 * crowding^-0.2, 0.35), opacity = max(0.85 * crowding^-0.17, 0.25)
  )
}

label_layer <- function(xy, labels, from = c(0, 0), ...) {
  new_layer("labels", x = xy[, 1L], y = xy[, 2L], x0 = from[1L], y0 = from[2L], label = labels, ...)
}

# The arrows under `name`, and their labels.
arrow_layers <- function(tips, labels, col, from = c(0, 0), name = "arrows", lwd = 1.3, lty = 1L) {
  arrows <- new_layer(
    "arrows",
    x = tips[, 1L], y = tips[, 2L], x0 = from[1L], y0 = from[2L], col = col, lwd = lwd, lty = lty
  )
  labels <- label_layer(tips, labels, from, col = col, cex = 0.8)
  stats::setNames(list(arrows, labels), c(name, paste0(name, "_labels")))
}

guide_layer <- function(...) {
  new_layer("rules", ..., col = inks[["guide"]])
}

dashed_layer <- function(...) {
  new_layer("rules", ..., col = inks[["text"]], lty = 2L)
}

origin_layers <- function(...) {
  list(guide_layer(x = 0, ...), guide_layer(y = 0, ...))
}

unit_circle <- function() {
  turns <- seq(0, 2, length.out = 121L)
  cbind(cospi(turns), sinpi(turns))
}

whole_ticks <- function(limits) {
  if (diff(limits) <= 12) {
    return(seq(ceiling(limits[1L]), limits[2L]))
  }
  ticks <- unique(pmax(pretty(limits), 1))
  ticks[ticks >= limits[1L] & ticks <= limits[2L]]
}

named_ticks <- function(at, labels) {
  names(at) <- labels
  function(limits) at
}

# The text beside ticks.
tick_text <- function(ticks) {
  if (!is.null(names(ticks))) {
    return(names(ticks))
  }
  text <- format(ticks, trim = TRUE, digits = 12L, scientific = 3L)
  replace(text, text == "0e+00", "0")
}

# "PC1 (72.8%)"
component_titles <- function(fit, components) {
  percent <- 100 * variance_ratio(fit)[components]
  shown <- ifelse(percent < 0.05, "<0.1", sprintf("%.1f", percent))
  shown[percent < 100 - 1e-9 & percent >= 99.95] <- ">99.9"
  paste0(colnames(fit$rotation)[components], " (", shown, "%)")
}

# Long names lose their middle, since they often differ only at one end.
plot_text <- function(text, most = 30L) {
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
      "`", argument, "` must have length ", paste(unique(range(count)), collapse = " to "),
      " for this plot, not ", length(positions), "."
    )
  }
  positions
}

# By default the first few, as many as `usual`.
pick_components <- function(fit, components, count = NULL, usual = 2L) {
  held <- colnames(fit$rotation)
  if (length(held) < 2L && length(count) > 0L && !1L %in% count) {
    abort("This plot needs two components, and the fit holds one. Fit with `k = 2` or more.")
  }
  if (is.null(components)) components <- seq_len(min(length(held), usual))
  pick(components, held, "components", count)
}
