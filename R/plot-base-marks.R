# Draws a figure's layers and legend with base graphics.

draw_layer <- function(layer, figure) {
  data <- layer$data
  if (!is.null(data$key)) layer$col <- key_colours(figure$key, data$key)
  if (is.factor(data$key) && !isTRUE(layer$has_own_shapes)) {
    layer$pch <- figure$key$shapes[as.integer(data$key)]
  }
  switch(layer$kind,
    points = draw_points(layer, figure$settings$bg),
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

draw_points <- function(layer, bg) {
  data <- layer$data
  n <- nrow(data)
  drawn <- list(rows = drawing_order(data), opacity = layer$opacity)
  if (n > 10000L) drawn <- thin_crowd(in_inches(data), drawn$rows, layer$opacity)
  if (length(drawn$rows) == 0L) {
    return(invisible())
  }
  of_rows <- function(values) if (length(values) <= 1L) values else rep_len(values, n)[drawn$rows]
  graphics::points(
    data$x[drawn$rows], data$y[drawn$rows],
    col = faded(of_rows(layer$col), drawn$opacity), pch = of_rows(layer$pch),
    cex = of_rows(layer$cex), lwd = layer$lwd, bg = if (is.null(bg)) NA else of_rows(bg)
  )
}

# Of the points in each square of 1/50 inch only one is drawn, darker the more
# it stands for. A lone point is never lost, and nor is a rare group.
thin_crowd <- function(data, rows, opacity, per_inch = 50) {
  panel <- graphics::par("pin")
  rows <- rows[(is_within(data$x, 0, panel[1L]) & is_within(data$y, 0, panel[2L]))[rows]]
  square <- floor(per_inch * data$x) + floor(per_inch * data$y) * ceiling(per_inch * panel[1L] + 1)
  rare <- is_rare(data)
  square <- (2 * square + rare)[rows]
  first <- match(square, square)
  counts <- tabulate(first, length(rows))
  kept <- counts > 0L
  darkness <- log(counts[kept]) / log(max(counts, 2L))
  darkness[rare[rows[kept]]] <- 1
  list(rows = rows[kept], opacity = opacity + (1 - opacity) * darkness)
}

draw_lines <- function(layer) {
  data <- layer$data
  col <- rep_len(layer$col, nrow(data))
  for (rows in split(seq_len(nrow(data)), if (is.null(data$piece)) 1L else data$piece)) {
    ink <- faded(col[rows[1L]], layer$opacity)
    if (length(rows) > 1000L) {
      # Devices take far longer over one long jagged line than over its pieces.
      from <- rows[-length(rows)]
      to <- rows[-1L]
      graphics::segments(
        data$x[from], data$y[from], data$x[to], data$y[to],
        col = ink, lwd = layer$lwd, lty = layer$lty, lend = "butt"
      )
    } else {
      graphics::lines(data$x[rows], data$y[rows], col = ink, lwd = layer$lwd, lty = layer$lty)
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
  scene <- label_scene(layers)
  for (i in seq_along(scene)) scene[[i]]$data <- in_inches(scene[[i]]$data)
  if (length(scene) == 0L) {
    return(invisible())
  }
  measure <- function(label, cex) {
    list(
      width = graphics::strwidth(label, "inches", cex = cex),
      height = graphics::strheight(label, "inches", cex = cex)
    )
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

# The legend stands in the right margin, where it covers no data, and shrinks
# to fit a third of the figure's width.
measure_legend <- function(key, size) {
  line <- line_inches()
  width <- max(
    graphics::strwidth(key$labels, "inches") + 2.4 * line,
    graphics::strwidth(c(key$title, ""), "inches") + 1.4 * line
  )
  lines <- 1.5 + if (is_ramp(key)) 7 else length(key$labels)
  cex <- min(0.85, size[1L] / 3 / width, max(size[2L] - 4 * line, line) / (lines * line))
  list(cex = cex, width = cex * width)
}

draw_legend <- function(key, size) {
  step <- size$cex * line_inches()
  left <- graphics::par("pin")[1L] + 0.7 * step
  top <- graphics::par("pin")[2L] - 0.5 * step
  write <- function(x, y, text) {
    graphics::text(user_x(x), user_y(y), text, adj = c(0, 0.5), cex = size$cex, xpd = TRUE)
  }
  if (!is.null(key$title)) {
    write(left, top, key$title)
    top <- top - 1.15 * step
  }
  if (is_ramp(key)) {
    edges <- top - 6 * step * seq(1, 0, length.out = 65L)
    shades <- key_colours(key, seq(key$limits[1L], key$limits[2L], length.out = 64L))
    # Each strip reaches the top, so that no hairline shows between strips.
    graphics::rect(
      user_x(left), user_y(edges[-65L]), user_x(left + 0.7 * step), user_y(top),
      col = shades, border = NA, xpd = TRUE
    )
    heights <- top - 6 * step * (key$limits[2L] - key$breaks) / diff(key$limits)
  } else {
    heights <- top - step * (seq_along(key$labels) - 1)
    graphics::points(
      user_x(rep(left + 0.3 * step, length(heights))), user_y(heights),
      col = key$colours, pch = key$shapes, cex = 1.2 * size$cex, xpd = TRUE
    )
  }
  write(left + step, heights, key$labels)
}
