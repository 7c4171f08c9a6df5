frame_table <- function(frame) {
  n <- .row_names_info(frame, 2L)
  row_names <- if (.row_names_info(frame) > 0L) as.character(attr(frame, "row.names"))
  columns <- unclass(frame)
  attributes(columns) <- list(names = names(frame))
  is_measurement <- cpp_is_bare_numeric(columns, n)
  aside <- NULL
  if (!all(is_measurement)) {
    others <- seq_along(columns)[!is_measurement]
    for (j in others) is_measurement[j] <- is_measurement_column(columns[[j]])
    if (!all(is_measurement)) aside <- new_frame(columns[!is_measurement], .set_row_names(n))
    columns <- columns[is_measurement]
    if (any(is_measurement[others])) {
      columns <- flatten_columns(lapply(columns, as_plain_numbers), n)
    }
  }
  new_table(columns, c(n, length(columns)), list(row_names, names(columns)), aside)
}

new_frame <- function(columns, row_names) {
  attributes(columns) <- list(names = names(columns), class = "data.frame", row.names = row_names)
  columns
}

# A matrix column, such as a spectrum, counts as its columns.
flatten_columns <- function(columns, n) {
  split_column <- function(column, name) {
    if (NROW(column) != n || length(dim(column)) > 2L) {
      abort("Column ", enumerate(name), " must have one value, or one matrix row, for each row.")
    }
    if (NCOL(column) == 1L) {
      return(stats::setNames(list(column), name))
    }
    positions <- seq_len(ncol(column))
    suffix <- if (is.null(colnames(column))) positions else colnames(column)
    column <- unclass(column)
    stats::setNames(lapply(positions, function(j) column[, j]), sprintf("%s.%s", name, suffix))
  }
  do.call(c, unname(Map(split_column, columns, names(columns))))
}

# What names the rows of a data frame's table, for when they are variables: its
# row names, or else the first label or counter that tells most of them apart.
best_row_names <- function(table) {
  is_label <- function(column) is.atomic(column) && is.null(dim(column))
  labels <- Filter(is_label, unclass(table$aside))
  is_numbered <- !any(grepl("\\D", table$row_names, perl = TRUE, useBytes = TRUE))
  if (!is_numbered || length(labels) == 0L) {
    return(table$row_names)
  }
  labels <- labels[order(vapply(labels, is.numeric, NA))]
  # Gene symbols may repeat, but a group's name mostly does.
  best <- Position(function(label) length(unique(label)) > table$n / 2, labels, nomatch = 0L)
  if (best == 0L) {
    return(table$row_names)
  }
  label <- labels[[best]]
  if (is.numeric(label)) format(label, scientific = FALSE, trim = TRUE) else as.character(label)
}

# Moves the measurements with these names to the set-aside columns.
set_aside <- function(table, names) {
  moved <- table$names %in% names
  if (any(moved)) {
    table$aside <- new_frame(c(table$cells[moved], table$aside), .set_row_names(table$n))
    table <- select_columns(table, which(!moved))
  }
  table
}
