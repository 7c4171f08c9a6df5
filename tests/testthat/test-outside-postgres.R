port <- server_setting("PRINCAX_POSTGRES_PORT")

connect_postgres <- function(env = parent.frame()) {
  connection <- DBI::dbConnect(
    RPostgres::Postgres(),
    host = "127.0.0.1", port = port, user = "princax", dbname = "postgres"
  )
  withr::local_db_connection(connection, .local_envir = env)
}

test_database("PostgreSQL", connect_postgres)

test_that("PostgreSQL's own types are numbers or are set aside", {
  table <- dplyr::tbl(connect_postgres(), dplyr::sql(
    "SELECT (i * i / 8.0)::numeric(12, 3) AS a, i::smallint AS b, i % 3 = 0 AS c,
       i::real / 2 * (i % 2) AS d, DATE '2020-01-01' + i AS day
     FROM generate_series(1, 20) AS i"
  ))
  i <- 1:20
  expect_message(fit <- pca(table), "`day`")
  expect_same_fit(fit, pca(cbind(a = i^2 / 8, b = i, c = i %% 3 == 0, d = i / 2 * (i %% 2))))
})

test_that("a query that fails midway is an error and leaves the connection usable", {
  connection <- connect_postgres()
  query <- "SELECT i, 1.0 / (15000 - i) AS b FROM generate_series(1, 20000) AS i"
  expect_refusal(pca(dplyr::tbl(connection, dplyr::sql(query))), "division by zero")
  expect_identical(DBI::dbGetQuery(connection, "SELECT 1 AS one")$one, 1L)
})

test_that("money is refused until it is cast", {
  query <- "SELECT i * i AS a, (i %% 7)::money%s AS price FROM generate_series(1, 20) AS i"
  connection <- connect_postgres()
  table <- function(cast) dplyr::tbl(connection, dplyr::sql(sprintf(query, cast)))
  expect_refusal(pca(table("")), "`price` has the PostgreSQL type money")
  expect_same_fit(pca(table("::numeric")), pca(cbind(a = (1:20)^2, price = 1:20 %% 7)))
})
