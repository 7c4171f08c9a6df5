for (package in c("arrow", "dplyr")) skip_if_not_installed(package)

dataset_of <- function(frame, format = "parquet", ..., env = teardown_env()) {
  folder <- withr::local_tempdir(.local_envir = env)
  arrow::write_dataset(frame, folder, format, ...)
  arrow::open_dataset(folder, format = format)
}

test_source("An arrow table", arrow::as_arrow_table)
test_source("An arrow data set", function(frame) dataset_of(frame, max_rows_per_group = 200))

test_that("a data set has the columns of its folder names, in any format", {
  x <- mtcars[c(1, 3:6, 2)]
  for (format in c("parquet", "feather", "csv")) {
    dataset <- dataset_of(x, format, partitioning = "cyl")
    expect_same_fit(pca(dataset), pca(x))
    query <- dplyr::transmute(dplyr::filter(dataset, cyl > 4, hp < 250), mpg, log = log(wt), cyl)
    expect_same_fit(pca(dplyr::group_by(query, cyl)), pca(dplyr::collect(query)))
  }
})

test_that("a row-wise query reads row groups, and only of the files that it needs", {
  dataset <- dataset_of(iris, partitioning = "Species", max_rows_per_group = 20)
  query <- dplyr::filter(dataset, Species != "versicolor")
  expect_identical(chunk_sizes(query), rep(c(20L, 20L, 10L), 2))
  fit <- quietly(pca(query, scores = TRUE))
  rows <- iris[iris$Species != "versicolor", ]
  expect_equal(fit$x, pca(rows[1:4])$x, ignore_attr = TRUE)
  expect_identical(fit$aside$Species, as.character(rows$Species))
  expect_refusal(pca(dplyr::filter(dataset, Species == "none")), "no rows")
})

test_that("files take the data set's columns and types", {
  folder <- withr::local_tempdir()
  x <- data.frame(USArrests, late = rep(c(NA, "b"), each = 25), early = rep(c("a", NA), each = 25))
  arrow::write_parquet(x[1:25, -5], file.path(folder, "1.parquet"))
  arrow::write_parquet(x[26:50, 5:1], file.path(folder, "2.parquet"))
  schema <- arrow::infer_schema(transform(x, Assault = as.character(Assault)))
  fit <- quietly(pca(arrow::open_dataset(folder, schema), scores = TRUE))
  expect_same_fit(fit, pca(USArrests[-2]))
  expect_equal(fit$aside[c("late", "early")], x[5:6], ignore_attr = TRUE)
})

test_that("other queries and readers give the fit of their result", {
  table <- arrow::as_arrow_table(mtcars)
  query <- dplyr::summarise(table, mpg = mean(mpg), hp = max(hp), .by = "carb")
  expect_same_fit(pca(query), pca(dplyr::collect(query)))
  expect_same_fit(pca(utils::head(dataset_of(mtcars), 20)), pca(mtcars[1:20, ]))
  reader <- arrow::as_record_batch_reader(table)
  expect_refusal(pca(reader, scores = TRUE), "only once")
  expect_same_fit(pca(reader, weights = 1:32), pca(mtcars, weights = 1:32))
  expect_equal(predict(pca(mtcars), table), pca(mtcars)$x, ignore_attr = TRUE)
  expect_refusal(pca(table$mpg), "must be a numeric matrix")
})
