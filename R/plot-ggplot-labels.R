# Labels in ggplot2. They can be placed only when the facets have split the marks, the scales have
# moved them and grid knows the panel's size.

# The layers' geoms. Those of the scene note their marks as they are drawn, and the last one with
# text draws the labels of all.
gg_geoms <- function(layers) {
  geoms <- lapply(layers, function(layer) gg_kind(layer)$geom)
  if (!has_labels(layers)) {
    return(geoms)
  }
  drawn <- vector("list", length(layers))
  in_scene <- which(vapply(layers, is_in_scene, NA))
  last <- max(which(vapply(layers, is_text, NA)))
  panel_labels <- function(panel_params, panel, coord) {
    scene <- without_nulls(lapply(in_scene, function(i) {
      marks <- scene_marks(drawn[[i]][drawn[[i]]$PANEL == panel, ], layers[[i]]$kind)
      if (NROW(marks) > 0L) replace(layers[[i]], "data", list(coord$transform(marks, panel_params)))
    }))
    grid::delayGrob(label_grob(scene), list(label_grob = label_grob, scene = scene))
  }
  text <- ggplot2::ggproto(
    "GeomPlacedLabels", ggplot2::Geom,
    required_aes = c("x", "y", "xend", "yend", "label"), draw_panel = function(...) grid::nullGrob()
  )
  geoms[in_scene] <- lapply(in_scene, function(i) {
    geom <- if (is_text(layers[[i]])) text else geoms[[i]]
    ggplot2::ggproto(NULL, geom, draw_layer = function(self, data, params, layout, coord) {
      drawn[[i]] <<- data
      if (i != last) {
        return(ggplot2::ggproto_parent(geom, self)$draw_layer(data, params, layout, coord))
      }
      Map(panel_labels, layout$panel_params, seq_along(layout$panel_params), list(coord))
    })
  })
  geoms
}

# The scene's marks are in fractions of the panel.
label_grob <- function(scene) {
  inches <- function(values) grid::unit(values, "inches")
  width <- function(unit) grid::convertWidth(unit, "inches", valueOnly = TRUE)
  height <- function(unit) grid::convertHeight(unit, "inches", valueOnly = TRUE)
  panel <- c(width(grid::unit(1, "npc")), height(grid::unit(1, "npc")))
  scene <- lapply(scene, function(layer) {
    ends <- intersect(c("x", "y", "xend", "yend"), names(layer$data))
    layer$data[sub("end", "0", ends)] <- Map(`*`, layer$data[ends], panel)
    layer
  })
  measure <- function(label) {
    list(width = width(grid::stringWidth(label)), height = height(grid::stringHeight(label)))
  }
  placed <- if (has_labels(scene)) place_labels(scene, panel, measure)
  if (NROW(placed) == 0L) {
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
