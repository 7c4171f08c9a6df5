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
  keeps_margins <- !identical(graphics::par("mar"), c(5.1, 4.1, 4.1, 2.1))
  sizes <- open_panel(figure, keeps_margins)
  force(first)
  for (layer in figure$layers) draw_layer(layer, figure)
  draw_labels(figure$layers)
  force(last)
  if (!isFALSE(settings$axes)) draw_axes(figure, sizes)
  if (isTRUE(c(settings$frame.plot, settings$axes, TRUE)[1L])) graphics::box(col = inks[["text"]])
  if (!isFALSE(settings$ann) && graphics::par("ann")) draw_titles(figure, sizes)
  if (figure$has_legend) draw_legend(figure$key, sizes$legend)
  invisible(figure$layers$main$data)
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
open_panel <- function(figure, keeps_margins) {
  own_margins <- graphics::par(mar = rep(0, 4L))$mar
  graphics::plot.new()
  set_window(figure)
  sizes <- measure_panel(figure)
  title_lines <- if (is.null(figure$main)) 0 else 0.6 + 1.2 * count_lines(figure$main)
  margins <- c(
    graphics::par("mgp")[1L] + graphics::par("cex.lab") + 0.3 + !is.null(figure$sub),
    sizes$ylab_line + if (identical(figure$ylab, "")) 0 else graphics::par("cex.lab") + 0.3,
    0.8 + title_lines + 0.6 * !is.null(figure$note), 1
  )
  if (keeps_margins) margins <- own_margins
  if (keeps_margins) sizes$ylab_line <- max(min(sizes$ylab_line, margins[2L] - 1.1), 0)
  if (figure$has_legend) margins[4L] <- max(margins[4L], sizes$legend$width / line_inches())
  room <- graphics::par("fin") / line_inches()
  needed <- c(margins[2L] + margins[4L], margins[1L] + margins[3L])
  graphics::par(mar = margins * min(1, 0.85 * room / needed), new = TRUE)
  graphics::plot.new()
  graphics::par(new = FALSE)
  set_window(figure)
  sizes
}

count_lines <- function(text) {
  if (is.character(text)) length(unlist(strsplit(text, "\n", fixed = TRUE))) else 1L
}

set_window <- function(figure) {
  log <- c(figure$settings$log, "")[1L]
  limits <- list(x = figure$xlim, y = figure$ylim)
  for (side in c("x", "y")) {
    if (grepl(side, log, fixed = TRUE)) limits[[side]] <- log_limits(limits[[side]], figure, side)
  }
  graphics::plot.window(limits$x, limits$y, log = log, asp = figure$asp)
}

log_limits <- function(limits, figure, side) {
  values <- figure$layers$main$data[[side]]
  if (any(values < 0) || max(limits) <= 0) {
    abort("The ", side, " axis has negative values, which `log` cannot show. Leave it out.")
  }
  replace(limits, limits <= 0, min(values[values > 0], max(limits)) / 2)
}

measure_panel <- function(figure) {
  size <- graphics::par("fin")
  cex <- graphics::par("cex.axis")
  ticks <- names(figure$y_ticks)
  if (is.null(ticks)) ticks <- tick_text(graphics::axTicks(2L))
  width <- max(graphics::strwidth(ticks, "inches", cex = cex))
  shrink <- 1
  if (!is.null(names(figure$y_ticks))) {
    row_height <- max(size[2L] / line_inches() - 5, 2) / length(ticks)
    shrink <- min(1, 0.33 * size[1L] / width, row_height / (0.95 * cex))
  }
  is_upright <- graphics::par("las") %in% 1:2 || !is.null(names(figure$y_ticks))
  tick_lines <- if (is_upright) shrink * width / line_inches() else 1
  list(
    y_cex = cex * shrink, ylab_line = graphics::par("mgp")[2L] + tick_lines + 0.6,
    legend = if (figure$has_legend) measure_legend(figure$key, size)
  )
}

tick_text <- function(ticks) {
  text <- format(ticks, trim = TRUE, digits = 12L, scientific = 3L)
  replace(text, text == "0e+00", "0")
}

draw_axes <- function(figure, sizes) {
  draw_axis <- function(side, at, labels = tick_text(at), ...) {
    graphics::axis(side, at, labels, lwd = 0, lwd.ticks = 1, col.ticks = inks[["text"]], ...)
  }
  is_plain <- is.null(figure$x_ticks) || graphics::par("xlog")
  draw_axis(1L, if (is_plain) graphics::axTicks(1L) else figure$x_ticks(sort(figure$xlim)))
  if (is.null(figure$y_ticks)) {
    draw_axis(2L, graphics::axTicks(2L))
  } else {
    ticks <- figure$y_ticks
    draw_axis(2L, ticks, names(ticks), las = 1L, cex.axis = sizes$y_cex, gap.axis = -1)
  }
}

fitting_size <- function(text, inches, cex) {
  min(cex, inches / graphics::strwidth(text, "inches"))
}

draw_titles <- function(figure, sizes) {
  # A title is centred on the panel, and shrinks where it would leave the figure.
  margins <- graphics::par("mai")
  spans <- graphics::par("pin") + 1.9 * pmin(margins[c(2L, 1L)], margins[c(4L, 3L)])
  title_size <- function(text, span) fitting_size(text, span, graphics::par("cex.lab"))
  graphics::title(xlab = figure$xlab, cex.lab = title_size(figure$xlab, spans[1L]))
  graphics::title(
    ylab = figure$ylab, line = sizes$ylab_line, cex.lab = title_size(figure$ylab, spans[2L])
  )
  graphics::title(sub = figure$sub)
  graphics::title(main = figure$main, line = if (is.null(figure$note)) 0.7 else 1.5)
  if (!is.null(figure$note)) {
    room <- graphics::par("pin")[1L] + 0.8 * graphics::par("mai")[2L]
    cex <- fitting_size(figure$note, room, 0.75)
    graphics::mtext(
      figure$note,
      line = 0.2, adj = 1, las = 0L, cex = cex * graphics::par("cex"), col = inks[["text"]]
    )
  }
}
