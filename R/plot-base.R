# Draws a figure with base graphics.

window_arguments <- c("axes", "ann", "frame.plot", "log")
house_style <- list(las = 1L, mgp = c(2.1, 0.55, 0), tcl = -0.3, cex.axis = 0.85, bty = "l")

# The graphical parameters that can be set for one plot and then set back.
par_arguments <- c(
  "adj", "bty", "cex.axis", "cex.lab", "cex.main", "cex.sub", "col.axis", "col.lab", "col.main",
  "col.sub", "family", "font", "font.axis", "font.lab", "font.main", "font.sub", "lab", "las",
  "lend", "ljoin", "mar", "mgp", "pty", "tcl", "xaxs", "xaxt", "xpd", "yaxs", "yaxt"
)
base_arguments <- c(window_arguments, par_arguments, "bg", "border")

draw_figure <- function(figure, first = NULL, last = NULL) {
  settings <- figure$settings
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  wanted <- utils::modifyList(unset_house_style(), settings[names(settings) %in% par_arguments])
  before <- graphics::par(union(names(wanted), c("mar", "mgp")))
  on.exit(graphics::par(before), add = TRUE)
  graphics::par(wanted)
  sizes <- open_frame(figure)
  if (shows_titles(figure)) draw_titles(figure, sizes)
  if (!is.null(sizes$legend)) draw_legend(sizes$legend)
  draw <- if (is_grid(figure)) draw_grid else draw_panel
  draw(figure, sizes, first, last)
  invisible(figure$layers$main$data)
}

draw_panel <- function(figure, sizes, first, last, sides = 1:2) {
  force(first)
  for (layer in figure$layers) draw_layer(layer, figure)
  draw_labels(figure$layers)
  force(last)
  settings <- figure$settings
  if (!isFALSE(settings$axes)) for (side in sides) draw_axis(figure, side, sizes$tick_cex[side])
  if (isTRUE(c(settings$frame.plot, settings$axes, TRUE)[1L])) graphics::box(col = inks[["text"]])
}

# The panels of a grid share the frame's room. The outer ones have the axes and their titles.
draw_grid <- function(figure, sizes, first, last) {
  cells <- unique(figure$layers[[1L]]$data[c("across", "down")])
  count <- nlevels(cells$down)
  outer <- graphics::par("mai")
  step <- rev(graphics::par("pin")) / (count - 0.08)
  cex <- fitting_size(c(levels(cells$across), levels(cells$down)), 0.9 * min(step))
  for (i in seq_len(nrow(cells))) {
    cell <- cells[i, ]
    beside <- c(count - as.integer(cell$down), as.integer(cell$across) - 1L)
    panel <- figure
    panel$layers <- without_nulls(lapply(figure$layers, function(layer) {
      layer$data <- layer$data[layer$data$across == cell$across & layer$data$down == cell$down, ]
      if (nrow(layer$data) > 0L) layer
    }))
    open_window(panel, mai = outer + step * c(beside, count - 1 - beside))
    draw_panel(panel, sizes, first, last, which(beside == 0))
    is_titled <- beside == 0 & c(identical(figure$xlab, ""), identical(figure$ylab, ""))
    titles <- ifelse(is_titled, c(as.character(cell$across), as.character(cell$down)), "")
    if (shows_titles(figure)) draw_axis_titles(titles[1L], titles[2L], sizes, c(cex, cex))
  }
}

shows_titles <- function(figure) {
  !isFALSE(figure$settings$ann) && graphics::par("ann")
}

# What the user has set with par() wins over the house style.
unset_house_style <- function() {
  factory <- list(las = 0L, mgp = c(3, 1, 0), tcl = -0.5, cex.axis = 1, bty = "o")
  house_style[mapply(identical, graphics::par(names(factory)), factory)]
}

line_inches <- function() {
  graphics::par("cin")[2L] * graphics::par("cex") * graphics::par("mex")
}

# The margins depend on the panel's size and ticks, which are known only once it
# is open. So the panel opens without margins, is measured, and opens again.
open_frame <- function(figure) {
  own_margins <- graphics::par("mar")
  figure[c("xlim", "ylim")] <- lapply(c("x", "y"), figure_limits, figure = figure)
  open_window(figure, mar = rep(0, 4L), new = graphics::par("new"))
  sizes <- measure_frame(figure)
  is_titled <- is_grid(figure) | !c(identical(figure$xlab, ""), identical(figure$ylab, ""))
  title <- (graphics::par("cex.lab") + 0.3) * is_titled
  heading <- if (is.null(figure$main)) 0 else 0.6 + 1.2 * count_lines(figure$main)
  margins <- c(
    graphics::par("mgp")[1L] + if (is.null(figure$sub)) title[1L] else 2.3,
    sizes$ylab_line + title[2L], 0.8 + 0.7 * count_lines(figure$note) + heading, 1
  )
  legend <- sizes$legend
  if (!is.null(legend)) margins[legend$side] <- legend$lines + (legend$side == 1L) * margins[1L]
  if (!identical(own_margins, c(5.1, 4.1, 4.1, 2.1))) {
    margins <- pmax(own_margins, margins * (1:4 %in% legend$side))
    sizes$ylab_line <- max(min(sizes$ylab_line, margins[2L] - 1.1), 0)
  }
  needed <- c(margins[2L] + margins[4L], margins[1L] + margins[3L]) * line_inches()
  margins <- margins * min(1, 0.85 * graphics::par("fin") / needed)
  open_window(figure, mar = margins)
  sizes
}

count_lines <- function(text) {
  if (is.character(text)) length(unlist(strsplit(text, "\n", fixed = TRUE))) else length(text)
}

# Opens a panel with the margins in `...`, by default on top of the one before.
open_window <- function(figure, ..., new = TRUE) {
  limits <- lapply(c("x", "y"), window_limits, figure)
  graphics::par(..., new = new)
  graphics::plot.new()
  graphics::par(new = FALSE)
  graphics::plot.window(limits[[1L]], limits[[2L]], c(figure$settings$log, "")[1L], figure$asp)
}

window_limits <- function(side, figure) {
  limits <- figure_limits(figure, side)
  if (!any(grepl(side, figure$settings$log, fixed = TRUE))) {
    return(limits)
  }
  values <- figure$layers$main$data[[side]]
  if (any(values < 0, na.rm = TRUE) || max(limits) <= 0) {
    abort("The ", side, " axis has negative values, which `log` cannot show. Leave it out.")
  }
  replace(limits, limits <= 0, min(values[values > 0], max(limits), na.rm = TRUE) / 2)
}

axis_ticks <- function(figure, side) {
  ticks <- figure[[c("x_ticks", "y_ticks")[side]]]
  is_plain <- is.null(ticks) || graphics::par(c("xlog", "ylog")[side])
  if (is_plain) graphics::axTicks(side) else ticks(sort(figure_limits(figure, c("x", "y")[side])))
}

# Names at the ticks shrink until all fit, and take at most a third of the figure's width.
measure_frame <- function(figure) {
  size <- graphics::par("fin")
  cex <- graphics::par("cex.axis")
  legend <- measure_legend(figure)
  ticks <- axis_ticks(figure, 2L)
  main <- figure$layers$main$data
  each <- if (is_grid(figure)) lapply(split(main$y, main$down), pretty, 3L) else list(ticks)
  width <- max(graphics::strwidth(unlist(lapply(each, tick_text)), "inches", cex = cex))
  shrink <- c(1, 1)
  if (!is.null(names(ticks))) {
    taken <- line_inches() * (c(1.7, 4.5) + c(4L, 1L) %in% legend$side * sum(legend$lines))
    row_height <- max((size[2L] - taken[2L]) / line_inches(), 2) / length(ticks)
    shrink[2L] <- min(1, 0.36 * size[1L] / width, row_height / (0.8 * cex))
    across <- c(names(axis_ticks(figure, 1L)), " ")
    needed <- 1.15 * length(across[-1L]) * max(graphics::strwidth(across, "inches", cex = cex))
    shrink[1L] <- min(1, max(size[1L] - shrink[2L] * width - taken[1L], 0.1) / needed)
  }
  is_upright <- graphics::par("las") %in% 1:2 || !is.null(names(ticks))
  tick_lines <- if (is_upright) shrink[2L] * width / line_inches() else 1
  ylab_line <- graphics::par("mgp")[2L] + tick_lines + 0.6
  list(tick_cex = cex * shrink, ylab_line = ylab_line, legend = legend)
}

draw_axis <- function(figure, side, cex) {
  ticks <- axis_ticks(figure, side)
  is_named <- !is.null(names(ticks))
  graphics::axis(
    side, ticks, tick_text(ticks),
    lwd = 0, lwd.ticks = 1, col.ticks = inks[["text"]], cex.axis = cex,
    las = if (is_named && side == 2L) 1L, gap.axis = if (is_named) -1 else NA
  )
}

fitting_size <- function(text, inches, cex = graphics::par("cex.lab")) {
  min(cex, inches / graphics::strwidth(text, "inches"))
}

draw_axis_titles <- function(xlab, ylab, sizes, cex) {
  graphics::title(xlab = xlab, cex.lab = cex[1L])
  graphics::title(ylab = ylab, line = sizes$ylab_line, cex.lab = cex[2L])
}

draw_titles <- function(figure, sizes) {
  # A title is centred on the panel, and shrinks where it would leave the figure.
  margins <- graphics::par("mai")
  spans <- graphics::par("pin") + 1.9 * pmin(margins[c(2L, 1L)], margins[c(4L, 3L)])
  cex <- c(fitting_size(figure$xlab, spans[1L]), fitting_size(figure$ylab, spans[2L]))
  draw_axis_titles(figure$xlab, figure$ylab, sizes, cex)
  graphics::title(sub = figure$sub)
  graphics::title(main = figure$main, line = 0.7 + 0.75 * count_lines(figure$note))
  if (!is.null(figure$note)) {
    cex <- fitting_size(figure$note, graphics::par("pin")[1L] + 0.8 * margins[2L], 0.75)
    graphics::mtext(
      figure$note,
      line = 0.2, adj = 1, las = 0L, cex = cex * graphics::par("cex"), col = inks[["text"]]
    )
  }
}
