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
})
