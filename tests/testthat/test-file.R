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
  expect_equal(fit_lines(paste0(c("country", letters[1:20]), ",", years))$sdev, pca(x)$sdev)
  expect_refusal(fit_lines(c("0,1,2,3", years[-1])), "names or data")
  expect_refusal(fit_lines(c("1.5,oops,5", rows)), "line 1 could be .*oops")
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

genes <- c("5,9,4", "12,7,15", "8,8,6", "20,14,11", "3,6,9")
labelled <- function(header, labels = paste0("g", 1:5)) c(header, paste0(labels, ",", genes))
symbols <- c("TP53", "EGFR", "MYC", "KRAS", "ACTB")

test_that("a label over numbers that are unlike the rows is a header", {
  files <- list(
    labelled("gene,107,103,112"), labelled("Gen,107,103,112"),
    labelled("gene,107,103,112", symbols),
    labelled("Country Name,2019,2020,2021", symbols), labelled("Land,2000,2005,2007", symbols),
    labelled("Sample,900,902,904"), labelled("Wheat,904.5,902.5,900.5", symbols),
    labelled("id,2019,2020,2021", 1:5), labelled("gene,0,1,2", symbols), labelled(",7,3,9", 0:4),
    c("\"7\",\"3\",\"9\"", genes), c("\"7\" \"3\" \"9\"", paste(symbols, chartr(",", " ", genes)))
  )
  for (lines in files) expect_equal(fit_lines(lines)$sdev[1], 7.603, tolerance = 1e-4)
  expect_message(pca(text_file(labelled("id,2019,2020,2021", 1:5))), "line 1 are taken for") |>
    expect_message("row numbers")
  expect_equal(nobs(fit_lines(c("id,2019,2020", "x,1,2", "y,3,5", "z,4,9"))), 3)
})

test_that("a first line that could be either shows a call that settles it", {
  files <- list(
    labelled("gene,0,6,24"), labelled("gene,0,6,24", symbols), c("0,1,2", genes),
    c("107,103,112", genes), labelled("Brazil,107,103,112", symbols), c("1,call,2", genes)
  )
  for (lines in files) {
    path <- text_file(lines)
    message <- conditionMessage(expect_refusal(pca(path), "line 1 could be column names or data"))
    call <- str2lang(sub(".*`(pca.*)`.*", "\\1", message))
    expect_equal(quietly(eval(call))$sdev[1], 7.603, tolerance = 1e-4)
  }
  hours <- c("Gen,0,2,6,24", paste0(symbols, ",", genes, ",", 5:1))
  expect_refusal(fit_lines(hours), "line 1 could be")
  expect_refusal(fit_lines(c("1,call,2,call", paste0(genes, ",1"))), "line 1 could be")
  spectra <- as_lines(outer(1:20, 1:10, function(i, j) sin(i * j)))[-1]
  wavelengths <- paste(seq(900, 918, 2), collapse = ",")
  expect_refusal(fit_lines(c(wavelengths, wavelengths, spectra)), "line 1 could be")
  labels <- c("sample", "nm", paste0("s", 1:20))
  lines <- paste0(labels, ",", c(toString(1:10), wavelengths, spectra))
  expect_refusal(fit_lines(lines), "line 2 looks like a second header")
})

test_that("a first line like the others is data, and its gap is named", {
  expect_equal(nobs(fit_lines(labelled("g0,107,103,112"))), 6)
  expect_equal(nobs(fit_lines(labelled("BRCA,7,3,9", symbols))), 6)
  expect_refusal(fit_lines(c("2,1,?,3.5,2", paste0(rows, ",1,2"))), "row 1 holds \"[?]\"")
  expect_message(fit <- pca(text_file(paste0(1:10, ",", rows))), "taken for row names")
  expect_equal(fit$sdev, pca(rbind(numbers, numbers))$sdev)
})

test_that("ordinary tables are read, however they are spaced", {
  path <- withr::local_tempfile()
  write.table(iris, path, quote = FALSE)
  expect_equal(quietly(pca(path))$x, quietly(pca(iris))$x)
  late <- data.frame(a = c(1:150, 0.5), b = c(150:1 %% 7, 2.25))
  write.csv2(late, path)
  expect_equal(pca(path)$x, pca(late)$x)
  spaced <- chartr(",", " ", clean)
  files <- list(
    append(clean, "   ", 3), append(spaced, "  \t", 3), sub(" ([^ ]+)$", "\t\\1", spaced),
    paste0(spaced, "\t", c("name", sprintf("\"car %s\"", letters[1:5]))), gsub(",", " \t", clean),
    c(rep("note", 30), chartr(",", ";", clean)), chartr(".", ",", spaced),
    c(clean[1], paste0(rows, ",")),
    paste0(c("taxon", paste0("k;p;", 1:5, ";x")), ",", clean)
  )
  for (lines in files) expect_equal(fit_lines(lines)$sdev, pca(numbers)$sdev)
  expect_equal(nobs(fit_lines(append(c(clean, rep(rows, 100)), "  ", 300))), 505)
  for (sep in c(" ", ";", "\t")) {
    for (cell in c("12,000", "12.000")) {
      lines <- paste(c("a", 987, cell, 500), c("b", 1, 2, 4), sep = sep)
      expect_refusal(fit_lines(lines), paste(cell, "could have decimals or thousands"))
    }
  }
  expect_refusal(fit_lines(c("a b", "987 1", "12,345 2", "500 4")), "row 2 holds \"12,345\"")
})

test_that("Latin-1 names are read as such", {
  path <- text_file(c("F\xe9vrier,b,c", rows))
  expect_message(fit <- pca(path), "Latin-1")
  expect_equal(rownames(fit$rotation), c("F\u00e9vrier", "b", "c"))
  expect_equal(quietly(predict(fit, utils::read.csv(path, fileEncoding = "latin1"))), fit$x)
})

test_that("other formats are named, with the call that opens them", {
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(iris, path)
  expect_refusal(pca(path), "RDS file.*readRDS")
  for (format in c("zip", "h5", "h5ad")) {
    path <- withr::local_tempfile(fileext = paste0(".", format))
    writeBin(as.raw(0:99), path)
    expect_refusal(pca(path), if (format == "zip") "unzip" else "HDF5")
  }
  market <- c("%%MatrixMarket matrix coordinate real general", "3 3 2", "1 1 5", "2 3 7")
  for (open in list(file, gzfile)) expect_refusal(fit_lines(market, open = open), "readMM")
  people <- c("FID IID PAT MAT SEX PHENOTYPE", paste(1:5, 1:5, 0, 0, c(1, 2, 1, 2, 2), -9))
  expect_same_fit(fit_lines(paste(people, chartr(",", " ", clean))), pca(numbers))
})

test_that("the session's options for data.table change nothing", {
  withr::local_options(datatable.logicalYN = TRUE, datatable.logical01 = TRUE)
  expect_same_fit(fit_lines(paste0(clean, ",", c("ok", "Y", "N", "N", "Y", "Y"))), pca(numbers))
})

test_that("a file's counter, summary row and repeated names follow the rule of data frames", {
  expect_same_fit(fit_lines(paste0(c("Id", 1:5), ",", clean)), pca(numbers))
  expect_refusal(fit_lines(c(with_labels, "Mean,5.1,40,2.7")), "Row 6 ..Mean")
  expect_equal(rownames(fit_lines(c("a,a,c", rows))$rotation), c("a", "a", "c"))
})
