# Placing labels so that none leaves the panel or covers another. Both
# renderers call this as they draw, when the panel's size is known.

# The opacity of the white that keeps a label legible on top of points.
label_backing <- 0.6

# The layers that bear on the labels' places, or none if there are no labels.
# A sample of the points stands for a crowd.
label_scene <- function(layers, most_points = 400L) {
  kinds <- vapply(layers, `[[`, "", "kind")
  if (!any(kinds == "labels")) {
    return(list())
  }
  lapply(layers[kinds %in% c("labels", "points", "arrows")], function(layer) {
    if (layer$kind == "points") {
      n <- nrow(layer$data)
      spots <- layer$data[round(seq(1, n, length.out = min(n, most_points))), ]
      layer$data <- list2DF(list(x = spots$x, y = spots$y, x0 = spots$x, y0 = spots$y))
    }
    layer
  })
}

# The scene and the panel are in inches, and so are the `width` and `height`
# from `measure(label, cex)`. The result has each placed label's style, centre
# and half sizes, and a leader line from its spot to its edge.
place_labels <- function(scene, panel, measure) {
  is_text <- vapply(scene, function(layer) layer$kind == "labels", NA)
  labels <- do.call(rbind, lapply(unname(scene[is_text]), function(layer) {
    style <- lapply(list(col = layer$col, cex = layer$cex[1L]), rep_len, nrow(layer$data))
    list2DF(c(layer$data, style, measure(layer$data$label, layer$cex[1L])))
  }))
  labels <- labels[is_within(labels$x, 0, panel[1L]) & is_within(labels$y, 0, panel[2L]), ]
  # Text shrinks where it would otherwise fill the panel.
  shrink <- sqrt(clamp(0.1 * prod(panel) / sum(labels$width * labels$height), 1))
  sizes <- c("cex", "width", "height")
  labels[sizes] <- lapply(labels[sizes], `*`, max(shrink, 0.75))
  marks <- do.call(rbind, lapply(scene[!is_text], marks_to_avoid))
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
  near <- abs(marks[, 1L] - label$x) < 2 * w + 0.7 & abs(marks[, 2L] - label$y) < 2 * h + 0.7
  marks <- marks[which(near), , drop = FALSE]
  best <- list(cost = Inf, box = rep(NA_real_, 4L))
  for (gap in c(0.035, 0.1, 0.2, 0.32, 0.48, 0.7)) {
    if (best$cost <= 3 * gap) break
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
