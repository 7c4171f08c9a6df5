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

# data.frame() and `[` would each take as long as a small fit.
new_frame <- function(columns, row_names = .set_row_names(NROW(columns[[1L]]))) {
  attributes(columns) <- list(names = names(columns), class = "data.frame", row.names = row_names)
  columns
}

frame_rows <- function(frame, rows, row_names = rows) {
  if (!is.null(frame)) new_frame(lapply(unclass(frame), take_rows, rows), row_names)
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
    column <- unname(unclass(column))
    stats::setNames(lapply(positions, function(j) column[, j]), sprintf("%s.%s", name, suffix))
  }
  do.call(c, unname(Map(split_column, columns, names(columns))))
}

# Before a data frame is transposed, its rows need names: its own row names, or else the first
# label that tells most rows apart.
with_variable_names <- function(table) {
  # Wavelengths and Entrez IDs are numbers, but their column is no observation.
  if (table$d > 1L && grepl(variable_headings, table$names[1L], perl = TRUE, useBytes = TRUE) &&
    anyDuplicated(table$cells[[1L]]) == 0L) {
    inform("The numbers in ", enumerate(table$names[1L]), " are taken for the variables' names.")
    table <- set_aside(table, table$names[1L])
  }
  table["row_names"] <- list(best_row_names(table))
  table
}

variable_headings <- paste0(
  "(?i)^(gene|entrez|probe|feature|variable|item|wave\\W?(length|number)|lambda|nm|m\\W?z|ppm|",
  "band|channel|year|time)s?([\\W_]*(gene)?[\\W_]*(id|nm|cm\\W*1))?\\W*$"
)

best_row_names <- function(table) {
  is_label <- function(column) is.atomic(column) && is.null(dim(column))
  labels <- Filter(is_label, unclass(table$aside))
  labels <- labels[order(vapply(labels, is.numeric, NA))]
  # Gene symbols may repeat, but a group's name mostly does.
  label <- Find(function(label) length(unique(label)) > table$n / 2, labels)
  if (is.null(label) || any(grepl("\\D", table$row_names, perl = TRUE, useBytes = TRUE))) {
    table$row_names
  } else if (is.numeric(label)) {
    sprintf("%.15g", label)
  } else {
    as.character(label)
  }
}

# Moves the measurements with these names to the set-aside columns.
set_aside <- function(table, names) {
  moved <- table$names %in% names
  if (any(moved)) {
    table$aside <- new_frame(c(table$cells[moved], table$aside))
    table <- select_columns(table, which(!moved))
  }
  table
}
