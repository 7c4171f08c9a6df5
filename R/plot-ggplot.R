# Draws a figure with ggplot2.

#' @rdname plot.princax_pca
#' @exportS3Method ggplot2::autoplot
autoplot.princax_pca <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  check_installed("ggplot2", "`autoplot()`", "3.4.0")
  if (is.null(type)) type <- if (is.null(object$x)) "scree" else "scores"
  figure <- make_figure(object, figure_maker(type), list(...), parent.frame())
  layers <- figure$layers
  own <- gg_own_names(layers)
  is_main <- names(layers) == "main"
  marks <- Map(gg_layer, layers, gg_geoms(layers), is_main, list(figure$keys), list(own))
  parts <- c(unname(marks), gg_legend(figure, gg_frame(figure, own)))
  ggplot2::ggplot(gg_data(layers$main, own), gg_mapping(c(x = "x", y = "y"), own)) + parts
}

# What the figure's own columns are called in the ggplot. A user's `x` or `label` must stay theirs
# to facet by, so the figure's then takes a dot in front, in every layer.
gg_own_names <- function(layers) {
  own <- unique(unlist(lapply(layers, function(layer) c(names(layer$data), names(layer$source)))))
  theirs <- unique(unlist(lapply(layers, function(layer) names(layer$about))))
  renamed <- make.unique(c(theirs, ifelse(own %in% theirs, paste0(".", own), own)))
  stats::setNames(renamed[length(theirs) + seq_along(own)], own)
}

gg_mapping <- function(columns, own) {
  do.call(ggplot2::aes, lapply(columns, function(column) as.name(own[[column]])))
}

# The rows' other columns come along, for facets and for layers of the user's own.
gg_data <- function(layer, own) {
  data <- if (is.null(layer$source)) layer$data else layer$source
  list2DF(c(stats::setNames(data, own[names(data)]), lapply(layer$about, `[`, layer$row)))
}

# For each kind of layer: its geom, the columns that place its marks and the names of its styles.
gg_kind <- function(layer) {
  xy <- c(x = "x", y = "y")
  kind <- function(geom, places, styles = c(col = "colour", lwd = "linewidth", lty = "linetype")) {
    list(geom = getExportedValue("ggplot2", paste0("Geom", geom)), places = places, styles = styles)
  }
  switch(if (layer$kind == "rules") names(layer$data)[1L] else layer$kind,
    x = kind("Vline", c(xintercept = "x")),
    y = kind("Hline", c(yintercept = "y")),
    points = kind("Point", xy, c(col = "colour", pch = "shape", cex = "size", lwd = "stroke")),
    line = kind("Path", c(xy, group = if (!is.null(layer$data$piece)) "piece")),
    bars = kind("Rect", c(xmin = "x0", xmax = "x", ymin = "y0", ymax = "y"), c(col = "fill")),
    segments = ,
    arrows = kind("Segment", c(x = "x0", y = "y0", xend = "x", yend = "y")),
    kind("Blank", c(xy, xend = "x0", yend = "y0", label = "label"), character())
  )
}

gg_layer <- function(layer, geom, is_main, keys, own) {
  kind <- gg_kind(layer)
  mapping <- kind$places
  for (column in intersect(names(keys), names(layer$data))) {
    mapping[kind$styles[names(kind$styles) %in% names(keys[[column]]$styles)]] <- column
  }
  # Base graphics' sizes in ggplot2's units. Styles recycle, as they do there.
  layer$cex <- 2.2 * layer$cex
  layer$lwd <- layer$lwd * if (layer$kind == "points") 0.5 else 0.4
  styles <- c(kind$styles[!kind$styles %in% names(mapping)], opacity = if (!is_text(layer)) "alpha")
  params <- lapply(stats::setNames(layer[names(styles)], styles), function(values) {
    if (length(values) == 1L) values else rep_len(values, nrow(layer$data))
  })
  if (identical(params$alpha, 1)) params$alpha <- NULL
  data <- if (!is_main) gg_data(layer, own)
  is_cloud <- is_main && layer$kind == "points"
  if (is_cloud && all(lengths(params) == 1L)) data <- function(rows) shuffle_rows(rows, own["key"])
  if (layer$kind == "arrows") params$arrow <- grid::arrow(22, grid::unit(0.07, "inches"))
  is_ellipse <- !is.null(layer$source)
  if (is_ellipse) mapping[["weight"]] <- "weight"
  ggplot2::layer(
    geom, if (is_ellipse) gg_ellipses(layer$level) else "identity", data, gg_mapping(mapping, own),
    "identity", c(params, na.rm = TRUE),
    inherit.aes = FALSE, key_glyph = if (is_cloud) point_or_swatch,
    show.legend = if (is_main) vapply(mapping, `%in%`, NA, names(keys)) else FALSE
  )
}

shuffle_rows <- function(data, key) {
  if (nrow(data) > 1000L) data[drawing_order(nrow(data), .subset2(data, key)), ] else data
}

# Outlines the rows that each panel holds.
gg_ellipses <- function(level) {
  ggplot2::ggproto(
    "StatWeightedEllipse", ggplot2::Stat,
    required_aes = c("x", "y", "weight"), dropped_aes = "weight",
    compute_group = function(data, scales) {
      as.data.frame(ellipse_outline(data[c("x", "y", "weight")], level))
    }
  )
}

# A colour that stands for marks of several shapes is shown as none of them.
point_or_swatch <- function(data, params, size) {
  if (!is.na(data$shape)) {
    return(ggplot2::draw_key_point(data, params, size))
  }
  grid::rectGrob(width = 0.8, height = 0.5, gp = grid::gpar(col = NA, fill = data$colour))
}

# Adds the keys' scales to the `parts` of a chart. Its size is not known yet, so the legend is laid
# out for a narrow one, of about 50 characters: below, if it would take over a third of that.
gg_legend <- function(figure, parts) {
  text <- unlist(lapply(figure$keys, `[`, c("title", "labels")))
  place <- if (any(nchar(text) > 12L)) c(intersect("bottom", figure$legend), figure$legend)
  place <- c(place, figure$legend, "none")[1L]
  main <- figure$layers$main
  scales <- Map(gg_key, figure$keys, seq_along(figure$keys), list(main), place == "bottom")
  points <- function(size) grid::unit(size, "pt")
  theme <- ggplot2::theme(
    legend.position = place, legend.box = "vertical", legend.margin = ggplot2::margin(),
    legend.box.spacing = points(4), legend.spacing = points(4), legend.spacing.x = points(2),
    legend.key.size = points(11), legend.title = ggplot2::element_text(size = ggplot2::rel(0.85)),
    legend.justification = "right"
  )
  c(parts, unname(scales), list(theme))
}

gg_key <- function(key, order, main, is_below) {
  aesthetics <- gg_kind(main)$styles[names(key$styles)]
  titles <- do.call(ggplot2::labs, Map(function(each) key$title, unname(aesthetics)))
  if (is_ramp(key)) {
    long <- grid::unit(max(70, 7 * is_below * sum(nchar(key$labels))), "pt")
    bar <- if (is_below) list(barwidth = long, title.vjust = 1) else list(barheight = long)
    return(list(titles, ggplot2::scale_colour_gradientn(
      colours = key$styles$col, limits = key$limits, breaks = key$breaks, labels = key$labels,
      na.value = inks[["absent"]], aesthetics = unname(aesthetics),
      guide = do.call(ggplot2::guide_colourbar, c(bar, order = order))
    )))
  }
  widths <- nchar(key$labels) + 4L
  is_one_row <- sum(widths, nchar(key$title)) <= 52L
  columns <- if (!is_below) 1L else if (is_one_row) length(widths) else max(52L %/% max(widths), 1L)
  glyph <- list(alpha = 1, size = 2.2, shape = NA, colour = inks[["dark"]])
  glyph <- if (main$kind == "points") glyph[!names(glyph) %in% aesthetics] else list()
  c(list(titles), lapply(seq_along(aesthetics), function(i) {
    guide <- ggplot2::guide_legend(
      override.aes = if (i == 1L) glyph else list(), order = order, ncol = columns, byrow = TRUE,
      title.position = if (is_below && is_one_row) "left" else "top"
    )
    ggplot2::scale_discrete_manual(
      aesthetics[[i]],
      values = unname(key$styles[[i]]), limits = key$levels, labels = key$labels, guide = guide
    )
  }))
}

gg_frame <- function(figure, own) {
  limits <- list(x = figure_limits(figure, "x"), y = figure_limits(figure, "y"))
  if (!is.na(figure$asp)) {
    # ggplot2 shrinks such a panel to the data, so a flat cloud's limits widen.
    spans <- vapply(limits, diff, 0)
    least <- c(0.75 * figure$asp, 0.5 / figure$asp) * abs(rev(spans))
    spans <- ifelse(spans < 0, -1, 1) * pmax(abs(spans), least)
    limits <- figure$reach <- Map(function(ends, by) mean(ends) + c(-0.5, 0.5) * by, limits, spans)
  }
  zoom <- limits[lengths(figure[c("xlim", "ylim")]) > 0L]
  title <- function(text) if (!identical(text, "")) text
  # Many names, or long ones, are set smaller.
  names <- c(if (!is.null(figure$y_ticks)) names(figure$y_ticks()), "")
  name_size <- max(min(20 / length(names), 20 / nchar(names), 1), 0.6)
  list(
    gg_axis(figure, "x", limits$x), gg_axis(figure, "y", limits$y),
    if (is.na(figure$asp)) {
      ggplot2::coord_cartesian(zoom$x, zoom$y)
    } else {
      ggplot2::coord_fixed(figure$asp, zoom$x, zoom$y)
    },
    ggplot2::labs(
      x = title(figure$xlab), y = title(figure$ylab), title = figure$main, subtitle = figure$sub,
      caption = figure$note
    ),
    if (is_grid(figure)) {
      panels <- stats::reformulate(own[["across"]], own[["down"]])
      ggplot2::facet_grid(panels, scales = "free", switch = "both")
    },
    ggplot2::theme_classic(),
    ggplot2::theme(
      plot.caption.position = "plot", strip.placement = "outside", strip.clip = "off",
      strip.background = ggplot2::element_blank(),
      axis.text.y = ggplot2::element_text(size = ggplot2::rel(name_size))
    )
  )
}

# The axis holds `reach` and whatever is drawn, the user's own layers too.
gg_axis <- function(figure, side, limits) {
  reach <- figure$reach[[side]]
  is_reversed <- diff(limits) < 0
  name <- paste0("scale_", side, if (is_reversed) "_reverse" else "_continuous")
  ticks <- figure[[paste0(side, "_ticks")]]
  count <- if (is_grid(figure)) 3L else c(x = 4L, y = 5L)[[side]]
  ticks <- if (is.null(ticks)) function(limits) pretty(limits, count) else ticks(sort(limits))
  getExportedValue("ggplot2", name)(
    breaks = if (is.function(ticks)) ticks else unname(ticks),
    labels = if (is.null(names(ticks))) tick_text else names(ticks),
    limits = if (!is_reversed && !is.null(reach)) function(drawn) range(drawn, reach),
    guide = ggplot2::guide_axis(check.overlap = is.null(names(ticks)))
  )
}
