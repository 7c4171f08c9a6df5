# The table of data with variables in rows. A data frame's label column names them.
transposed_table <- function(table) {
  if (isTRUE(table$transposed)) {
    return(table)
  }
  if (is.list(table$cells)) table <- with_variable_names(table)
  cells <- new_cells("princax_transposed", stored = table$cells, variables = table$n)
  transposed <- new_table(cells, c(table$d, table$n), list(table$names, table$row_names))
  transposed$transposed <- TRUE
  check_fit_columns(transposed)
  transposed
}

# A data frame's summary row is a column where its variables are in rows.
check_summary_columns <- function(table) {
  first <- seq_len(min(table$d, probed_columns))
  cells <- unname(table_matrix(select_columns(table, first)))
  columns <- lapply(first, function(j) cells[, j])
  probe <- new_table(columns, c(table$n, length(first)), list(table$row_names, paste(first)))
  check_summary_rows(c(tally_rows(probe), transposed = TRUE))
}

# Rows that a fit has rebuilt, the way round that its data were.
as_given <- function(fit, rows) {
  if (isTRUE(fit$standard$transposed)) t(rows) else rows
}

#' @export
take_cells.princax_transposed <- function(cells, rows = NULL, # nolint: object_name_linter.
                                          cols = NULL) {
  new_cells(
    "princax_transposed",
    stored = take_cells(cells$stored, cols, rows),
    variables = if (is.null(cols)) cells$variables else length(cols)
  )
}

#' @export
cell_values.princax_transposed <- function(cells) { # nolint: object_name_linter.
  t(matrix(cell_values(cells$stored), cells$variables))
}

#' @export
cells_for_fit.princax_transposed <- function(cells, request, # nolint.
                                             table, transposed = FALSE) {
  stored <- cells_for_fit(cells$stored, request, table, TRUE)
  new_cells("princax_transposed", stored = stored, variables = cells$variables)
}
