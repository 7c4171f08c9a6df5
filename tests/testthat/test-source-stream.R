test_source("A function of uneven chunks", function(frame) {
  third <- nrow(frame) %/% 3
  chunk_function(split_rows(frame, c(0, third, 0, 1, nrow(frame) - third - 1)))
})

in_chunks <- function(x) chunk_function(split_rows(x, c(2, 3)))

test_that("a vector of weights is cut to the chunks", {
  expect_same_fit(pca(in_chunks(case_c), weights = 5:1), pca(case_c, weights = 5:1))
  expect_refusal(pca(in_chunks(case_c), weights = 1:4), "4 values, but the data have more rows")
  expect_refusal(pca(in_chunks(case_c), weights = 1:6), "6 values, but the data have 5 rows")
})

test_that("an error says which chunk it arose in", {
  infinite <- replace(case_c, 4, Inf)
  expect_refusal(pca(in_chunks(infinite)), "chunk after row 2: .*row 2 of column `a`")
  expect_refusal(pca(function() "text"), "numeric matrix or a data frame")
  expect_refusal(pca(stats::df), "function that needs `x`")
  expect_refusal(pca(function() NULL), "no rows")
})

test_that("a request that cannot be met is refused before any row is read", {
  unread <- function() stop("read")
  expect_refusal(pca(unread, scores = TRUE), "only once")
  expect_refusal(pca(unread, missing = "impute"), "in memory")
  expect_refusal(pca(unread, k = 1.5), "whole number")
})

test_that("omitted rows are announced once", {
  x <- rbind(NA, case_n[-1, ])
  messages <- capture_messages(pca(in_chunks(x), missing = "omit"))
  expect_identical(messages, "Omitted 2 of 5 rows for missing values.\n")
})

test_that("the vignette's recipe for a large CSV fits every row, or stops", {
  skip_if_not_installed("readr")
  places <- c(
    test_path("..", "..", "vignettes", "large-data.Rmd"),
    system.file("doc", "large-data.Rmd", package = "princax")
  )
  skip_if_not(any(file.exists(places)), "the vignette is not present")
  lines <- readLines(places[file.exists(places)][1])
  lines <- lines[-seq_len(grep("{r csv-recipe", lines, fixed = TRUE))]
  summarise_csv <- eval(parse(text = lines[seq_len(match("```", lines) - 1)]))

  path <- withr::local_tempfile()
  write.csv(quakes, path, row.names = FALSE)
  expect_same_fit(pca(summarise_csv(path, "ddddd", 300)), pca(quakes))
  cat("1,2,3,4x,5\n", file = path, append = TRUE)
  expect_error(suppressWarnings(summarise_csv(path, "ddddd", 300)), "parsing failure")
})

test_that("predict() takes chunks", {
  fit <- pca(USArrests, scale = TRUE)
  chunks <- chunk_function(split_rows(USArrests[4:1], c(20, 0, 30)))
  expect_equal(predict(fit, chunks, k = 2, whiten = TRUE), predict(fit, k = 2, whiten = TRUE))
  expect_identical(dim(predict(fit, function() NULL)), c(0L, 4L))
  expect_refusal(predict(fit, pca_moments(USArrests)), "no rows to score")
  given <- pca(case_c, condition = "c")
  expect_equal(predict(given, in_chunks(case_c)), given$x)
  expect_refusal(predict(given, in_chunks(case_c), condition = 1:5), "must name")
  expect_refusal(predict(pca(case_c, transpose = TRUE), in_chunks(case_c)), "transpose")
})

test_that("named weights meet their rows", {
  chunks <- function(x = USArrests) chunk_function(split_rows(x, c(20, 1, 29)))
  weights <- setNames(1:50, rownames(USArrests))
  expected <- pca(USArrests, weights = 1:50)
  expect_same_fit(pca(chunks(), weights = rev(weights)), expected)
  expect_same_fit(pca(chunks(), weights = setNames(1:50, state.region)), expected)
  expect_same_fit(pca(chunks(), weights = setNames(1:50, state.abb)), expected)
  names(weights)[50] <- "Guam"
  expect_refusal(pca(chunks(), weights = rev(weights)), "named after the rows.*`Wyoming`")
  nameless <- unname(as.matrix(USArrests))
  expect_refusal(pca(chunks(nameless), weights = setNames(1:50, 50:1)), "another order")
})

# A source that gives `first` and then `second`.
read_twice <- function(first, second, ...) {
  readings <- chunk_function(list(first, second))
  each_chunk <- function(visit) for (chunk in split_rows(readings(), c(20, 30))) visit(chunk)
  quietly(stream_source(each_chunk, TRUE, FALSE)$fit(new_request(scores = TRUE, ...)))
}

test_that("a second reading must have the fitted rows, and a key if their order differs", {
  x <- data.frame(USArrests, state = state.name, row.names = NULL)
  x$Murder <- x$Murder * 1e-12
  x$Rape <- x$Rape + 1e9
  fit <- read_twice(x, x[50:1, ])
  expect_equal(fit$x, pca(x[1:4])$x[match(fit$aside$state, x$state), ], ignore_attr = TRUE)
  expect_refusal(read_twice(x[1:4], x[50:1, 1:4]), "no label tells them apart")
  x$state <- state.region
  expect_refusal(read_twice(x, x[50:1, ]), "no label tells them apart")
  for (j in 1:4) {
    swapped <- replace(x, cbind(c(3, 40), j), x[c(40, 3), j])
    expect_refusal(read_twice(x, swapped), "changed between")
  }
  expect_refusal(read_twice(x, transform(x, UrbanPop = 1:50), weights = "UrbanPop"), "changed")
  expect_same_fit(read_twice(x, transform(x, Assault = Assault * (1 + 1e-15))), pca(x[1:4]))
})

test_that("labels keep their values when their type differs between chunks", {
  skip_if_not_installed("bit64")
  big <- bit64::as.integer64("9007199254740993")
  frames <- list(
    data.frame(a = NA, b = 1L, c = factor("p"), d = NA, e = raw(1)),
    data.frame(a = factor("u"), b = big, c = "q", d = as.Date("2020-02-03"), e = raw(1))
  )
  expected <- data.frame(
    a = factor(c(NA, "u")), b = c(bit64::as.integer64(1), big), c = c("p", "q"),
    d = as.Date(c(NA, "2020-02-03"))
  )
  expect_identical(bind_labels(frames), expected)
})

test_that("several files are one table, and none may end in its own totals", {
  skip_if_not_installed("data.table", "1.16")
  paths <- file.path(withr::local_tempdir(), c("a.csv", "b.csv"))
  write.csv(rbind(USArrests[1:25, ], Total = colSums(USArrests[1:25, ])), paths[1])
  write.csv(USArrests[26:50, ], paths[2])
  expect_refusal(pca(paths), "a.csv.*Total")
  write.csv(USArrests[1:25, ], paths[1])
  expect_equal(pca(paths, scores = TRUE)$x, pca(USArrests)$x)
  expect_equal(predict(pca(USArrests), paths[2]), pca(USArrests)$x[26:50, ])
})

test_that("files are put in natural order", {
  sorted <- c("a/part-2", "a/part-10", "B/part-007-x9", "B/part-7-x10", "c")
  expect_identical(natural_sort(sorted[c(4, 2, 5, 1, 3)]), sorted)
})

test_that("a Spark Connect table is refused by name", {
  table <- structure(list(), class = c("tbl_pyspark", "tbl_spark", "tbl_sql", "tbl_lazy", "tbl"))
  expect_refusal(pca(table), "Spark Connect")
  expect_refusal(predict(pca(case_c), table), "Spark Connect")
})
