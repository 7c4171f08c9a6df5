# Called once a column's mean has turned out not to be a number. Stops at an
# infinite cell; otherwise gives the rows and the columns with missing values.
# Rows of weight zero are not looked at.
find_gaps <- function(table, weights = NULL, argument = "x") {
  gaps <- cpp_find_gaps(table$cells, weights)
  if (length(gaps$infinite) > 0L) {
    abort(
      "`", argument, "` has an infinite value in row ", format_count(gaps$infinite[1L]), " of ",
      name_columns(table$names, gaps$infinite[2L]), ". Correct it, or make it NA."
    )
  }
  gaps
}

name_gaps <- function(names, columns) {
  if (length(columns) == 0L) "`weights`" else name_columns(names, columns)
}

abort_missing <- function(names, columns) {
  abort(
    "There are missing values in ", name_gaps(names, columns),
    ". Use `missing = \"omit\"` to drop those rows",
    if (length(columns) > 0L) ", `\"impute\"` to fit the observed cells, or `\"mean\"`", "."
  )
}

check_rows_left <- function(table, omitted) {
  left <- table$n - length(omitted)
  if (left < 2L) {
    columns <- cpp_find_gaps(table$cells, NULL)$columns
    counts <- vapply(columns, function(j) sum(is.na(table_column(table, j))), 0)
    is_empty <- counts == table$n
    columns <- if (any(is_empty)) columns[is_empty] else columns[order(-counts)]
    abort(
      "Omitting leaves ", if (left == 0L) "no rows" else "only one row", " to fit. ",
      if (any(is_empty)) "Every cell is missing in " else "The gaps are, most first, in ",
      name_gaps(table$names, columns), ". Remove the emptiest columns",
      if (!any(is_empty)) ", or use `missing = \"impute\"`", "."
    )
  }
}

announce_omitted <- function(count, total) {
  inform("Omitted ", format_count(count), " of ", count_of(total, "row"), " for missing values.")
}
