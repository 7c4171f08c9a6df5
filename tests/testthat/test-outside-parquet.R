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

test_that("a folder's files meet their weights in natural order", {
  folder <- withr::local_tempdir()
  paths <- file.path(folder, sprintf("part-%d.parquet", 1:10))
  Map(arrow::write_parquet, split_rows(USArrests, rep(5, 10)), paths)
  expect_same_fit(pca(folder, weights = 1:50), pca(USArrests, weights = 1:50))
  expect_refusal(pca(arrow::open_dataset(folder), weights = 1:50), "no fixed order")
  partitioned <- withr::local_tempdir()
  arrow::write_dataset(iris, partitioned, partitioning = "Species")
  expect_refusal(pca(partitioned, weights = 1:150), "no fixed order")
})

test_that("columns that R gave a class keep their meaning", {
  skip_if_not_installed("haven")
  x <- data.frame(a = haven::labelled_spss(c(1, 4, 99, 2, 8), na_values = 99), b = c(2, 1, 5, 7, 3))
  expect_same_fit(quietly(pca(parquet_file(x), missing = "omit")), pca(haven::zap_labels(x[-3, ])))
})

test_that("what pandas marks as an index, a category or a period is no measurement", {
  folder <- python_folder(
    "x['id'] = np.arange(50) * 977 % 31",
    "x['site'] = np.arange(50) // 5 * 1e3",
    "x['class'] = pd.Categorical(np.arange(50) % 3 * 500)",
    "x['month'] = pd.period_range('2020-01', periods=50, freq='M')",
    "x.set_index(['id', 'site']).to_parquet('named.parquet', row_group_size=20)",
    "x.iloc[np.r_[1:50, 0], :4].to_parquet('unnamed.parquet')"
  )
  path <- file.path(folder, "named.parquet")
  for (source in list(path, arrow::open_dataset(path), arrow::read_parquet(path, NULL, FALSE))) {
    expect_message(fit <- pca(source, scores = TRUE), "`id`")
    expect_same_fit(fit, pca(USArrests))
    expect_equal(fit$aside$id, (0:49 * 977) %% 31)
  }
  expect_same_fit(pca(file.path(folder, "unnamed.parquet")), pca(USArrests))
})

test_that("pyarrow's types are converted or set aside", {
  folder <- python_folder(
    "import decimal, uuid",
    "text = ['row %d' % i for i in range(50)]",
    "pq.write_table(pa.table({",
    "  'uuid': pa.array([uuid.uuid4().bytes for i in text], pa.uuid()),",
    "  'half': pa.array((x.UrbanPop / 4).to_numpy('float16')),",
    "  'list': [[1.5, 2]] * 50, 'bytes': [b'a'] * 50, 'struct': [{'p': 1, 'q': 2}] * 50,",
    "  'map': pa.array([[('a', 1)]] * 50, pa.map_(pa.string(), pa.int32())),",
    "  'view': pa.array(text, pa.string_view()), 'json': pa.array(['1'] * 50, pa.json_()),",
    "  'coded': pa.array(text).cast(pa.dictionary(pa.uint32(), pa.large_string())),",
    "  'a: b': pa.array([decimal.Decimal(str(v)) for v in x.Murder], pa.decimal32(4, 1)),",
    "  'huge': pa.array([2**63 + int(v) * 2**40 for v in x.Assault], pa.uint64()),",
    "}), 'types.parquet', row_group_size=20)"
  )
  path <- file.path(folder, "types.parquet")
  x <- with(USArrests, cbind(half = UrbanPop / 4, "a: b" = Murder, huge = 2^63 + Assault * 2^40))
  text <- paste("row", 0:49)
  for (source in list(path, arrow::open_dataset(path), arrow::read_parquet(path, NULL, FALSE))) {
    expect_message(fit <- pca(source, scale = TRUE, scores = TRUE), "`uuid`, `list`, `bytes`")
    expect_same_fit(fit, pca(x, scale = TRUE))
    expect_equal(fit$x, pca(x, scale = TRUE)$x)
    expect_equal(lapply(fit$aside, as.character), list(view = text, coded = text))
  }
  dir.create(file.path(folder, "year=2020"))
  file.rename(path, file.path(folder, "year=2020", "types.parquet"))
  unlink(file.path(folder, c("x.csv", "write.py")))
  fit <- quietly(pca(arrow::open_dataset(folder), k = 1))
  expect_same_fit(fit, pca(cbind(x, year = 2020), k = 1))
})

test_that("of a Delta table only the current rows are fitted", {
  folder <- python_folder(
    "from deltalake import DeltaTable, write_deltalake",
    "x['part'] = ['a b', 'c%'] * 25",
    "write_deltalake('lake/t', x.assign(Rape=1.0), partition_by=['part'])",
    "write_deltalake('lake/t', x[:30], mode='overwrite', partition_by=['part'])",
    "write_deltalake('lake/t', x[30:], mode='append', partition_by=['part'])",
    "DeltaTable('lake/t').delete('\"Murder\" > 15')",
    "write_deltalake('marked', x, configuration={'delta.enableDeletionVectors': 'true'})"
  )
  table <- file.path(folder, "lake", "t")
  expected <- pca(USArrests[USArrests$Murder <= 15, ])
  expect_same_fit(pca(table), expected)
  expect_same_fit(pca(dirname(table)), expected)
  expect_refusal(pca(arrow::open_dataset(table)), "earlier versions")
  expect_refusal(pca(file.path(folder, "marked")), "deletion vectors")
  unlink(parquet_files(table)[1])
  expect_refusal(pca(table), "lacks some files")
  unlink(dir(file.path(table, "_delta_log"), "0\\.json$", full.names = TRUE))
  expect_refusal(pca(table), "does not reach back")
  dir.create(file.path(table, ".hoodie"))
  expect_refusal(pca(table), "Iceberg or Hudi")
})
