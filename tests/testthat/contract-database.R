# What every database must do. test_database() runs this file with `name` and `connect`.

store <- function(connection, frame) {
  DBI::dbWriteTable(connection, "rows", frame, overwrite = TRUE)
  dplyr::tbl(connection, "rows")
}

test_that(paste(name, "is read in several chunks, and again for scores"), {
  connection <- connect()
  withr::local_seed(3)
  x <- data.frame(a = rnorm(12000) + 1e9, b = rnorm(12000), label = NA_character_)
  x$b[c(5, 11000)] <- NA
  x$label[11500] <- "late"
  table <- store(connection, x)
  expected <- quietly(pca(x, missing = "omit"))
  fit <- quietly(pca(table, missing = "omit", scores = TRUE))
  expect_same_fit(fit, expected)
  by_row <- c("x", "omitted", "aside", "residual_norm")
  expect_equal(fit[by_row], expected[by_row], ignore_attr = "row.names")
  query <- dplyr::select(dplyr::filter(table, b > 0), a, b)
  expect_same_fit(pca(query), pca(x[which(x$b > 0), 1:2]))
  expect_refusal(pca(table, weights = rep(1, 12000)), "no fixed order")
})

test_that(paste(name, "gives 64-bit integers as the numbers they are"), {
  connection <- connect()
  x <- data.frame(big = bit64::as.integer64(2^40 * c(1, 5, 2, NA, 9)), b = c(1, 4, 2, 5, 3))
  expected <- pca(cbind(big = 2^40 * c(1, 5, 2, 9), b = c(1, 4, 2, 3)), scale = TRUE)
  expect_same_fit(quietly(pca(store(connection, x), scale = TRUE, missing = "omit")), expected)
})

test_that(paste(name, "results are read once and whole"), {
  connection <- connect()
  store(connection, as.data.frame(case_c))
  send <- function(where) DBI::dbSendQuery(connection, paste("SELECT * FROM \"rows\"", where))
  result <- send("ORDER BY a")
  expect_refusal(pca(result, scores = TRUE), "only once")
  expect_same_fit(pca(result, weights = 1:5), pca(case_c, weights = 1:5))
  expect_refusal(pca(result), "already given up 5 rows")
  DBI::dbClearResult(result)
  expect_refusal(pca(result), "cleared")
  result <- send("WHERE a < 0")
  expect_refusal(pca(result), "no rows")
  DBI::dbClearResult(result)
})

test_that(paste(name, "takes a label that starts empty, and keeps a counter as a key"), {
  x <- data.frame(id = 1:16000, a = sin(1:16000), b = cos(1:16000 / 3))
  table <- dplyr::mutate(store(connect(), x), label = ifelse(id > 15000, "late", NA))
  fit <- quietly(pca(table, scores = TRUE))
  expect_same_fit(fit, pca(x[2:3]))
  expect_equal(fit$x, pca(x[2:3])$x[fit$aside$id, ])
  expect_identical(fit$aside$label, ifelse(fit$aside$id > 15000, "late", NA))
})

test_that(paste(name, "gives no scores for rows that differ at each reading"), {
  table <- store(connect(), data.frame(key = state.name, USArrests))
  fit <- quietly(pca(table))
  expect_equal(predict(fit, table), predict(fit, USArrests), ignore_attr = TRUE)
  sampled <- dplyr::slice_sample(table, n = 20)
  expect_refusal(quietly(pca(sampled, scores = TRUE)), "changed between")
  expect_refusal(predict(fit, sampled), "other rows")
})

test_source(name, function(frame) {
  store(connect(teardown_env()), frame)
})
