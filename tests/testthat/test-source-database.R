for (package in c("RSQLite", "dbplyr", "dplyr", "bit64")) skip_if_not_installed(package)

connect_sqlite <- function(env = parent.frame()) {
  withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite(), ":memory:"), .local_envir = env)
}

test_database("SQLite", connect_sqlite)

test_that("SQLite's loose types change no value", {
  connection <- connect_sqlite()
  DBI::dbExecute(connection, "CREATE TABLE t (a INTEGER, b REAL)")
  x <- data.frame(a = c(seq_len(10500), 0.5, 7), b = sin(seq_len(10502)))
  DBI::dbAppendTable(connection, "t", x)
  expect_same_fit(pca(dplyr::tbl(connection, "t"), scale = TRUE), pca(x, scale = TRUE))
  DBI::dbExecute(connection, "INSERT INTO t VALUES (1, 'oops')")
  expect_refusal(pca(dplyr::tbl(connection, "t")), "`b`.*mixed type")
})
