plot_types <- c(
  "scree", "cumulative", "scores", "loadings", "biplot", "circle", "axes", "outliers", "pairs",
  "contributions", "associations"
)

iris_fit <- function(...) suppressMessages(pca(iris, ...))

# A device that writes no file, and closes when the calling test ends.
local_device <- function(..., env = parent.frame()) {
  grDevices::pdf(NULL, ...)
  withr::defer(grDevices::dev.off(), env)
}

figure_of <- function(fit, type, ...) {
  princax:::make_figure(fit, princax:::figure_maker(type), list(...), parent.frame())
}

# The lines of an uncompressed PDF of what `code` draws.
drawn_pdf <- function(code) {
  path <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(path, force(code), compress = FALSE, useKerning = FALSE)
  iconv(readLines(path, warn = FALSE), "latin1", "UTF-8")
}

drawn_text <- function(code) {
  shown <- grep("\\) Tj$", drawn_pdf(code), value = TRUE)
  gsub("\\\\(.)", "\\1", sub("^[^(]*\\((.*)\\) Tj$", "\\1", shown))
}

# The marks in the display list of what `code` draws with base graphics: a data frame for each of
# `points`, `lines`, `rect`, `segments`, `arrows`, `rules`, `text` and `ticks`. Those of the
# legend are `key_points` and so on, and `panel` counts the coordinate systems.
drawn_marks <- function(code, width = 7, height = 7) {
  local_device(width = width, height = height)
  grDevices::dev.control("enable")
  force(code)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  routines <- vapply(calls, function(call) c(call[[1]]$name, "")[1], "")
  panels <- cumsum(routines == "C_plot_window")
  # The legend is all that is drawn between the two changes of `xpd`.
  sets_xpd <- vapply(calls, function(call) identical(names(call[2][[1]]), "xpd"), NA)
  prefixes <- ifelse(cumsum(sets_xpd) == 1, "key_", "")
  tables <- do.call(c, unname(Map(recorded_marks, routines, calls, panels, prefixes)))
  marks <- lapply(split(unname(tables), names(tables)), function(parts) do.call(rbind, parts))
  usr <- graphics::par("usr")
  inches <- c(graphics::grconvertX(usr[1:2], to = "in"), graphics::grconvertY(usr[3:4], to = "in"))
  c(marks, list(usr = usr, inches = inches))
}

# The positions are those of the arguments in the graphics package's calls of its C routines.
recorded_marks <- function(routine, call, panel, prefix) {
  a <- call[-1]
  marks <- function(kind, ...) {
    columns <- list(..., panel = panel)
    table <- list2DF(lapply(columns, rep_len, max(lengths(columns[1:2]))))
    stats::setNames(list(table), paste0(prefix, kind))
  }
  ends <- function(kind) {
    marks(kind, x = a[[3]], y = a[[4]], x0 = a[[1]], y0 = a[[2]], col = solid(a$col))
  }
  switch(routine,
    C_plotXY = marks(
      if (a[[2]] == "p") "points" else "lines",
      x = a[[1]]$x, y = a[[1]]$y, pch = a[[3]], lty = a[[4]],
      col = solid(a[[5]]), bg = solid(a[[6]])
    ),
    C_rect = ends("rect"),
    C_segments = ends("segments"),
    C_arrows = ends("arrows"),
    C_abline = marks("rules", x = c(a[[4]], NA)[1], y = c(a[[3]], NA)[1]),
    C_text = marks("text", x = a[[1]]$x, y = a[[1]]$y, label = a[[2]]),
    C_axis = marks("ticks", at = a[[2]], label = a[[3]], side = a[[1]])
  )
}

# Colours as "#RRGGBB", without their opacity.
solid <- function(col) {
  grDevices::rgb(t(grDevices::col2rgb(col)), maxColorValue = 255)
}

# The built data of a ggplot's layers that have this geom, such as "GeomPoint".
built_layers <- function(chart, geom) {
  has_geom <- vapply(chart$layers, function(layer) inherits(layer$geom, geom), NA)
  ggplot2::ggplot_build(chart)$data[has_geom]
}

# The marks of both back ends in one form.
both_marks <- function(fit, type, ...) {
  testthat::skip_if_not_installed("ggplot2", "3.4.0")
  chart <- ggplot2::autoplot(fit, type, ...)
  built <- ggplot2::ggplot_build(chart)$data
  is_arrow <- vapply(chart$layers, function(layer) !is.null(layer$geom_params$arrow), NA)
  gather <- function(geom, ..., among = TRUE) {
    columns <- c(...)
    has_geom <- vapply(chart$layers, function(layer) inherits(layer$geom, geom), NA)
    do.call(rbind, lapply(built[has_geom & among], function(data) {
      data[setdiff(columns, names(data))] <- NA
      marks <- stats::setNames(data[columns], names(columns))
      replace(marks, "col", list(solid(marks$col)))
    }))
  }
  ends <- c(x = "xend", y = "yend", x0 = "x", y0 = "y", col = "colour")
  rules <- c(x = "xintercept", y = "yintercept", col = "colour")
  list(base = drawn_marks(plot(fit, type, ...)), ggplot = list(
    points = gather("GeomPoint", x = "x", y = "y", pch = "shape", col = "colour"),
    lines = gather("GeomPath", x = "x", y = "y", col = "colour"),
    rect = gather("GeomRect", x = "xmax", y = "ymax", x0 = "xmin", y0 = "ymin", col = "fill"),
    arrows = gather("GeomSegment", ends, among = is_arrow),
    segments = gather("GeomSegment", ends, among = !is_arrow),
    rules = gather(c("GeomVline", "GeomHline"), rules)
  ))
}

# The marks that stand at the rows of `xy`, in their order. Each row must have one.
marks_at <- function(marks, xy) {
  xy <- as.matrix(xy)
  gaps <- abs(outer(xy[, 1], marks$x, "-")) + abs(outer(xy[, 2], marks$y, "-"))
  nearest <- max.col(-gaps, "first")
  testthat::expect_equal(cbind(marks$x, marks$y)[nearest, , drop = FALSE], unname(xy))
  marks[nearest, ]
}

# Every grob under `grob`, once it is drawn.
leaf_grobs <- function(grob) {
  if (inherits(grob, "delayedgrob")) grob <- grid::makeContent(grob)
  children <- if (inherits(grob, "gtable")) grob$grobs else grob$children
  if (is.null(children)) list(grob) else do.call(c, lapply(unname(children), leaf_grobs))
}

# The legends of plot() and autoplot(): their `text`, the `points` and the colours of `swatches`
# and `lines` in them, and the `share` of a 3.4 inch width that they take.
both_legends <- function(fit, type, ...) {
  testthat::skip_if_not_installed("ggplot2", "3.4.0")
  marks <- drawn_marks(plot(fit, type, ...), 3.4, 3.4)
  local_device(width = 3.4, height = 3.4)
  table <- ggplot2::ggplotGrob(ggplot2::autoplot(fit, type, ...))
  is_box <- startsWith(table$layout$name, "guide-box") & vapply(table$grobs, inherits, NA, "gtable")
  grobs <- do.call(c, lapply(table$grobs[is_box], leaf_grobs))
  of <- function(class, get) unlist(lapply(Filter(function(x) inherits(x, class), grobs), get))
  place <- table$layout[is_box, ]
  is_below <- any(place$t > max(table$layout$b[startsWith(table$layout$name, "panel")]))
  width <- if (any(is_box)) sum(table$grobs[is_box][[1]]$widths) else grid::unit(0, "in")
  list(
    base = list(
      text = setdiff(marks$key_text$label, ""), points = marks$key_points[c("pch", "col")],
      swatches = marks$key_rect$col, lines = marks$key_segments$col,
      is_below = all(marks$key_text$y < marks$usr[3]), share = 1 - marks$inches[2] / 3.4
    ),
    ggplot = list(
      text = unname(of("text", function(x) x$label)),
      points = data.frame(
        pch = of("points", function(x) x$pch), col = solid(of("points", function(x) x$gp$col))
      ),
      swatches = setdiff(solid(of("rect", function(x) x$gp$fill)), "#FFFFFF"),
      lines = solid(of("segments", function(x) x$gp$col)),
      is_below = is_below, share = grid::convertWidth(width, "in", TRUE) / 3.4
    )
  )
}
