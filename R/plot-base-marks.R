# Draws a figure's layers with base graphics.

draw_layer <- function(layer, figure) {
  data <- layer$data
  for (column in intersect(names(figure$keys), names(data))) {
    styles <- key_styles(figure$keys[[column]], data[[column]])
    layer[names(styles)] <- styles
  }
  switch(layer$kind,
    points = draw_points(layer),
    line = draw_lines(layer),
    bars = draw_bars(layer, figure$settings$border),
    arrows = draw_arrows(layer),
    segments = graphics::segments(data$x0, data$y0, data$x, data$y, col = layer$col),
    rules = graphics::abline(
      h = data$y, v = data$x, col = layer$col, lty = layer$lty, lwd = layer$lwd, xpd = FALSE
    )
  )
}

# PostScript leaves out whatever is translucent, so there the colour is paled.
faded <- function(col, opacity) {
  if (all(opacity == 1)) {
    return(col)
  }
  col <- rep_len(col, max(length(col), length(opacity)))
  if (!isFALSE(grDevices::dev.capabilities()$semiTransparency)) {
    return(with_opacity(col, opacity))
  }
  grDevices::rgb(255 - opacity * (255 - t(grDevices::col2rgb(col))), maxColorValue = 255)
}

draw_points <- function(layer) {
  data <- layer$data
  n <- nrow(data)
  drawn <- list(rows = drawing_order(n, data$key), opacity = layer$opacity)
  if (n > 10000L) drawn <- thin_crowd(in_inches(data), drawn$rows, layer$opacity)
  if (length(drawn$rows) == 0L) {
    return(invisible())
  }
  of_rows <- function(values) if (length(values) <= 1L) values else rep_len(values, n)[drawn$rows]
  graphics::points(
    data$x[drawn$rows], data$y[drawn$rows],
    col = faded(of_rows(layer$col), drawn$opacity), pch = of_rows(layer$pch),
    cex = of_rows(layer$cex), lwd = layer$lwd, bg = c(of_rows(layer$bg), NA)
  )
}

# Of the points in each square of 1/50 inch only one is drawn, darker the more
# it stands for. A lone point is never lost, and nor is a rare group.
thin_crowd <- function(data, rows, opacity, per_inch = 50) {
  panel <- graphics::par("pin")
  rows <- rows[(is_within(data$x, 0, panel[1L]) & is_within(data$y, 0, panel[2L]))[rows]]
  square <- floor(per_inch * data$x) + floor(per_inch * data$y) * ceiling(per_inch * panel[1L] + 1)
  rare <- is_rare(nrow(data), data$key)
  square <- as.integer(2 * square[rows] + rare[rows])
  first <- match(square, square)
  counts <- tabulate(first, length(rows))
  kept <- counts > 0L
  darkness <- log(counts[kept]) / log(max(counts, 2L))
  darkness[rare[rows[kept]]] <- 1
  list(rows = rows[kept], opacity = opacity + (1 - opacity) * darkness)
}

draw_lines <- function(layer) {
  data <- layer$data
  for (rows in split(seq_len(nrow(data)), if (is.null(data$piece)) 1L else data$piece)) {
    ink <- faded(rep_len(layer$col, nrow(data))[rows[1L]], layer$opacity)
    lty <- rep_len(layer$lty, nrow(data))[rows[1L]]
    if (length(rows) > 1000L && lty %in% c(1L, "solid")) {
      # Devices take far longer over one long jagged line than over its pieces.
      from <- rows[-length(rows)]
      to <- rows[-1L]
      graphics::segments(
        data$x[from], data$y[from], data$x[to], data$y[to],
        col = ink, lwd = layer$lwd, lty = lty, lend = "butt"
      )
    } else {
      graphics::lines(data$x[rows], data$y[rows], col = ink, lwd = layer$lwd, lty = lty)
    }
  }
}

draw_bars <- function(layer, border) {
  data <- layer$data
  # On a log axis, bars rise from the panel's floor.
  if (graphics::par("ylog")) data$y0 <- 10^graphics::par("usr")[3L]
  graphics::rect(
    data$x0, data$y0, data$x, data$y,
    col = faded(layer$col, layer$opacity), border = if (is.null(border)) NA else border
  )
}

# An arrow too short to have a direction has no head either.
draw_arrows <- function(layer) {
  inches <- in_inches(layer$data)
  is_seen <- abs(inches$x - inches$x0) + abs(inches$y - inches$y0) > 0.01
  data <- layer$data[is_seen, ]
  graphics::arrows(
    data$x0, data$y0, data$x, data$y,
    length = 0.07, angle = 22, col = rep_len(layer$col, length(is_seen))[is_seen],
    lwd = layer$lwd, lty = layer$lty
  )
}

in_inches <- function(data) {
  panel <- graphics::par("pin")
  for (name in intersect(c("x", "x0"), names(data))) {
    data[[name]] <- panel[1L] * graphics::grconvertX(data[[name]], "user", "npc")
  }
  for (name in intersect(c("y", "y0"), names(data))) {
    data[[name]] <- panel[2L] * graphics::grconvertY(data[[name]], "user", "npc")
  }
  data
}

user_x <- function(inches) graphics::grconvertX(inches / graphics::par("pin")[1L], "npc", "user")
user_y <- function(inches) graphics::grconvertY(inches / graphics::par("pin")[2L], "npc", "user")

draw_labels <- function(layers) {
  if (!has_labels(layers)) {
    return(invisible())
  }
  scene <- lapply(Filter(is_in_scene, layers), function(layer) {
    replace(layer, "data", list(in_inches(scene_marks(layer$data, layer$kind))))
  })
  measure <- function(label) {
    list(width = graphics::strwidth(label, "inches"), height = graphics::strheight(label, "inches"))
  }
  placed <- place_labels(scene, graphics::par("pin"), measure)
  if (nrow(placed) == 0L) {
    return(invisible())
  }
  far <- placed[placed$has_leader, ]
  graphics::segments(
    user_x(far$spot_x), user_y(far$spot_y), user_x(far$edge_x), user_y(far$edge_y),
    col = far$col, lwd = 0.5
  )
  graphics::rect(
    user_x(placed$x - placed$w), user_y(placed$y - placed$h),
    user_x(placed$x + placed$w), user_y(placed$y + placed$h),
    col = faded("white", label_backing), border = NA
  )
  graphics::text(
    user_x(placed$x), user_y(placed$y), placed$label,
    col = placed$col, cex = placed$cex, adj = c(0.5, 0.5)
  )
}
