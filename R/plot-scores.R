# Figures with a point for each row.

scores_figure <- function(fit, components = NULL, colour = NULL, shape = NULL, ellipse = FALSE,
                          labels = NULL, levels = TRUE, data = NULL, newdata = NULL, col = NULL,
                          env = parent.frame()) {
  components <- pick_components(fit, components, count = 1:2)
  cloud <- new_cloud(fit, colour, shape, labels, levels, data, newdata, col, env)
  titles <- component_titles(fit, components)
  if (length(components) == 2L) {
    layers <- c(origin_layers(), cloud_layers(cloud, plane_of(components), ellipse))
    note <- cloud_note(layers)
    return(new_figure(layers, titles[1L], titles[2L], cloud$keys, asp = 1, note = note))
  }
  if (!isFALSE(ellipse)) abort("An ellipse needs two components. Leave out `ellipse`.")
  # New rows follow the fitted ones, and a level has no place among rows.
  numbers <- list(scores = row_numbers(fit), new = max(row_numbers(fit)) + seq_len(NROW(cloud$new)))
  cloud["levels"] <- list(NULL)
  place <- function(scores, part) list(x = numbers[[part]], y = scores[, components])
  layers <- c(list(guide_layer(y = 0)), cloud_layers(cloud, place, FALSE))
  new_figure(layers, "Row", titles, cloud$keys, x_ticks = whole_ticks, note = cloud_note(layers))
}

# Each component against each later one, in the lower triangle of a grid.
pairs_figure <- function(fit, components = NULL, colour = NULL, shape = NULL, ellipse = FALSE,
                         labels = FALSE, levels = TRUE, data = NULL, newdata = NULL, col = NULL,
                         env = parent.frame()) {
  components <- pick_components(fit, components, count = 2:10, usual = 4L)
  cloud <- new_cloud(fit, colour, shape, labels, levels, data, newdata, col, env)
  titles <- component_titles(fit, components)
  pairs <- utils::combn(length(components), 2L)
  across <- coded_factor(pairs[1L, ], titles[-length(titles)])
  down <- coded_factor(pairs[2L, ] - 1L, titles[-1L])
  place <- function(scores, part) {
    list(
      x = c(scores[, components[pairs[1L, ]]]), y = c(scores[, components[pairs[2L, ]]]),
      across = rep(across, each = nrow(scores)), down = rep(down, each = nrow(scores))
    )
  }
  layers <- c(origin_layers(across = across, down = down), cloud_layers(cloud, place, ellipse))
  new_figure(layers, "", "", cloud$keys, note = cloud_note(layers), legend = c("bottom", "right"))
}

# Points times arrows give the standardised data, up to one common factor that
# makes the arrows span the cloud. `scale` moves sdev from points to arrows. Without it they are the
# fit's scores and loadings as they stand.
biplot_figure <- function(fit, components = NULL, colour = NULL, shape = NULL, ellipse = NULL,
                          labels = NULL, levels = TRUE, top = NULL, arrow_labels = NULL,
                          scale = NULL, data = NULL, newdata = NULL, col = NULL,
                          env = parent.frame()) {
  components <- pick_components(fit, components, count = 2L)
  axes <- fit$rotation[, components, drop = FALSE]
  if (any(scale > 0)) check_has_variance(fit, max(components), "rescale")
  spread <- if (is.null(scale)) c(1, 1) else fit$sdev[components]^scale
  # Levels with their names leave no room for the rows' names or for ellipses.
  factors <- level_positions(fit)
  is_full <- levels && !is.null(factors)
  if (is.null(labels) && is_full) labels <- FALSE
  cloud <- new_cloud(fit, colour, shape, labels, levels, data, newdata, col, env)
  key <- cloud$keys$key
  if (is.null(ellipse)) ellipse <- !is_full && (length(key$levels) - length(key$rest)) %in% 1:8
  layers <- cloud_layers(cloud, plane_of(components, spread), ellipse)

  # A factor's columns are shown as its levels.
  strength <- abs(scale_columns(axes, fit$sdev[components] / fit$total_sdev))
  candidates <- setdiff(seq_len(nrow(axes)), factors$column)
  shown <- plane_variables(fit, strength, top, usual = 10L, candidates)
  tips <- if (is.null(scale)) fit$loadings[, components, drop = FALSE] else axes
  tips <- scale_columns(tips[shown, , drop = FALSE], spread)
  extent <- max(abs(c(layer_range(layers["main"], "x"), layer_range(layers["main"], "y"))))
  tips <- tips / max(abs(tips), .Machine$double.xmin) * (0.9 * extent)
  # Among coloured groups the arrows are dark, so as not to look like a group.
  ink <- inks[[if (is.null(key)) "accent" else "dark"]]
  arrows <- arrow_layers(tips, variable_labels(fit, arrow_labels, shown, "arrow_labels"), ink)
  is_label <- endsWith(names(layers), "labels")
  layers <- c(origin_layers(), layers[!is_label], arrows, layers[is_label])
  titles <- paste0(component_titles(fit, components), if (any(scale > 0)) ", rescaled")
  # The arrows' labels need room beyond their tips.
  widened <- function(ends) ends + c(-0.06, 0.06) * diff(ends)
  new_figure(
    layers, titles[1L], titles[2L], cloud$keys,
    reach = lapply(c(x = "x", y = "y"), function(side) widened(layer_range(layers, side))), asp = 1,
    note = c(cloud_note(layers), top_note(shown, length(candidates), top))
  )
}

plane_of <- function(components, spread = c(1, 1)) {
  function(scores, part) {
    list(x = scores[, components[1L]] / spread[1L], y = scores[, components[2L]] / spread[2L])
  }
}
