#' @export
as_source.DBIResult <- function(x) { # nolint: object_name_linter.
  check_installed("DBI", "Reading a database")
  fetched <- explain_reader_errors(
    DBI::dbGetRowCount(x), "The query's result may have been cleared, so send it again"
  )
  if (isTRUE(fetched > 0)) {
    abort(
      "The query's result has already given up ", count_of(fetched, "row"),
      ", which the fit would miss. Send the query again."
    )
  }
  stream_source(new_stream(function(visit) each_fetched_chunk(x, visit), repeatable = FALSE))
}

#' @export
as_source.tbl_sql <- function(x) { # nolint: object_name_linter.
  check_installed("dbplyr", "Reading a database table")
  each_chunk <- function(visit) {
    result <- explain_reader_errors(
      DBI::dbSendQuery(dbplyr::remote_con(x), dbplyr::remote_query(x)),
      "The table's query failed"
    )
    on.exit(DBI::dbClearResult(result))
    each_fetched_chunk(result, visit)
  }
  stream_source(new_stream(each_chunk, repeatable = TRUE, ordered = FALSE))
}

each_fetched_chunk <- function(result, visit) {
  # The width is unknown until the first rows arrive.
  rows <- 10000L
  repeat {
    chunk <- fetch_rows(result, rows)
    visit(chunk)
    if (nrow(chunk) == 0L || DBI::dbHasCompleted(result)) break
    rows <- rows_per_chunk(ncol(chunk))
  }
}

# RSQLite only warns when it turns text in a numeric column into zero.
fetch_rows <- function(result, rows) {
  withCallingHandlers(
    explain_reader_errors(DBI::dbFetch(result, n = rows), "Cannot fetch the rows"),
    warning = function(warning) {
      abort(
        "The database driver could not give the values as they are: ", conditionMessage(warning),
        ". Correct those values, or CAST the column in the query."
      )
    }
  )
}
