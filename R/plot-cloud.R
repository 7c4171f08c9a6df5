# A cloud is what the scores plot, the biplot and the pairs share: the fitted rows with their
# ellipses and labels, new rows, and the levels of fitted factors.

new_cloud <- function(fit, colour, shape, labels, levels, data, newdata, col, env) {
  if (is.null(fit$x)) {
    abort("This plot shows the rows, and the fit holds no scores. Fit with `scores = TRUE`.")
  }
  new <- if (!is.null(newdata)) do.call(stats::predict, list(fit, newdata), TRUE, env)
  if (!is.null(new) && (!is.matrix(new) || nrow(new) == 0L)) {
    abort("`newdata` must be rows in memory, and at least one.")
  }
  rows <- plotted_rows(fit, data, if (!is.null(new)) plotted_new_rows(newdata, row_ids(new)))
  list(
    scores = fit$x, new = new, levels = if (levels) level_positions(fit), rows = rows,
    keys = row_keys(fit, rows, colour, shape, col), labels = row_labels(rows, labels),
    weights = row_weights(fit)
  )
}

# `place(scores, part)` gives the marks' x and y. In a grid it gives every row once for each panel.
cloud_layers <- function(cloud, place, ellipse) {
  rows <- cloud$rows
  own <- seq_len(rows$count)
  keyed <- lapply(cloud$keys, function(key) key$values[own])
  marks <- function(scores, part, about, ...) {
    spots <- place(scores, part)
    row <- rep_len(seq_len(nrow(scores)), length(spots$x))
    do.call(point_layer, c(spots, ..., list(about = about, row = row)))
  }
  label <- function(layer, labels) {
    distance <- Mod(complex(real = layer$data$x, imaginary = layer$data$y))
    if (!all(is_blank(labels))) row_label_layer(layer, labels, distance)
  }
  main <- marks(cloud$scores, "scores", rows$about, keyed)
  layers <- c(list(main = main), ellipse_layers(main, cloud$keys$key, cloud$weights, ellipse))
  if (!is.null(cloud$levels)) {
    layers$levels <- marks(cloud$levels$x, "levels", NULL, list(col = inks[["alarm"]], pch = 10L))
    layers$levels[c("cex", "opacity")] <- list(1.2, 1)
    layers$level_labels <- label(layers$levels, level_labels(cloud$levels))
    layers$level_labels[c("col", "cex")] <- list(inks[["alarm"]], 0.8)
  }
  if (!is.null(cloud$new)) {
    shapes <- cloud$keys$shape_key
    groups <- cloud$keys$key$values[-own]
    keyed <- without_nulls(list(
      key = if (length(groups) > 0L) groups, shape_key = coded_factor(shapes$rest, shapes$levels)
    ))
    style <- list(col = inks[["dark"]], pch = 4L, lwd = 1.5)
    layers$new <- marks(cloud$new, "new", rows$new$about, keyed, style)
    layers$new$opacity <- max(layers$new$opacity, 0.6)
    layers$new_labels <- label(layers$new, cloud$labels[-own])
  }
  layers$labels <- label(main, cloud$labels[own])
  layers
}

# A level such as "2" or "yes" says nothing without its factor's name.
level_labels <- function(levels) {
  level <- as.character(levels$level)
  is_vague <- nchar(level) <= 3L | level %in% c("TRUE", "FALSE", level[duplicated(level)])
  ifelse(is_vague, paste0(levels$variable, ": ", level), level)
}

cloud_note <- function(layers) {
  key <- layers$main$data$key
  c(
    if (!is.null(layers$ellipses)) paste0(format(100 * layers$ellipses$level), "% normal ellipses"),
    if (!is.null(layers[["levels"]])) "red: mean of each level",
    if (is.double(key) && anyNA(key)) "grey: no value"
  )
}

# One ellipse for each group, or for all rows. The layer keeps its `source`, so that each facet
# can outline its own rows.
ellipse_layers <- function(points, key, weights, level) {
  if (isFALSE(level)) {
    return(NULL)
  }
  if (isTRUE(level)) level <- 0.95
  check_share(level, "ellipse")
  source <- points$data
  groups <- if (is.factor(source$key)) as.integer(source$key) else 0L
  source$weight <- (if (is.null(weights)) 1 else weights[points$row]) * !groups %in% key$rest
  panel <- cumsum(points$row == 1L)
  source$piece <- 100L * panel + groups
  drawn <- source[setdiff(names(source), c("shape_key", if (is_ramp(key)) "key"))]
  outline <- function(rows) ellipse_outline(lapply(drawn, `[`, rows), level)
  outlines <- do.call(rbind, lapply(unname(split(seq_len(nrow(source)), source$piece)), outline))
  if (is.null(outlines)) {
    return(NULL)
  }
  line <- function(data, ...) {
    layer <- new_layer("line", about = points$about, row = points$row, ...)
    replace(layer, c("data", "source", "level"), list(data, source, level))
  }
  list(
    # A white edge keeps an ellipse visible on a crowd of its own colour.
    edges = if (nrow(source) > crowd_size) {
      line(outlines[names(outlines) != "key"], col = "white", lwd = 3)
    },
    ellipses = line(outlines, col = inks[["dark"]], lwd = 1.2)
  )
}

# The contour that holds `level` of the normal distribution with the mean and covariance of these
# rows, if three of them count. Dividing by `unit` keeps the squares finite.
ellipse_outline <- function(rows, level) {
  counted <- rows$weight > 0
  if (sum(counted) < 3L) {
    return(NULL)
  }
  xy <- cbind(rows$x[counted], rows$y[counted])
  unit <- max(abs(xy), .Machine$double.xmin)
  moments <- stats::cov.wt(xy / unit, rows$weight[counted])
  axes <- eigen(moments$cov, symmetric = TRUE)
  radii <- sqrt(stats::qchisq(level, df = 2) * pmax(axes$values, 0))
  xy <- unit * (axes$vectors %*% (radii * t(unit_circle())) + moments$center)
  outline <- lapply(rows[names(rows) != "weight"], `[`, rep(1L, ncol(xy)))
  list2DF(replace(outline, c("x", "y"), list(xy[1L, ], xy[2L, ])))
}
