# Draws a figure with ggplot2.

#' @rdname plot.princax_pca
#' @exportS3Method ggplot2::autoplot
autoplot.princax_pca <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  check_installed("ggplot2", "`autoplot()`", "3.4.0")
  if (is.null(type)) type <- if (is.null(object$x)) "scree" else "scores"
  figure <- make_figure(object, figure_maker(type), list(...), parent.frame())
  layers <- figure$layers
  data <- layers$main$data
  # The set-aside columns come along, for facets and for layers of the user's own.
  rows <- figure$rows
  if (!is.null(rows)) data <- cbind(data, rows[!names(rows) %in% c(names(data), "", NA)])
  marks <- lapply(seq_along(layers), function(i) {
    gg_layer(layers[[i]], figure$key, is_main = names(layers)[i] == "main")
  })
  parts <- c(marks, gg_labels(layers), gg_key(figure), gg_frame(figure))
  ggplot2::ggplot(data, gg_mapping(x = "x", y = "y")) + parts
}

gg_mapping <- function(...) {
  do.call(ggplot2::aes, lapply(c(...), as.name))
}

gg_layer <- function(layer, key, is_main) {
  if (layer$kind == "labels") {
    return(NULL)
  }
  data <- layer$data
  is_upright <- !is.null(data$x)
  ends <- c(x = "x0", y = "y0", xend = "x", yend = "y")
  geom <- switch(layer$kind,
    points = list(ggplot2::geom_point, c(x = "x", y = "y")),
    line = list(ggplot2::geom_path, c(x = "x", y = "y", group = if (!is.null(data$piece)) "piece")),
    bars = list(ggplot2::geom_rect, c(xmin = "x0", xmax = "x", ymin = "y0", ymax = "y")),
    rules = if (is_upright) {
      list(ggplot2::geom_vline, c(xintercept = "x"))
    } else {
      list(ggplot2::geom_hline, c(yintercept = "y"))
    },
    list(ggplot2::geom_segment, ends)
  )
  style <- gg_style(layer)
  keyed <- if (!is.null(data$key)) {
    has_shapes <- is.factor(data$key) && !isTRUE(layer$has_own_shapes)
    intersect(names(style), c("colour", "fill", if (has_shapes) "shape"))
  }
  style[keyed] <- NULL
  mapping <- gg_mapping(geom[[2L]], stats::setNames(rep("key", length(keyed)), keyed))
  if (is_main) data <- NULL
  if (is_main && layer$kind == "points" && all(lengths(style) == 1L)) data <- shuffle_rows
  common <- list(mapping = mapping, data = data, show.legend = if (is_main) NA else FALSE)
  if (layer$kind != "rules") common$inherit.aes <- FALSE
  do.call(geom[[1L]], c(common, style))
}

shuffle_rows <- function(data) {
  if (nrow(data) > 1000L) data[drawing_order(data), ] else data
}

# Base graphics' sizes in ggplot2's units. Styles recycle, as they do there.
gg_style <- function(layer) {
  stroke <- list(colour = layer$col, linewidth = 0.4 * layer$lwd, linetype = layer$lty)
  style <- switch(layer$kind,
    points = list(colour = layer$col, shape = layer$pch, size = 2.2 * layer$cex),
    bars = list(fill = layer$col),
    stroke
  )
  if (any(layer$opacity < 1)) style$alpha <- layer$opacity
  style <- lapply(style, function(values) {
    if (length(values) == 1L) values else rep_len(values, nrow(layer$data))
  })
  if (layer$kind == "arrows") style$arrow <- grid::arrow(22, grid::unit(0.07, "inches"))
  style
}

gg_key <- function(figure) {
  key <- figure$key
  if (is.null(key)) {
    return(NULL)
  }
  main <- figure$layers$main
  values <- list(colour = key$colours)
  if (main$kind == "bars") names(values) <- "fill"
  if (main$kind == "points" && !main$has_own_shapes) values$shape <- key$shapes
  titles <- do.call(ggplot2::labs, lapply(values, function(unused) key$title))
  if (is_ramp(key)) {
    ramp <- ggplot2::scale_colour_gradientn(
      colours = key$colours, breaks = key$breaks, labels = key$labels, na.value = inks[["absent"]]
    )
    return(list(ramp, titles))
  }
  scales <- lapply(names(values), function(aesthetic) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      values = unname(values[[aesthetic]]), limits = levels(key$values), labels = key$labels
    )
  })
  plain_marks <- ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.2))
  list(scales, titles, if (main$kind == "points") ggplot2::guides(colour = plain_marks))
}

gg_frame <- function(figure) {
  x_breaks <- if (is.null(figure$x_ticks)) pretty else figure$x_ticks(sort(figure$xlim))
  y_ticks <- figure$y_ticks
  has_long_legend <- length(figure$key$labels) > 8L
  x_scale <- if (diff(figure$xlim) < 0) ggplot2::scale_x_reverse else ggplot2::scale_x_continuous
  y_scale <- if (diff(figure$ylim) < 0) ggplot2::scale_y_reverse else ggplot2::scale_y_continuous
  list(
    x_scale(
      breaks = x_breaks, labels = tick_text, guide = ggplot2::guide_axis(check.overlap = TRUE)
    ),
    y_scale(
      breaks = if (is.null(y_ticks)) pretty else unname(y_ticks),
      labels = if (is.null(y_ticks)) tick_text else names(y_ticks)
    ),
    gg_coordinates(figure),
    ggplot2::labs(
      x = figure$xlab, y = if (!identical(figure$ylab, "")) figure$ylab, title = figure$main,
      subtitle = figure$sub, caption = figure$note
    ),
    ggplot2::theme_classic(),
    if (has_long_legend) ggplot2::theme(legend.key.height = grid::unit(0.7, "lines")),
    if (!figure$has_legend) ggplot2::theme(legend.position = "none")
  )
}

# With a fixed aspect ggplot2 shrinks the panel to the data, so the shorter
# side's limits widen to keep a flat cloud from making a sliver.
gg_coordinates <- function(figure) {
  if (is.na(figure$asp)) {
    return(ggplot2::coord_cartesian(figure$xlim, figure$ylim))
  }
  at_least <- function(limits, span) {
    if (abs(diff(limits)) >= span) {
      return(limits)
    }
    mean(limits) + c(-0.5, 0.5) * if (diff(limits) < 0) -span else span
  }
  ggplot2::coord_fixed(
    figure$asp,
    xlim = at_least(figure$xlim, 0.75 * abs(diff(figure$ylim)) * figure$asp),
    ylim = at_least(figure$ylim, 0.5 * abs(diff(figure$xlim)) / figure$asp)
  )
}

# One layer holds the labels and the marks that they avoid, so that the scales
# move both. Placing waits until grid knows the panel's size.
gg_labels <- function(layers) {
  layers <- label_scene(layers)
  if (length(layers) == 0L) {
    return(NULL)
  }
  ends <- c("x", "y", "x0", "y0")
  spots <- do.call(rbind, lapply(unname(layers), function(layer) layer$data[ends]))
  draw_panel <- function(data, panel_params, coord) {
    spots <- coord$transform(data, panel_params)
    needed <- list(label_grob = label_grob, layers = layers, spots = spots)
    grid::delayGrob(label_grob(layers, spots), needed)
  }
  geom <- ggplot2::ggproto(
    "GeomPlacedLabels", ggplot2::Geom,
    required_aes = c("x", "y", "xend", "yend"), draw_panel = draw_panel,
    handle_na = function(data, params) data
  )
  list(ggplot2::layer(
    geom, "identity", spots, gg_mapping(x = "x", y = "y", xend = "x0", yend = "y0"), "identity",
    inherit.aes = FALSE, show.legend = FALSE
  ))
}

label_grob <- function(layers, spots) {
  inches <- function(values) grid::unit(values, "inches")
  width <- function(unit) grid::convertWidth(unit, "inches", valueOnly = TRUE)
  height <- function(unit) grid::convertHeight(unit, "inches", valueOnly = TRUE)
  panel <- c(width(grid::unit(1, "npc")), height(grid::unit(1, "npc")))
  owner <- rep(seq_along(layers), vapply(layers, function(layer) nrow(layer$data), 0L))
  for (i in seq_along(layers)) {
    own <- spots[owner == i, ]
    layers[[i]]$data[c("x", "x0")] <- panel[1L] * own[c("x", "xend")]
    layers[[i]]$data[c("y", "y0")] <- panel[2L] * own[c("y", "yend")]
  }
  measure <- function(label, cex) {
    list(
      width = cex * width(grid::stringWidth(label)),
      height = cex * height(grid::stringHeight(label))
    )
  }
  placed <- place_labels(layers, panel, measure)
  if (nrow(placed) == 0L) {
    return(grid::nullGrob())
  }
  grid::grobTree(
    grid::segmentsGrob(
      inches(placed$spot_x), inches(placed$spot_y), inches(placed$edge_x), inches(placed$edge_y),
      gp = grid::gpar(col = ifelse(placed$has_leader, placed$col, NA), lwd = 0.5)
    ),
    grid::rectGrob(
      inches(placed$x), inches(placed$y), inches(2 * placed$w), inches(2 * placed$h),
      gp = grid::gpar(col = NA, fill = faded("white", label_backing))
    ),
    grid::textGrob(
      placed$label, inches(placed$x), inches(placed$y),
      gp = grid::gpar(col = placed$col, cex = placed$cex)
    )
  )
}
