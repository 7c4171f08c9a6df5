for (package in c("duckdb", "dbplyr", "dplyr", "bit64")) skip_if_not_installed(package)

connect_duckdb <- function(env = parent.frame(), ...) {
  driver <- duckdb::duckdb(bigint = "integer64", config = list(threads = "2", ...))
  withr::local_db_connection(DBI::dbConnect(driver, bigint = "integer64"), .local_envir = env)
}

test_database("DuckDB", connect_duckdb)

test_that("a long result comes in chunks, in order, and leaves no file", {
  table <- dplyr::tbl(connect_duckdb(), dplyr::sql(paste(
    "SELECT", toString(sprintf("sin(range * %1$d) * %1$d AS v%1$d", 1:40)),
    ", range % 7 AS file_row_number, (range % 2 + 1)::text::ENUM('2', '1', 'x') AS kind",
    "FROM range(70000) -- a comment\n"
  )))
  x <- as.data.frame(dplyr::collect(table))
  before <- dir(tempdir())
  expect_identical(chunk_sizes(table), c(61440L, 8560L))
  fit <- quietly(pca(table, k = 2, scores = TRUE))
  expect_equal(fit[c("x", "aside")], quietly(pca(x, k = 2))[c("x", "aside")])
  expect_identical(dir(tempdir()), before)
})

test_that("the scores of a grouped query stay with their keys", {
  rows <- dplyr::tbl(connect_duckdb(), dplyr::sql(
    "SELECT 'g' || range % 5000 AS key, sin(range) AS a, cos(range * 3) AS b FROM range(600000)"
  ))
  table <- dplyr::summarise(rows, a = sum(a, na.rm = TRUE), b = max(b, na.rm = TRUE), .by = "key")
  fit <- quietly(pca(table, scores = TRUE))
  x <- dplyr::collect(table)
  expect_equal(fit$x, predict(fit, x[match(fit$aside$key, x$key), ]))
})

test_that("a connection that may not write files is read all the same", {
  connection <- connect_duckdb(enable_external_access = "false")
  DBI::dbWriteTable(connection, "rows", USArrests)
  expect_same_fit(pca(dplyr::tbl(connection, "rows")), pca(USArrests))
})
