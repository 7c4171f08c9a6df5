# The data in two of their own columns, with the centre, the principal axes as
# arrows two standard deviations long, and each row's projection on the first.
axes_figure <- function(fit, components = NULL, columns = NULL, data = NULL, env = parent.frame()) {
  names <- variable_names(fit)
  if (length(names) < 2L) abort("This plot needs two columns, and the fit has one.")
  components <- pick_components(fit, components)
  if (is.null(columns)) {
    shares <- fit$rotation[, components, drop = FALSE]^2 %*% variance_ratio(fit)[components]
    columns <- sort(order(-shares)[1:2])
  }
  columns <- pick(columns, names, "columns", count = 2L)
  center <- if (is.numeric(fit$center)) fit$center[columns] else c(0, 0)
  scale <- if (is.numeric(fit$scale)) fit$scale[columns] else c(1, 1)
  axes <- t(fit$rotation[columns, , drop = FALSE] * scale)
  rows <- axes_rows(fit, data, columns, axes, center, env)
  feet <- shift_columns(outer(rows$scores[, components[1L]], axes[components[1L], ]), -center)
  tips <- shift_columns(2 * fit$sdev[components] * axes[components, , drop = FALSE], -center)
  marks <- function(make, xy, ...) {
    make(x = xy[, 1L], y = xy[, 2L], ..., about = rows$about, row = rows$row)
  }
  layers <- list(
    drops = if (nrow(feet) <= 200L) {
      marks(
        new_layer, feet,
        kind = "segments", x0 = rows$cells[, 1L], y0 = rows$cells[, 2L], col = inks[["guide"]]
      )
    },
    main = marks(point_layer, rows$cells),
    projections = marks(point_layer, feet, col = inks[["second"]]),
    center = new_layer("points", x = center[1L], y = center[2L], col = inks[["alarm"]], cex = 1.4)
  )
  arrows <- arrow_layers(tips, component_titles(fit, components), inks[["alarm"]], center, lwd = 2)
  titles <- plot_text(names[columns], 50L)
  # This aspect shows the axes at right angles where the columns were scaled.
  asp <- unname(scale[1L] / scale[2L])
  new_figure(
    c(layers, arrows), titles[1L], titles[2L],
    asp = if (is.finite(log(asp))) asp else NA,
    note = paste("orange: projections on", colnames(fit$rotation)[components[1L]])
  )
}

# The two plotted columns' `cells`, and the `scores` of the same rows.
axes_rows <- function(fit, data, columns, axes, center, env) {
  if (is.null(data)) {
    check_holds_its_rows(fit, "This plot")
    cells <- shift_columns(fit$x %*% axes, -center)
    about <- plotted_rows(fit)$about
    return(list(cells = cells, scores = fit$x, about = about, row = seq_len(nrow(cells))))
  }
  table <- residuals_table(fit, data, env)
  cells <- corrected_columns(fit, table, columns)
  row <- which(stats::complete.cases(cells))
  if (length(row) == 0L) abort("`data` has no row with both plotted columns. Pick other `columns`.")
  list(
    cells = cells[row, , drop = FALSE], scores = project(fit, table)$x[row, , drop = FALSE],
    about = plotted_new_rows(data, seq_len(table$n))$about, row = row
  )
}
