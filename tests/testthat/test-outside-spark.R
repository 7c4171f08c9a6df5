spark_home <- server_setting("PRINCAX_SPARK_HOME")
withr::local_envvar(SPARK_LOCAL_IP = "127.0.0.1")
config <- sparklyr::spark_config()
config[c("spark.ui.enabled", "sparklyr.connect.enablehivesupport")] <- list("false", FALSE)
# sparklyr warns that the web interface is off.
spark <- suppressWarnings(sparklyr::spark_connect("local[2]", spark_home, config = config))
withr::defer(sparklyr::spark_disconnect(spark), teardown_env())

# Through Parquet, which keeps doubles and names as they are.
spark_table <- function(frame) {
  path <- tempfile(fileext = ".parquet")
  arrow::write_parquet(frame, path)
  rows <- sparklyr::invoke(
    sparklyr::spark_session(spark), "%>%",
    list("read"), list("parquet", list(path)), list("repartition", 3L)
  )
  sparklyr::sdf_register(rows)
}

test_source("Spark", spark_table)

collected <- function(table) {
  rows <- as.data.frame(dplyr::collect(table))
  rows[order(rows$id), ]
}

test_that("a lazy query is fitted, and its summary merges", {
  table <- dplyr::filter(spark_table(mtcars[1:5]), cyl > 4)
  rows <- mtcars[mtcars$cyl > 4, 1:5]
  expect_same_fit(pca(table, scale = TRUE), pca(rows, scale = TRUE))
  expect_same_fit(pca(update(pca_moments(table), mtcars[mtcars$cyl == 4, 1:5])), pca(mtcars[1:5]))
})

test_that("predict() gives a lazy table of centred, scaled scores", {
  x <- USArrests + 1e9
  fit <- pca(x, scale = TRUE)
  table <- spark_table(cbind(id = 1:50, x[4:1]))
  scores <- predict(fit, table, k = 2, whiten = TRUE)
  expect_s3_class(scores, "tbl_spark")
  scores <- collected(scores)
  expect_named(scores, c("id", "PC1", "PC2"))
  expected <- predict(fit, k = 2, whiten = TRUE)
  expect_equal(as.matrix(scores[-1]), expected, tolerance = 1e-12, ignore_attr = TRUE)
  rotated <- rotate_axes(fit, 2)
  expect_equal(as.matrix(collected(predict(rotated, table))[-1]), rotated$x, ignore_attr = TRUE)
})

test_that("a row with a gap gets NULL scores", {
  fit <- pca(case_n[1:4, ], k = 1)
  scores <- collected(predict(fit, spark_table(data.frame(id = 1:5, case_n))))
  expect_equal(scores$PC1, c(fit$x, NA))
  fit <- pca(case_n, k = 1, missing = "mean")
  expect_equal(collected(predict(fit, spark_table(data.frame(id = 1:5, case_n))))$PC1, c(fit$x))
})

test_that("integers, decimals and flags are numbers", {
  table <- sparklyr::sdf_sql(spark, paste(
    "SELECT id * 1099511627776 AS a, CAST(id * id / 4 AS decimal(9, 2)) AS b, id % 3 = 0 AS c,",
    "date_add(DATE '2020-01-01', int(id)) AS day FROM range(0, 20, 1, 30)"
  ))
  i <- 0:19
  expect_message(fit <- pca(table, scale = TRUE), "`day`")
  expect_same_fit(fit, pca(cbind(a = i * 2^40, b = i^2 / 4, c = i %% 3 == 0), scale = TRUE))
})

test_that("what Spark cannot do is an error", {
  table <- spark_table(data.frame(case_c, PC1 = 1))
  expect_refusal(pca(table, scores = TRUE), "predict")
  expect_refusal(pca(table, weights = 1:5), "no fixed order")
  expect_refusal(pca(table, missing = "impute"), "in memory")
  expect_refusal(pca(dplyr::filter(table, a < 0)), "no rows")
  expect_refusal(predict(pca(case_c), table), "already has the column `PC1`")
  expect_refusal(predict(pca(case_a), table), "lacks the columns `d`")
  expect_refusal(predict(pca(~ log(a) + b, data = case_c), table), "formula")
  expect_refusal(predict(pca(case_c, condition = "c"), table), "`condition`")
  expect_refusal(predict(pca(t(case_c), transpose = TRUE), table), "`transpose`")
  text <- spark_table(data.frame(case_b, c = c("1", "2", "3", "4x")))
  expect_refusal(quietly(pca(text)), "`c` is mostly numbers, but holds \"4x\"")
  text <- spark_table(data.frame(case_b, c = c("$1", "N/A", "\u20ac3", "$4")))
  expect_refusal(quietly(pca(text)), "`c` is mostly numbers, but holds \"\\$1\"")
  expect_refusal(pca(spark_table(as.data.frame(matrix(0, 2, 2001)))), "at most 2,000")
})
