# The legend of base graphics. It stands in a margin, where it covers no data.

# Of the places that suit the figure, the one where the text can be largest.
measure_legend <- function(figure) {
  legends <- lapply(figure$legend, fit_legend, figure)
  if (length(legends) > 0L) legends[[which.max(vapply(legends, `[[`, 0, "cex"))]]
}

# The text shrinks until the legend takes at most 30% of the figure's width or height.
fit_legend <- function(place, figure) {
  is_below <- place == "bottom"
  room <- graphics::par("fin") / line_inches() * if (is_below) c(0.98, 0.3) else c(0.3, 0.8)
  for (cex in seq(0.85, 0.25, by = -0.05)) {
    blocks <- lapply(figure$keys, key_block, if (is_below) room[1L] / cex else 0)
    heights <- vapply(blocks, `[[`, 0, "height") + if (is_below) 0.1 else 0.5
    size <- cex * c(max(vapply(blocks, `[[`, 0, "width")) + 0.5, sum(heights))
    if (all(size <= room)) break
  }
  list(
    blocks = blocks, tops = cumsum(heights) - heights, size = size, cex = cex,
    side = if (is_below) 1L else 4L, lines = size[1L + is_below], kind = figure$layers$main$kind
  )
}

# Where a key's entries stand, in lines of text from its top left corner: in one row if `room`
# allows, and otherwise in as many columns as fit. A ramp's `bar` runs from x0, y0 to x, y.
key_block <- function(key, room) {
  width <- function(text) graphics::strwidth(text, "inches") / line_inches()
  is_titled <- any(key$title != "")
  title <- if (is_titled) width(key$title) + 0.7 else 0
  widths <- width(key$labels) + 1.5
  block <- if (is_ramp(key)) {
    along <- (key$breaks - key$limits[1L]) / diff(key$limits)
    span <- max(6, length(widths) * (max(widths) - 1))
    if (room > 0) {
      bar <- list(x0 = title + 0.5, x = title + 0.5 + span, y0 = 0.35, y = -0.35)
      list(x = bar$x0 + span * along - widths / 2 - 0.25, y = 0.9, bar = bar)
    } else {
      bar <- list(x0 = 0, x = 0.7, y0 = is_titled + 5, y = is_titled + 0)
      list(x = 0, y = bar$y0 - 5 * along, bar = bar)
    }
  } else if (title + sum(widths) + 0.5 <= room) {
    list(x = title + cumsum(widths) - widths, y = 0)
  } else {
    columns <- max((room - 0.5) %/% max(widths), 1)
    before <- seq_along(widths) - 1L
    list(x = before %% columns * max(widths), y = before %/% columns + is_titled)
  }
  right <- max(title, block$x + widths, block$bar$x)
  c(block, list(key = key, width = right, height = max(block$y, block$bar$y0) + 1))
}

draw_legend <- function(legend) {
  panel <- graphics::par("pin")
  margins <- graphics::par("mai")
  size <- legend$size * line_inches()
  step <- legend$cex * line_inches()
  corner <- panel + c(0.6, 0) * step
  if (legend$side == 1L) {
    # Centred under the panel, as far as the figure's edge allows.
    corner <- c(min((panel[1L] - size[1L]) / 2, panel[1L] + margins[4L] - size[1L]), size[2L])
    corner <- c(max(corner[1L], -margins[2L]) + 0.5 * step, corner[2L] - margins[1L])
  }
  before <- graphics::par(xpd = TRUE)
  on.exit(graphics::par(before))
  for (i in seq_along(legend$blocks)) {
    x <- function(lines) user_x(corner[1L] + step * lines)
    y <- function(lines) user_y(corner[2L] - step * (lines + legend$tops[i] + 0.5))
    draw_key(legend$blocks[[i]], x, y, legend)
  }
}

# `x` and `y` turn the block's lines into the plot's coordinates.
draw_key <- function(block, x, y, legend) {
  key <- block$key
  style <- utils::modifyList(list(col = inks[["dark"]], bg = NA, lty = 1L), key$styles)
  across <- rep_len(block$x, length(key$labels))
  down <- rep_len(block$y, length(key$labels))
  if (is_ramp(key)) {
    # The strips overlap, each reaching the bar's far end, so that no hairline shows between them.
    along <- (0:63) / 64
    is_below <- legend$side == 1L
    bar <- block$bar
    graphics::rect(
      x(bar$x0 + is_below * along * (bar$x - bar$x0)),
      y(bar$y0 + (!is_below) * along * (bar$y - bar$y0)), x(bar$x), y(bar$y),
      col = key_styles(key, key$limits[1L] + (0:63) / 63 * diff(key$limits))$col, border = NA
    )
  } else if (!is.null(style$pch)) {
    graphics::points(
      x(across + 0.35), y(down),
      col = style$col, pch = style$pch, bg = style$bg, cex = 1.2 * legend$cex
    )
  } else if (legend$kind == "line") {
    graphics::segments(
      x(across - 0.1), y(down), x(across + 0.8), y(down),
      col = style$col, lty = style$lty, lwd = 1.5
    )
  } else {
    graphics::rect(
      x(across), y(down - 0.25), x(across + 0.8), y(down + 0.25),
      col = style$col, border = NA
    )
  }
  graphics::text(
    x(c(across + 1, 0)), y(c(down, 0)), c(key$labels, key$title, "")[seq_len(length(down) + 1L)],
    adj = c(0, 0.5), cex = legend$cex
  )
}
