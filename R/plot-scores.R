# Figures with a point for each row.

scores_figure <- function(fit, components = NULL, colour = NULL, ellipse = FALSE, labels = NULL,
                          data = NULL, col = NULL) {
  components <- pick_components(fit, components, count = 1:2)
  scores <- plotted_scores(fit)[, components, drop = FALSE]
  titles <- component_titles(fit, components)
  key <- row_key(fit, colour, col, data)
  names <- row_labels(fit, labels, data)
  level <- ellipse_level(ellipse)
  if (length(components) == 1L) {
    if (!is.null(level)) abort("An ellipse needs two components. Leave out `ellipse`.")
    layers <- cloud_layers(cbind(row_numbers(fit), scores), key, names)
    layers <- c(list(guide_layer(y = 0)), layers)
    return(new_figure(layers, "Row", titles, key = key, x_ticks = whole_ticks, rows = fit$aside))
  }
  ellipses <- ellipse_layers(scores, key, row_weights(fit), level)
  layers <- c(origin_layers(), cloud_layers(scores, key, names), ellipses)
  new_figure(
    layers, titles[1L], titles[2L],
    asp = 1, key = key, note = ellipse_note(ellipses, level), rows = fit$aside
  )
}

# Points times arrows give the standardised data, up to one common factor that
# makes the arrows span the cloud. `scale` moves sdev from points to arrows.
biplot_figure <- function(fit, components = NULL, colour = NULL, ellipse = NULL, labels = NULL,
                          top = 10L, scale = 0, data = NULL, col = NULL) {
  components <- pick_components(fit, components, count = 2L)
  if (!is_number(scale) || scale < 0 || scale > 1) {
    abort("`scale` must be a number from 0 to 1, not ", describe(scale), ".")
  }
  if (scale > 0) check_has_variance(fit, max(components), "rescale")
  spread <- fit$sdev[components]^scale
  scores <- scale_columns(plotted_scores(fit)[, components], 1 / spread)
  key <- row_key(fit, colour, col, data)
  level <- ellipse_level(if (is.null(ellipse)) has_few_groups(key) else ellipse)
  ellipses <- ellipse_layers(scores, key, row_weights(fit), level)

  shown <- strongest(plane_strength(fit, components), top)
  tips <- scale_columns(fit$rotation[shown, components, drop = FALSE], spread)
  tips <- tips / max(abs(tips)) * (0.9 * max(abs(scores[is.finite(scores)])))
  # Among coloured groups the arrows are dark, so as not to look like a group.
  ink <- inks[[if (is.null(key)) "accent" else "dark"]]
  arrows <- arrow_layers(tips, variable_names(fit)[shown], ink)
  cloud <- cloud_layers(scores, key, row_labels(fit, labels, data))
  titles <- paste0(component_titles(fit, components), if (scale > 0) ", rescaled")
  figure <- new_figure(
    c(origin_layers(), cloud["main"], ellipses, arrows, cloud["labels"]),
    titles[1L], titles[2L],
    asp = 1, key = key, rows = fit$aside,
    note = c(ellipse_note(ellipses, level), strongest_note(shown, fit))
  )
  figure[c("xlim", "ylim")] <- lapply(figure[c("xlim", "ylim")], widen, 0.06)
  figure
}

plotted_scores <- function(fit) {
  if (is.null(fit$x)) {
    abort("This plot shows the rows, and the fit holds no scores. Fit with `scores = TRUE`.")
  }
  fit$x
}

origin_layers <- function() {
  list(guide_layer(x = 0), guide_layer(y = 0))
}

# The points and their labels. The outermost rows get first pick of the room.
cloud_layers <- function(xy, key, names, most_labels = 150L) {
  layers <- list(main = point_layer(xy[, 1L], xy[, 2L], key$values))
  if (!is.null(names)) {
    named <- which(!is_blank(names))
    distance <- Mod(complex(real = xy[named, 1L], imaginary = xy[named, 2L]))
    named <- named[utils::head(order(-distance), most_labels)]
    layers$labels <- label_layer(
      xy[named, , drop = FALSE], names[named],
      col = inks[["text"]], cex = 0.65
    )
  }
  layers
}

row_labels <- function(fit, labels, data) {
  # Row names that are only numbers say too little to be worth the ink.
  if (is.null(labels)) labels <- nrow(fit$x) <= 50L && anyNA(strtoi(rownames(fit$x), 10L))
  if (!is_flag(labels)) {
    return(as.character(row_values(fit, labels, data, "labels")))
  }
  if (labels) as.character(row_ids(fit$x, row_numbers(fit)))
}

has_few_groups <- function(key) {
  !is.null(key) && !is_ramp(key) && nlevels(key$values) - length(key$rest) <= 8L
}

ellipse_level <- function(ellipse) {
  if (is_flag(ellipse)) {
    return(if (ellipse) 0.95)
  }
  check_share(ellipse, "ellipse")
  ellipse
}

ellipse_note <- function(ellipses, level) {
  if (!is.null(ellipses)) paste0(format(100 * level), "% normal ellipses")
}

# One ellipse for each group of three rows or more, or one for all rows.
ellipse_layers <- function(xy, key, weights, level) {
  if (is.null(level)) {
    return(NULL)
  }
  weights <- if (is.null(weights)) rep(1, nrow(xy)) else relative_weights(weights)
  counted <- which(weights > 0)
  is_grouped <- !is.null(key) && !is_ramp(key)
  members <- if (is_grouped) split(counted, key$values[counted]) else list(counted)
  drawn <- setdiff(which(lengths(members) >= 3L), key$rest)
  if (length(drawn) == 0L) {
    return(NULL)
  }
  outlines <- lapply(members[drawn], function(rows) {
    ellipse_outline(xy[rows, ], weights[rows], level)
  })
  outline <- do.call(rbind, outlines)
  piece <- rep(drawn, each = nrow(outlines[[1L]]))
  line <- function(...) new_layer("line", x = outline[, 1L], y = outline[, 2L], piece = piece, ...)
  groups <- if (is_grouped) structure(piece, levels = levels(key$values), class = "factor")
  # A white edge keeps an ellipse visible on a crowd of its own colour.
  edge <- if (nrow(xy) > crowd_size) line(col = "white", lwd = 3)
  list(edge, ellipses = line(key = groups, col = inks[["dark"]], lwd = 1.2))
}

# The contour that holds `level` of the normal distribution with these rows'
# mean and covariance. Dividing by `unit` keeps the squares finite.
ellipse_outline <- function(xy, weights, level) {
  unit <- max(abs(xy), .Machine$double.xmin)
  moments <- stats::cov.wt(xy / unit, weights)
  axes <- eigen(moments$cov, symmetric = TRUE)
  radii <- sqrt(stats::qchisq(level, df = 2) * pmax(axes$values, 0))
  unit * t(axes$vectors %*% (radii * t(unit_circle())) + moments$center)
}

unit_circle <- function() {
  turns <- seq(0, 2, length.out = 121L)
  cbind(cospi(turns), sinpi(turns))
}
