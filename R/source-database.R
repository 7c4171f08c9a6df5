#' @export
as_source.DBIResult <- function(x) { # nolint: object_name_linter.
  check_installed("DBI", "Reading a database")
  fetched <- explain_errors(
    DBI::dbGetRowCount(x), "The query's result may have been cleared, so send it again"
  )
  if (isTRUE(fetched > 0)) {
    abort(
      "The query's result has already given up ", count_of(fetched, "row"),
      ", which the fit would miss. Send the query again."
    )
  }
  each_chunk <- function(visit) each_fetched_chunk(x, visit)
  stream_source(each_chunk, repeatable = FALSE, context = "Cannot fetch the rows")
}

#' @export
as_source.tbl_sql <- function(x) { # nolint: object_name_linter.
  check_installed("dbplyr", "Reading a database table")
  each_chunk <- function(visit) {
    connection <- dbplyr::remote_con(x)
    query <- dbplyr::remote_query(x)
    if (can_spill_duckdb(connection)) {
      return(each_duckdb_chunk(connection, query, visit))
    }
    result <- DBI::dbSendQuery(connection, query)
    on.exit(DBI::dbClearResult(result))
    each_fetched_chunk(result, visit)
  }
  stream_source(each_chunk, ordered = FALSE, context = "Cannot fetch the rows")
}

each_fetched_chunk <- function(result, visit) {
  # The width is unknown until the first rows arrive.
  rows <- 10000L
  repeat {
    chunk <- refuse_driver_warnings(DBI::dbFetch(result, n = rows))
    if (inherits(result, "PqResult")) check_postgres_types(chunk, result)
    visit(chunk)
    if (nrow(chunk) == 0L || DBI::dbHasCompleted(result)) break
    rows <- rows_per_chunk(ncol(chunk))
  }
}

# RSQLite only warns when it turns text in a numeric column into zero.
refuse_driver_warnings <- function(code) {
  withCallingHandlers(code, warning = function(warning) {
    abort(
      "The database driver could not give the values as they are: ", conditionMessage(warning),
      ". Correct those values, or CAST the column in the query."
    )
  })
}

# RPostgres parses the text of `money` as a plain number, and so reads "$5.00" as zero.
check_postgres_types <- function(chunk, result) {
  types <- DBI::dbColumnInfo(result)$.typname
  safe <- c("bool", "int2", "int4", "int8", "float4", "float8", "numeric")
  unsafe <- match(TRUE, vapply(chunk, is_measurement_column, NA) & !types %in% safe)
  if (!is.na(unsafe)) {
    abort(
      "Column ", enumerate(names(chunk)[unsafe]), " has the PostgreSQL type ", types[unsafe],
      ", which the driver does not read as a measurement. CAST it to numeric, or leave it out."
    )
  }
}
