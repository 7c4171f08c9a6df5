#' Files, databases and other sources of rows
#'
#' [pca()] and [pca_moments()] give the same answer wherever the rows live. A
#' single delimited file is read into memory. Every other source is summarised
#' as it passes, in memory that does not grow with the rows.
#'
#' | `x` | Needs | `scores = TRUE` | `weights` |
#' |---|---|---|---|
#' | Path of a delimited file | data.table | the default | name or vector |
#' | Paths of several | data.table | reads twice | name or vector |
#' | Paths of Parquet files, or their folder | arrow | reads twice | name or vector |
#' | Function that returns a chunk, then `NULL` | | error | name or vector |
#' | Result of `DBI::dbSendQuery()` | DBI | error | name or vector |
#' | dbplyr table | dbplyr | reads twice | name |
#' | sparklyr table | sparklyr | error; use [predict()] | name |
#'
#' `center`, `scale` and `missing = "omit"` work for each. `missing = "impute"`
#' needs the rows in memory. A fit without scores keeps nothing per row: its
#' `summarised` element has the count of omitted rows and the names of the
#' set-aside columns.
#'
#' @section Delimited files:
#' `data.table::fread()` reads the file, plain or gzipped, and detects its
#' separator and decimal mark. Blank lines are skipped, and so are title lines
#' above a header, with a message. An unnamed first column holds row names. Empty
#' cells and `NA` are missing values.
#'
#' These are errors that give their place: a line with too few or too many
#' fields, a cell that is not a number in a column of numbers, numbers with
#' thousands marks, currency or percent signs, a last row of totals, a cut-off
#' gzip file, and a first line that could be either names or data. For a file
#' that needs options, read it yourself and give `pca()` the data frame.
#'
#' @section Parquet:
#' One row group is in memory at a time. A folder stands for every `.parquet`
#' file below it; values that appear only in folder names are not read. The
#' index that pandas stores as `__index_level_0__` is no measurement and is left
#' out.
#'
#' @section Databases:
#' Rows are fetched in chunks of about 20 MB. RSQLite and RPostgres stream them;
#' RPostgreSQL first copies the whole result into memory. `NULL` is a missing
#' value. A result must not have been fetched from, and is yours to clear
#' afterwards. A driver's warning while fetching, such as SQLite's about text in
#' a numeric column, is an error.
#'
#' @section Spark:
#' The cluster computes the column statistics and one d x d product, and needs no
#' R. Where columns are nearly dependent it repeats the product on rotated
#' columns, which recovers the small components. The limit is 2,000 numeric
#' columns. It is tested with Spark 3.5.
#'
#' `predict(fit, table)` takes any fit without a formula and returns a lazy Spark
#' table: the columns that the fit does not use, then `PC1`, `PC2` and so on. A
#' row with a missing cell gets `NULL` scores.
#'
#' @seealso `vignette("large-data", package = "princax")`
#' @examples
#' if (requireNamespace("data.table", quietly = TRUE) &&
#'   packageVersion("data.table") >= "1.16") {
#'   path <- tempfile(fileext = ".csv")
#'   write.csv2(USArrests, path)
#'   pca(path, scale = TRUE)
#' }
#'
#' chunks <- split(USArrests, rep(1:5, each = 10))
#' given <- 0
#' next_chunk <- function() {
#'   given <<- given + 1
#'   if (given <= length(chunks)) chunks[[given]]
#' }
#' pca(next_chunk, scale = TRUE)
#' @name pca_sources
NULL

read_bytes <- function(path, count, from = 0) {
  connection <- file(normalizePath(path), "rb")
  on.exit(close(connection))
  seek(connection, from)
  readBin(connection, raw(), count)
}
