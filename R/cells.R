# The cells of a table are a matrix, a list of columns, a sparse Matrix or a new_cells(). A storage
# has a method for each of these two generics, and read_cells() in src/r_cells.cpp knows it.

# Some rows and columns, by position. NULL stands for all of them.
take_cells <- function(cells, rows = NULL, cols = NULL) {
  UseMethod("take_cells")
}

# The numbers, column after column.
cell_values <- function(cells) {
  UseMethod("cell_values")
}

# An environment, so that no code can take it for a list of columns.
new_cells <- function(class, ...) {
  structure(list2env(list(...), parent = emptyenv()), class = class)
}

#' @export
take_cells.default <- function(cells, rows = NULL, cols = NULL) {
  if (!is.null(cols)) cells <- cells[, cols, drop = FALSE]
  if (is.null(rows)) cells else cells[rows, , drop = FALSE]
}

#' @export
take_cells.list <- function(cells, rows = NULL, cols = NULL) {
  if (!is.null(cols)) cells <- cells[cols]
  if (is.null(rows)) cells else lapply(cells, .subset, rows)
}

#' @export
cell_values.default <- function(cells) {
  as.matrix(cells)
}

#' @export
cell_values.list <- function(cells) {
  unlist(cells, use.names = FALSE)
}

# The table of an object that is neither a data frame nor a base matrix, or NULL if it has none.
stored_table <- function(x, argument) {
  UseMethod("stored_table")
}

# The cells that a fit of this table should read, for a storage that can prepare for one.
cells_for_fit <- function(cells, request, table, transposed = FALSE) {
  UseMethod("cells_for_fit")
}

#' @export
cells_for_fit.default <- function(cells, request, table, transposed = FALSE) {
  cells
}
