# Figures with a cell for each variable and component.

loadings_map <- function(fit, loadings, top, labels) {
  shown <- pick_variables(fit, abs(loadings), if (is.null(top)) most_bars else top)
  cells <- loadings[shown, , drop = FALSE]
  # As in a printed table, variables stand under the component on which they load most.
  rows <- order(max.col(abs(cells), "first"), -apply(abs(cells), 1L, max))
  cells <- cells[rows, , drop = FALSE]
  rownames(cells) <- variable_labels(fit, labels, shown[rows])
  key <- ramp_key(cells, "Loading", c(-1, 1) * max(abs(cells)), c("#D6604D", "white", "#4393C3"))
  heat_map(cells, key, note = top_note(shown, nrow(loadings), top))
}

# Up to 30 columns, those that explain most first.
associations_figure <- function(fit, components = NULL, data = NULL) {
  components <- pick_components(fit, components, usual = mapped_components(fit))
  k <- max(components)
  table <- associations(fit, data, k = k)
  by_component <- function(values) matrix(values, ncol = k)[, components, drop = FALSE]
  r2 <- by_component(table$r2)
  is_clear <- stats::p.adjust(by_component(table$p_value), "holm") < 0.05
  text <- matrix(paste0(sprintf("%.2f", r2), ifelse(is_clear, "*", "")), nrow(r2))
  dimnames(r2) <- list(plot_text(table$variable[seq_len(nrow(r2))]), colnames(fit$x)[components])
  tested <- which(rowSums(!is.na(r2)) > 0L)
  if (length(tested) == 0L) {
    abort("Each column is constant or names the rows. Give groups or covariates as `data`.")
  }
  strength <- apply(r2[tested, , drop = FALSE], 1L, max, na.rm = TRUE)
  shown <- tested[utils::head(order(-strength), 30L)]
  cells <- r2[shown, , drop = FALSE]
  key <- ramp_key(cells, "r2", c(0, max(strength, 0.1)), c("#F7FBFF", "#4393C3"))
  heat_map(
    cells, key, c(text[shown, ]),
    note = c(
      if (any(is_clear, na.rm = TRUE)) "* p < 0.05 after Holm's correction",
      top_note(shown, length(tested), NULL)
    )
  )
}

mapped_components <- function(fit) {
  if (length(fit$sdev) <= 8L) 8L else 6L
}

# A cell for each entry of a matrix with named rows and columns, in the colours of its `key`.
heat_map <- function(cells, key, text = sprintf("%.2f", cells), note = NULL) {
  across <- c(col(cells))
  down <- nrow(cells) + 1L - c(row(cells))
  boxes <- function(kind, ...) {
    new_layer(kind, x0 = across - 0.5, x = across + 0.5, y0 = down - 0.5, y = down + 0.5, ...)
  }
  text <- replace(sub("^-(0.00)", "\\1", text), is.na(cells), "")
  layers <- list(
    main = boxes("bars", key = key$values), text = boxes("cells", label = text, col = "black")
  )
  new_figure(
    layers, "", "", list(key = key),
    x_ticks = named_ticks(seq_len(ncol(cells)), colnames(cells)),
    y_ticks = named_ticks(rev(seq_len(nrow(cells))), rownames(cells)), note = note
  )
}
