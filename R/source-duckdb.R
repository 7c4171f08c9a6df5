# DuckDB's R driver builds a whole result in memory before it gives the first row. Its COPY does
# stream, so the result goes to a temporary Parquet file, which DuckDB reads back in ranges.

can_spill_duckdb <- function(connection) {
  inherits(connection, "duckdb_connection") &&
    DBI::dbGetQuery(connection, "SELECT current_setting('enable_external_access')")[[1L]]
}

each_duckdb_chunk <- function(connection, query, visit) {
  ask <- function(...) refuse_driver_warnings(DBI::dbGetQuery(connection, paste(...)))
  model <- ask("SELECT * FROM (", query, "\n) LIMIT 0")
  enums <- which(vapply(model, is.factor, NA))
  path <- tempfile(fileext = ".parquet")
  on.exit(unlink(path))
  file <- DBI::dbQuoteString(connection, path)
  # Named by position, no column clashes with file_row_number. DuckDB counts in vectors of 2,048.
  columns <- toString(paste0("c", seq_along(model)))
  step <- 2048 * ceiling(rows_per_chunk(length(model)) / 2048)
  rows <- DBI::dbExecute(connection, sprintf(
    "COPY (SELECT * FROM (%s\n) AS t(%s)) TO %s (FORMAT parquet, ROW_GROUP_SIZE %.0f)",
    query, columns, file, step
  ))
  for (first in seq(0, by = step, length.out = ceiling(rows / step))) {
    chunk <- ask(
      "SELECT", columns, "FROM read_parquet(", file, ", file_row_number = true)",
      sprintf("WHERE file_row_number >= %.0f AND file_row_number < %.0f", first, first + step)
    )
    # Parquet has no enumerations.
    chunk[enums] <- Map(factor, chunk[enums], lapply(model[enums], levels))
    visit(stats::setNames(chunk, names(model)), min(1, (first + step) / rows))
  }
}
