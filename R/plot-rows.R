# The colours, shapes and labels of rows, from what the user said about them.

# The rows of a plot:
#   count, ids  how many there are, and their names or numbers
#   about       their set-aside columns and those of `data`
#   data        the table as the user gave it, or NULL
#   align       from a value for each row of that table to one for each of these
#   new         the same for new rows that are drawn beside them, or NULL
plotted_rows <- function(fit, data = NULL, new = NULL) {
  kept <- if (!is.null(data)) align_rows(fit, data, "data")
  about <- c(if (is.data.frame(data)) lapply(plain_columns(data), `[`, kept), fit$aside)
  list(
    count = fit$rows$count, ids = row_ids(fit$x, row_numbers(fit)), about = plain_columns(about),
    data = data, align = function(values, ...) without_omitted(values, fit, ...), new = new
  )
}

plotted_new_rows <- function(newdata, ids) {
  about <- if (is.data.frame(newdata) && nrow(newdata) == length(ids)) plain_columns(newdata)
  align <- function(values, ...) values
  list(count = length(ids), ids = ids, about = about, data = newdata, align = align, new = NULL)
}

plain_columns <- function(columns) {
  is_named <- !is_blank(names(columns)) & !duplicated(names(columns))
  Filter(function(column) is.null(dim(column)), as.list(columns)[is_named])
}

# A vector as long as the original data loses the rows that the fit omitted.
without_omitted <- function(values, fit, argument = "col") {
  rows <- find_fitted_rows(fit, length(values))
  if (!is.null(rows) && !is.null(names(values))) align_rows(fit, values, argument)
  if (length(rows) %in% c(0L, length(values))) values else values[rows]
}

is_string <- function(value) {
  is.character(value) && length(value) == 1L
}

is_column <- function(name, rows) {
  is_string(name) && name %in% c(names(rows$about), colnames(rows$data))
}

# One value for each row, from a vector or a column's name. The new rows' values follow, if they
# have that column too.
row_values <- function(rows, values, argument) {
  name <- if (is_string(values)) values
  if (is_column(name, rows)) {
    values <- if (name %in% names(rows$about)) rows$about[[name]] else rows$data[, name]
  } else if (!is.null(name) && rows$count > 1L) {
    abort(
      "`", argument, "` names ", enumerate(name), ", which is no set-aside column",
      if (length(rows$about) > 0L) paste0(" (there are ", enumerate(names(rows$about)), ")"),
      ". Give its values, or give the table that holds it as `data`."
    )
  }
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  values <- rows$align(as_plain_numbers(values), argument)
  if (!is.atomic(values) || length(values) != rows$count) {
    abort(
      "`", argument, "` must be a column's name or one value for each of ",
      count_of(rows$count, "row"), ", not ", describe(values), "."
    )
  }
  if (!is_column(name, rows$new)) {
    return(values)
  }
  more <- row_values(rows$new, name, argument)
  if (is.factor(values) || is.factor(more)) c(factor(values), factor(more)) else c(values, more)
}

# One key colours the rows and gives them their shapes, unless a second one does that.
row_keys <- function(fit, rows, colour, shape, col) {
  if (is.null(colour)) colour <- default_colour(fit$aside, col)
  if (isFALSE(shape)) shape <- NULL
  key <- if (!isFALSE(colour)) colour_key(rows, colour)
  shapes <- if (!is.null(shape) || !is.null(rows$new)) shape_key(rows, shape)
  if (!is.null(key) && identical(key$values, shapes$values)) {
    key$styles$pch <- shapes$styles$pch
    return(list(key = key))
  }
  if (!is.null(key) && !is.null(shapes)) key$styles$pch <- NULL
  without_nulls(list(key = key, shape_key = shapes))
}

# The first set-aside column that reads as a grouping and not as row labels, unless `col` has
# other colours than one for each of its groups.
default_colour <- function(aside, col) {
  count_groups <- function(column) {
    if (is.factor(column) || is.character(column)) sum(!is.na(unique(column))) else 0L
  }
  counts <- vapply(aside, count_groups, 0L)
  first <- match(TRUE, counts >= 2L & counts <= min(length(group_colours), NROW(aside) / 2))
  if (is.na(first) || !length(col) %in% c(0L, counts[first])) FALSE else names(aside)[first]
}

colour_key <- function(rows, colour) {
  values <- row_values(rows, colour, "colour")
  title <- if (is_string(colour)) plot_text(colour)
  is_amount <- is.numeric(values) || inherits(values, c("Date", "POSIXct", "difftime"))
  known <- if (is_amount) values[is.finite(values)]
  if (any(known != known[1L])) ramp_key(values, title) else group_key(values, title)
}

# New rows are crosses, whatever their group.
shape_key <- function(rows, shape) {
  values <- if (is.null(shape)) rep("Fitted rows", rows$count) else row_values(rows, shape, "shape")
  values <- values[seq_len(rows$count)]
  if (length(unique(values)) > length(group_shapes)) {
    abort(
      "`shape` has ", format_count(length(unique(values))), " different values, and there are ",
      length(group_shapes), " shapes. Merge some, or give it as `colour`."
    )
  }
  groups <- group_key(values, NULL)$values
  count <- nlevels(groups)
  levels <- c(levels(groups), if (!is.null(rows$new)) "New rows")
  new_key(
    coded_factor(groups, levels), if (is_string(shape)) plot_text(shape),
    col = NULL, pch = c(group_shapes[seq_len(count)], 4L), rest = count + 1L
  )
}

# The text for each row and then each new one, with NA for those to leave bare.
row_labels <- function(rows, labels) {
  if (is.null(labels)) {
    # Row names that are only numbers say too little to be worth the ink.
    is_named <- function(rows) rep(rows$count <= 50L && anyNA(strtoi(rows$ids, 10L)), rows$count)
    chosen <- c(is_named(rows), if (!is.null(rows$new)) is_named(rows$new))
  } else if (is_flag(labels)) {
    chosen <- rep(labels, rows$count + length(rows$new$ids))
  } else if (are_row_names(labels, rows)) {
    chosen <- c(rows$ids, rows$new$ids) %in% labels
  } else {
    chosen <- row_values(rows, labels, "labels")
  }
  if (!is.logical(chosen)) {
    return(as.character(chosen))
  }
  if (any(chosen, na.rm = TRUE)) ifelse(chosen, as.character(c(rows$ids, rows$new$ids)), NA)
}

are_row_names <- function(labels, rows) {
  is.character(labels) && length(labels) < rows$count && !is_column(labels, rows) &&
    all(labels %in% c(rows$ids, rows$new$ids))
}

# Labels for the marks of a layer, those with the most `priority` first.
row_label_layer <- function(layer, labels, priority, most = 150L) {
  named <- which(!is_blank(labels[layer$row]))
  named <- named[utils::head(order(-priority[named]), most)]
  data <- layer$data[named, ]
  label_layer(
    data, plot_text(labels[layer$row[named]]),
    across = data$across, down = data$down, key = data$key, shape_key = data$shape_key,
    col = inks[["text"]], cex = 0.65, about = layer$about, row = layer$row[named]
  )
}
