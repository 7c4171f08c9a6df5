skip_if_not_installed("arrow")

parquet_file <- function(frame, groups = 3, folder = tempdir()) {
  path <- tempfile(tmpdir = folder, fileext = ".parquet")
  withr::defer(unlink(path), testthat::teardown_env())
  arrow::write_parquet(frame, path, chunk_size = max(1, ceiling(nrow(frame) / groups)))
  path
}

test_source("Parquet", parquet_file)

test_that("several files, or their folder, are one table", {
  folder <- withr::local_tempdir()
  x <- iris[1:4]
  paths <- vapply(list(x[1:40, ], x[0, ], x[41:150, 4:1]), parquet_file, "", folder = folder)
  expect_same_fit(pca(paths), pca(x))
  expect_equal(pca(folder)$sdev, pca(x)$sdev)
  expect_same_fit(pca(update(pca_moments(paths[1]), paths[3])), pca(x))
  other <- parquet_file(x[1:3])
  expect_refusal(pca(c(paths, other)), paste0(basename(other), ".*lacks the column `Petal.Width`"))
})

test_that("a second reading gives scores, labels and omitted rows", {
  x <- cbind(iris, w = 1:150)
  x[c(3, 51:100), 1] <- NA
  arguments <- list(k = 2, weights = "w", missing = "omit", scores = TRUE)
  fit <- quietly(do.call(pca, c(parquet_file(x), arguments)))
  expected <- quietly(do.call(pca, c(list(x), arguments)))
  rownames(expected$aside) <- NULL
  fields <- setdiff(names(expected), c("solver", "center_low"))
  expect_equal(fit[fields], expected[fields])
})

test_that("a large row group is read in blocks and slices", {
  withr::local_seed(1)
  x <- as.data.frame(matrix(rpois(1.2e7, rep(1:30, each = 4e5)), ncol = 30))
  x <- cbind(x[1:7], label = gl(2, 2e5), x[8:30])
  expect_same_fit(quietly(pca(parquet_file(x, groups = 1))), quietly(pca(x)))
})

test_that("arrow's number types are numbers, and pandas' index is not", {
  x <- data.frame(a = case_c[, 1], b = case_c[, 2] * 2^40, c = case_c[, 3])
  stored <- arrow::arrow_table(
    a = arrow::Array$create(x$a)$cast(arrow::decimal128(9, 2)),
    b = arrow::Array$create(x$b)$cast(arrow::int64()),
    c = arrow::Array$create(x$c)$cast(arrow::float32()), "__index_level_0__" = 5:1
  )
  expect_same_fit(pca(parquet_file(stored), scale = TRUE), pca(x, scale = TRUE))
})

test_that("a file is known by its content, and a damaged one is an error", {
  path <- parquet_file(USArrests)
  renamed <- withr::local_tempfile()
  file.copy(path, renamed)
  expect_same_fit(pca(renamed), pca(USArrests))
  writeBin(readBin(path, raw(), 200), path)
  expect_refusal(pca(path), "Cannot read .*parquet")
  expect_refusal(pca(parquet_file(USArrests[0, ])), "no rows")
})
