# A table is the one form in which data in memory reach the compiled code:
#   cells      a matrix, a list of columns or a sparse Matrix; never a copy of
#              the user's numbers where their own memory will do
#   n, d       rows and numeric columns
#   names      column names, or NULL
#   row_names  or NULL
#   aside      a data frame of the columns that are not numbers, or NULL
#   levels     those of the factors whose indicators end the columns (mixed.R), or NULL

as_table <- function(x, argument = "x") {
  if (is.data.frame(x)) {
    return(frame_table(x))
  }
  if (isS4(x) && inherits(x, "Matrix")) {
    return(matrix_package_table(x))
  }
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x))) {
    abort(
      "`", argument, "` must be a numeric matrix or a data frame, not ", describe(x), ".",
      conversion_hint(x)
    )
  }
  new_table(as_plain_numbers(x), dim(x), dimnames(x))
}

conversion_hint <- function(x) {
  if (inherits(x, "dist")) {
    " For distances, use `cmdscale()`."
  } else if (is.numeric(x) && is.null(dim(x))) {
    " Use `cbind()` to make a vector a column."
  } else if (is.character(x) && is.matrix(x)) {
    " One text column makes `as.matrix()` turn all into text; give the data frame itself."
  } else if (is.list(x) && !is.object(x)) {
    " Use `as.data.frame()` on a list of columns."
  }
}

# The table of data to fit, which tells the user what it leaves out. Columns
# named in `keep` are not taken for row counters.
measurement_table <- function(x, argument = "x", keep = NULL, request = NULL) {
  table <- as_table(x, argument)
  if (!is.list(table$cells)) {
    check_fit_columns(table)
    return(table)
  }
  labels <- unclass(table$aside)
  digits <- if (!is.null(labels)) check_aside(labels)
  counters <- judge_table(table, if (is.character(keep)) keep)
  if (length(counters) > 0L) table <- set_aside(table, counters)
  if (identical(request$factors, "include")) {
    table <- include_levels(table, if (is.character(request$condition)) request$condition)
    labels <- labels[!names(labels) %in% names(table$levels)]
    digits <- setdiff(digits, names(table$levels))
  }
  check_fit_columns(table)
  announce_aside(labels, counters, digits)
  table
}

new_table <- function(cells, size, labels, aside = NULL) {
  list(
    cells = cells, n = size[1L], d = size[2L], names = labels[[2L]], row_names = labels[[1L]],
    aside = aside
  )
}

# A class can give numbers their meaning, as with SPSS's codes for missing values.
as_plain_numbers <- function(values) {
  if (!is.object(values) || !is_measurement_column(values)) {
    return(values)
  }
  # A saved column can arrive before the package that has its methods.
  if (inherits(values, "integer64")) {
    return(integer64_to_double(values))
  }
  if (inherits(values, "haven_labelled")) requireNamespace("haven", quietly = TRUE)
  explain_reader_errors(
    numbers <- replace(as.double(values), is.na(values), NA),
    paste("Cannot take numbers from", describe(values))
  )
  shape <- attributes(values)
  attributes(numbers) <- shape[names(shape) %in% c("dim", "dimnames", "names")]
  numbers
}

select_columns <- function(table, positions) {
  cells <- table$cells
  if (isS4(cells)) check_valid(cells)
  table$cells <- if (is.list(cells)) cells[positions] else cells[, positions, drop = FALSE]
  table$d <- length(positions)
  table["names"] <- list(table$names[positions])
  table
}

table_column <- function(table, position) {
  as.vector(if (is.list(table$cells)) table$cells[[position]] else table$cells[, position])
}

# A dense copy of some rows, or of all.
table_matrix <- function(table, rows = NULL) {
  cells <- table$cells
  if (!is.null(rows)) {
    cells <- if (is.list(cells)) lapply(cells, `[`, rows) else cells[rows, , drop = FALSE]
  }
  values <- if (is.list(cells)) unlist(cells, use.names = FALSE) else as.matrix(cells)
  row_names <- if (is.null(rows)) table$row_names else table$row_names[rows]
  labels <- if (!is.null(row_names) || !is.null(table$names)) list(row_names, table$names)
  storage.mode(values) <- "double"
  attributes(values) <- list(dim = c(length(values) / table$d, table$d), dimnames = labels)
  values
}

check_fit_columns <- function(table) {
  if (table$d == 0L) {
    abort(
      "The data have no numeric column",
      if (!is.null(table$aside)) paste0(", only ", enumerate(names(table$aside))),
      ". Convert the measurements to numbers."
    )
  }
}
