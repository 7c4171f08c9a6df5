#' Files, databases and other sources of rows
#'
#' [pca()], [pca_moments()], [update()] and [predict()] give the same answer
#' wherever the rows live. One text file or workbook is read into memory: see
#' [pca_files]. Every source below is summarised as it passes, in memory that
#' does not grow with the rows.
#'
#' | `x` | Needs | `scores = TRUE` | `weights` |
#' |---|---|---|---|
#' | Paths of several text files | data.table | reads twice | name or vector |
#' | Paths of Parquet files, or their folder | arrow | reads twice | name or vector |
#' | arrow table or data set | arrow | reads twice | name or vector |
#' | dplyr query on one of those | arrow | reads twice | name |
#' | arrow record batch reader | arrow | error | name or vector |
#' | Function that returns a chunk, then `NULL` | | error | name or vector |
#' | Result of `DBI::dbSendQuery()` | DBI | error | name or vector |
#' | dbplyr table | dbplyr | reads twice | name |
#' | sparklyr table | sparklyr | error; use [predict()] | name |
#'
#' `center`, `scale` and `missing = "omit"` work for each, and labels, row
#' counters and rows of totals are told as in a data frame. `transpose`,
#' `condition`, `robust`, `factors = "include"` and filling gaps need the rows in
#' memory, and are errors here. A fit without scores keeps nothing per row: its
#' `summarised` element has the count of omitted rows and the names of the
#' set-aside columns.
#'
#' @section Reading twice:
#' The second reading must give the fitted rows, or it is an error. They may come
#' in another order if the set-aside columns tell them apart; row i of the scores
#' always belongs to row i of `fit$aside`. `predict()` reads a table without a
#' fixed order twice too, and refuses it if the two differ. `dplyr::compute()`
#' makes a query stay as it is.
#'
#' @section Parquet and arrow:
#' One row group is in memory at a time. Numbers of every width are fitted.
#' Lists, maps, structs, binary columns and extension types such as UUIDs are set
#' aside unread. What pandas marks as an index, a category or a period is set
#' aside too, which needs jsonlite.
#'
#' A folder stands for every `.parquet` file below it, with `part-2` before
#' `part-10`. A vector of weights is refused where the files have random names
#' or several folders. Values that appear only in folder names are not read;
#' `arrow::open_dataset()` makes columns of them. Of a Delta table only the
#' current files are read. Iceberg and Hudi tables are refused, and so are Delta
#' tables with deletion vectors, column mapping or a shortened log.
#'
#' A data set of Parquet or Feather files streams, also through `select()`,
#' `mutate()` and `filter()`. Its rows come in the order of its files, which
#' `collect()` does not always keep. Other formats and queries go through arrow's
#' own reader, which may hold much of the result in memory.
#'
#' @section Databases:
#' Rows are fetched in chunks of about 20 MB. RSQLite and RPostgres stream them.
#' A dbplyr table on DuckDB streams through a file in `tempdir()`, which needs
#' room for the result. RPostgreSQL, and DuckDB's `dbSendQuery()`, first copy the
#' whole result into memory.
#'
#' `NULL` is a missing value. A result must not have been fetched from, and is
#' yours to clear afterwards. A driver's warning while fetching, such as SQLite's
#' about text in a numeric column, is an error. So is PostgreSQL's `money`, which
#' the driver reads as zero; cast it to `numeric`.
#'
#' @section Spark:
#' The cluster computes the column statistics and one d x d product, and needs no
#' R. Where columns are nearly dependent it repeats the product on rotated
#' columns, which recovers the small components. The limit is 2,000 numeric
#' columns. It is tested with Spark 4.1 and 3.5. Spark Connect is refused.
#'
#' `predict(fit, table)` returns a lazy Spark table: the columns that the fit does
#' not use, then `PC1`, `PC2` and so on. A row with a missing cell gets `NULL`
#' scores, unless the fit has `missing = "mean"`. The fit must be of plain
#' columns, without a formula, `condition`, `transpose` or factors.
#'
#' @seealso `vignette("large-data", package = "princax")`
#' @examples
#' chunks <- split(USArrests, rep(1:5, each = 10))
#' given <- 0
#' next_chunk <- function() {
#'   given <<- given + 1
#'   if (given <= length(chunks)) chunks[[given]]
#' }
#' pca(next_chunk, scale = TRUE)
#' @name pca_sources
NULL

# Whatever can be given as data becomes a source, which is a list of functions:
#   fit(request)                          the fit, for pca()
#   add_to(moments, weights, missing)     the summary with these rows added, for
#                                         pca_moments() and update()
#   predict(fit, how)                     the scores; `how` has predict()'s arguments
#   rows()                                the data themselves, if memory holds them
#
# A new source is a method of as_source() in a file of its own. Most return
# memory_source() or stream_source(), which supply these.
as_source <- function(x) {
  UseMethod("as_source")
}

new_source <- function(fit, add_to, predict, rows = NULL) {
  list(fit = fit, add_to = add_to, predict = predict, rows = rows)
}

#' @export
as_source.default <- function(x) {
  memory_source(x)
}

# `rows` is anything that as_table() takes. R evaluates it on first use, so a
# file is not read for a call that is refused.
memory_source <- function(rows) {
  new_source(
    fit = function(request) fit_in_memory(rows, request),
    add_to = function(moments, weights, missing) {
      add_chunk(moments, chunk_table(rows, weights), missing)
    },
    predict = function(fit, how) predict_rows(fit, rows, how),
    rows = function() rows
  )
}
