plot_types <- c(
  "scree", "cumulative", "scores", "loadings", "biplot", "circle", "axes", "outliers"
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
# `points`, `lines`, `rect`, `segments`, `arrows`, `rules`, `text` and `ticks`. Points and text
# outside the panel are `key_points` and `key_text`, and `panel` counts the coordinate systems.
drawn_marks <- function(code, width = 7, height = 7) {
  local_device(width = width, height = height)
  grDevices::dev.control("enable")
  force(code)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  routines <- vapply(calls, function(call) c(call[[1]]$name, "")[1], "")
  panels <- cumsum(routines == "C_plot_window")
  tables <- do.call(c, unname(Map(recorded_marks, routines, calls, panels)))
  marks <- lapply(split(unname(tables), names(tables)), function(parts) do.call(rbind, parts))
  usr <- graphics::par("usr")
  for (kind in intersect(c("points", "text"), names(marks))) {
    spots <- marks[[kind]]
    is_key <- spots$panel == max(panels) & (spots$x > usr[2] | spots$y < usr[3])
    marks[paste0(c("", "key_"), kind)] <- list(spots[!is_key, ], spots[is_key, ])
  }
  c(marks, list(usr = usr, inches = graphics::par("pin")))
}

# The positions are those of the arguments in the graphics package's calls of its C routines.
recorded_marks <- function(routine, call, panel) {
  a <- call[-1]
  marks <- function(kind, ...) {
    columns <- list(..., panel = panel)
    stats::setNames(list(list2DF(lapply(columns, rep_len, max(lengths(columns[1:2]))))), kind)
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
