# Placing labels so that none leaves the panel or covers another. Both
# renderers call this as they draw, when the panel's size is known.

# The opacity of the white that keeps a label legible on top of points.
label_backing <- 0.6

has_labels <- function(layers) {
  any(vapply(layers, is_text, NA))
}

is_text <- function(layer) {
  layer$kind %in% c("labels", "cells")
}

# The scene is the labels and the marks that they should keep clear of.
is_in_scene <- function(layer) {
  is_text(layer) || layer$kind %in% c("points", "arrows")
}

# A sample of the points stands for a crowd.
scene_marks <- function(data, kind) {
  n <- nrow(data)
  if (kind == "points" && n > 400L) data[round(seq(1, n, length.out = 400L)), ] else data
}

# The scene and the panel are in inches, and so are the `width` and `height`
# from `measure(label)`. The result has each placed label's style, centre
# and half sizes, and a leader line from its spot to its edge.
place_labels <- function(scene, panel, measure) {
  labels <- do.call(rbind, lapply(unname(Filter(is_text, scene)), function(layer) {
    # A row may go without its name, but an arrow means nothing without one.
    reach <- if (is.null(layer$row)) 1.3 else 0.7
    style <- list(col = layer$col, cex = layer$cex[1L], reach = reach)
    style <- lapply(style, rep_len, nrow(layer$data))
    sizes <- lapply(measure(layer$data$label), `*`, layer$cex[1L])
    list2DF(c(layer$data[c("x", "y", "x0", "y0", "label")], style, sizes))
  }))
  if (scene[[1L]]$kind == "cells") {
    return(centred_labels(labels))
  }
  labels <- labels[is_within(labels$x, 0, panel[1L]) & is_within(labels$y, 0, panel[2L]), ]
  # Text shrinks where it would otherwise fill the panel.
  shrink <- sqrt(clamp(0.1 * prod(panel) / sum(labels$width * labels$height), 1))
  sizes <- c("cex", "width", "height")
  labels[sizes] <- lapply(labels[sizes], `*`, max(shrink, 0.75))
  marks <- do.call(rbind, lapply(Filter(Negate(is_text), scene), marks_to_avoid))
  boxes <- matrix(NA_real_, nrow(labels), 4L, dimnames = list(NULL, c("x", "y", "w", "h")))
  for (i in seq_len(nrow(labels))) {
    taken <- boxes[!is.na(boxes[, 1L]), , drop = FALSE]
    boxes[i, ] <- best_box(lapply(labels, `[`, i), taken, marks, panel)
  }
  placed <- cbind(labels[c("label", "col", "cex")], boxes, spot_x = labels$x, spot_y = labels$y)
  placed <- placed[!is.na(placed$x), ]
  placed$edge_x <- placed$x + clamp(placed$spot_x - placed$x, placed$w)
  placed$edge_y <- placed$y + clamp(placed$spot_y - placed$y, placed$h)
  gaps <- sqrt((placed$edge_x - placed$spot_x)^2 + (placed$edge_y - placed$spot_y)^2)
  placed$has_leader <- gaps > 0.08
  placed
}

# Text in the middle of cells, all at the size that fits each. Too small to read, it is left out.
centred_labels <- function(labels) {
  across <- abs(labels$x - labels$x0) / labels$width
  cex <- min(0.75, 0.9 * across, 0.72 * abs(labels$y - labels$y0) / labels$height)
  x <- (labels$x + labels$x0) / 2
  y <- (labels$y + labels$y0) / 2
  data.frame(
    labels[c("label", "col")], cex, x, y,
    w = 0, h = 0, spot_x = x, spot_y = y, edge_x = x, edge_y = y, has_leader = FALSE
  )[rep(cex >= 0.4, length(x)), ]
}

is_within <- function(values, low, high) {
  is.finite(values) & values >= low & values <= high
}

clamp <- function(values, limit) {
  pmax.int(pmin.int(values, limit), -limit)
}

# Spots that a label should rather not cover, each with the cost of doing so.
marks_to_avoid <- function(layer) {
  data <- layer$data
  if (layer$kind == "points") {
    return(cbind(data$x, data$y, min(0.6, 30 / nrow(data))))
  }
  along <- rep(seq(0, 1, length.out = 25L), each = nrow(data))
  cbind(data$x0 + along * (data$x - data$x0), data$y0 + along * (data$y - data$y0), 0.3)
}

# Tries rings of places around a label's spot, nearest first. Gives the centre
# and half sizes of the cheapest free one, or NA where none is free.
best_box <- function(label, taken, marks, panel) {
  w <- label$width / 2 + 0.015
  h <- label$height / 2 + 0.02
  turn <- seq.int(-7, 8) * pi / 8
  angle <- atan2(label$y - label$y0, label$x - label$x0) + turn
  near <- abs(marks[, 1L] - label$x) < 2 * w + label$reach &
    abs(marks[, 2L] - label$y) < 2 * h + label$reach
  marks <- marks[which(near), , drop = FALSE]
  best <- list(cost = Inf, box = rep(NA_real_, 4L))
  for (gap in c(0.035, 0.1, 0.2, 0.32, 0.48, 0.7, 0.9, 1.1, 1.3)) {
    if (best$cost <= 3 * gap || gap > label$reach) break
    x <- label$x + clamp(1.5 * cos(angle), 1) * w + gap * cos(angle)
    y <- label$y + clamp(1.5 * sin(angle), 1) * h + gap * sin(angle)
    covered <- marks[, 3L] * overlaps(marks, x, y, w + 0.02, h + 0.02)
    clashes <- overlaps(taken, x, y, taken[, "w"] + w, taken[, "h"] + h)
    is_inside <- is_within(x, w, panel[1L] - w) & is_within(y, h, panel[2L] - h)
    is_free <- is_inside & colSums(clashes) == 0
    cost <- replace(3 * gap + 0.04 * abs(turn) + colSums(covered), !is_free, Inf)
    i <- which.min(cost)
    if (cost[i] < best$cost) best <- list(cost = cost[i], box = c(x[i], y[i], w, h))
  }
  best$box
}

# Whether each spot (rows) is within reach of each place (columns).
overlaps <- function(spots, x, y, reach_x, reach_y) {
  n <- nrow(spots)
  is_near <- abs(spots[, 1L] - rep(x, each = n)) < reach_x &
    abs(spots[, 2L] - rep(y, each = n)) < reach_y
  matrix(is_near, n, length(x))
}
