skip_if_not_installed("data.table", "1.16.0")

text_file <- function(lines, eol = "\n", open = file) {
  path <- withr::local_tempfile(.local_envir = testthat::teardown_env())
  connection <- open(path, "wb")
  writeLines(lines, connection, sep = eol, useBytes = TRUE)
  close(connection)
  path
}

as_lines <- function(x, sep = ",") {
  cells <- lapply(as.data.frame(x), function(column) {
    if (is.numeric(column)) sprintf("%.17g", column) else column
  })
  c(paste(colnames(x), collapse = sep), do.call(paste, c(cells, sep = sep)))
}

rows <- c("1.5,20,5", "2,10.25,3", "4,50,4", "7,30,-1", "11,90,2.5")
clean <- c("a,b,c", rows)
numbers <- as.matrix(read.csv(text = clean))
with_labels <- paste0(c("site", "north", "south", "east", "west", "north"), ",", clean)

fit_lines <- function(lines, ...) quietly(pca(text_file(lines, ...)))

test_that("every dialect gives the clean file's fit", {
  continental <- chartr(",.", ";,", clean)
  dialects <- list(
    clean, continental, chartr(",", "\t", clean), chartr(",", " ", clean),
    chartr(";", "\t", continental),
    c(paste0("\xef\xbb\xbf", clean[1]), rows), c("", clean[1:3], "", clean[4:6], ""),
    c("Yields, by plot", "", "Spring 2024", clean), c("sep=;", continental),
    c("Yields,,", ",,", clean), paste0(clean, ","), gsub("([^,]+)", "\"\\1\"", clean),
    with_labels, append(with_labels, ",,,", 3),
    paste0(c("note", "\"two\nlines\"", letters[1:4]), ",", clean),
    c("a;b;c", paste0(letters[11:15], ";", continental[-1]))
  )
  for (lines in dialects) expect_same_fit(fit_lines(lines), pca(numbers))
  for (eol in c("\r\n", "\r")) expect_same_fit(fit_lines(c("Title", "", clean), eol), pca(numbers))
  expect_same_fit(fit_lines(clean, open = gzfile), pca(numbers))
  expect_message(pca(text_file(c("Yields", clean))), "Skipped 1 line above the header")
})

test_that("a file without a header keeps its first row", {
  for (lines in list(rows, chartr(",.", ";,", rows), with_labels[-1], paste0(rows, ","))) {
    expect_equal(fit_lines(lines)$x, pca(numbers)$x)
  }
  expect_equal(fit_lines(as_lines(case_a)[-1])$sdev, pca(case_a)$sdev)
  expect_refusal(fit_lines(sub(",", ",,", rows)), "missing values in column `V2`")
})

test_that("R's writers round-trip, with their row names", {
  path <- withr::local_tempfile()
  for (write in list(write.csv, write.csv2, write.table)) {
    for (x in list(USArrests, iris, iris[150:1, ])) {
      write(x, path)
      expect_equal(quietly(pca(path))$x, quietly(pca(x))$x)
    }
  }
})

test_that("names that are numbers are never taken for a row", {
  x <- as.matrix(iris[1:20, 1:4]) + 0.01
  years <- c("2019,2020,2021,2022", as_lines(x)[-1])
  expect_equal(fit_lines(paste0(c("", 0:19), ",", years))$sdev, pca(x)$sdev)
  expect_equal(fit_lines(paste0(c("id", 1:20), ",", years))$sdev, pca(x)$sdev)
  expect_refusal(fit_lines(years), "line 1 could be column names or data")
  expect_refusal(fit_lines(paste0(c("country", letters[1:20]), ",", years)), "names or data")
  expect_refusal(fit_lines(c("0,1,2,3", years[-1])), "names or data")
  expect_refusal(fit_lines(c("1.5,oops,5", rows)), "line 1 .* bad cell \"oops\"")
})

test_that("a bad cell or line gives its place, however early or late", {
  long <- c("a,b,c", rep(rows, 6000))
  expect_refusal(fit_lines(replace(long, 29990, "1,2x,3")), "`b`.*row 29,989 holds \"2x\"")
  expect_refusal(fit_lines(chartr(",.", ";,", replace(long, 9, "1,?,3"))), "`b`.*row 8 ")
  expect_refusal(fit_lines(replace(long, 29990, "1,2")), "line 29990")
  expect_refusal(fit_lines(replace(long, 29990, "1,2,3,4")), "line 29990")
  expect_refusal(fit_lines(c(long, "1,2")), "30,000 rows.*<<1,2>>")
  expect_refusal(fit_lines(c("Title", "", "", replace(long, 9, "1,2"))), "line 12")
  expect_refusal(fit_lines(c("Title", "", "", replace(long, 900, "1,2"))), "line 903")
  expect_refusal(fit_lines(replace(long, 2, "1,2")), "line 2 does not have")
  expect_refusal(fit_lines(c("1,2", rows)), "line 1 does not have")
  expect_refusal(fit_lines(c("a,b", rows)), "line 1 does not have")
  expect_refusal(fit_lines(c(with_labels, "Total,25.5,200.25,13.5")), "Row 6 ..Total")
})

test_that("decorated numbers are not set aside as text", {
  for (cell in c("\"1,234.5\"", "$12", "12%", "(3.5)", "1 234", "\"1,5\"")) {
    expect_refusal(fit_lines(paste0(clean, ",", c("d", rep(cell, 5)))), "`d` is mostly numbers")
  }
  expect_refusal(fit_lines(c("a\tb", "1,234\t5", "950\t6", "12,500\t9")), "decimals or thousands")
  huge <- c("a,b", "12345678901234567890123,1", "2,3", "5000000000,4")
  expect_equal(fit_lines(huge)$center[["a"]], 12345678901234567890123 / 3)
})

test_that("a cut-off gzip file is an error wherever it ends", {
  withr::local_seed(1)
  path <- text_file(c("a", sample(1e6, 5000)), open = gzfile)
  bytes <- readBin(path, raw(), 1e6)
  writeBin(c(bytes, readBin(text_file("7", open = gzfile), raw(), 1e3)), path)
  expect_identical(nobs(pca(path)), 5001L)
  for (size in c(3, 12, 9000:9010)) {
    writeBin(bytes[seq_len(size)], path)
    expect_refusal(pca(path), "break off")
  }
})

test_that("what is no table is refused", {
  expect_refusal(pca("echo a,b"), "no readable file")
  expect_refusal(pca(character()), "no file")
  expect_refusal(pca(withr::local_tempdir()), "no Parquet file")
  expect_refusal(fit_lines(character()), "empty")
  expect_refusal(fit_lines("a,b,c"), "no rows")
  path <- withr::local_tempfile()
  writeBin(iconv("a,b\n1,2\n", to = "UTF-16", toRaw = TRUE)[[1]], path)
  expect_refusal(pca(path), "UTF-16")
})

test_that("a file takes the arguments of a data frame, and several files are one table", {
  x <- cbind(airquality, w = 1:153)
  arguments <- list(scale = TRUE, weights = "w", missing = "omit", scores = TRUE)
  expected <- quietly(do.call(pca, c(list(x), arguments)))
  paths <- vapply(split_rows(x, c(100, 53)), function(part) text_file(as_lines(part)), "")
  for (source in list(text_file(as_lines(x)), paths)) {
    fit <- quietly(do.call(pca, c(list(source), arguments)))
    expect_same_fit(fit, expected)
    expect_equal(fit$x, expected$x)
  }
})

test_that("write.csv()'s row names do not collide with its column `V1`", {
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(unname(case_c), path)
  expect_equal(pca(path)$sdev, prcomp(case_c)$sdev)
  expect_equal(rownames(pca(path)$rotation), c("V1", "V2", "V3"))
})

test_that("years above a few small rows are not taken for data", {
  path <- text_file(c("id,2019,2020", "x,1,2", "y,3,5", "z,4,9"))
  expect_refusal(pca(path), "could be column names or data")
})
