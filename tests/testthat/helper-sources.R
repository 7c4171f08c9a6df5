# tools/test-sources sets these variables for the servers that it starts.
server_setting <- function(name) {
  value <- Sys.getenv(name)
  testthat::skip_if(value == "", "needs the servers of tools/test-sources")
  value
}

quietly <- function(code) {
  suppressMessages(code, classes = "princax_message")
}

split_rows <- function(x, sizes) {
  chunk <- factor(rep(seq_along(sizes), sizes), seq_along(sizes))
  unname(lapply(split(seq_len(nrow(x)), chunk), function(rows) x[rows, , drop = FALSE]))
}

chunk_function <- function(chunks) {
  given <- 0
  function() {
    given <<- given + 1
    if (given <= length(chunks)) chunks[[given]]
  }
}

# The rows of each chunk in which a source that streams is read.
chunk_sizes <- function(x) {
  sizes <- integer()
  stream <- environment(as_source(x)$fit)$stream
  stream$each_chunk(function(chunk, ...) sizes <<- c(sizes, nrow(chunk)))
  sizes
}

expect_same_fit <- function(fit, expected) {
  fields <- c("sdev", "rotation", "center", "scale", "total_sdev", "n", "column_sdev", "constant")
  for (field in fields) {
    testthat::expect_equal(fit[[field]], expected[[field]], tolerance = 1e-10, label = field)
  }
  testthat::expect_identical(class(fit), class(expected))
}

# `store_as(frame)` stores a data frame's exact doubles and returns what pca() takes.
test_source <- function(name, store_as) {
  source(testthat::test_path("contract-source.R"), local = TRUE)
}

# `connect(env)` gives a connection that closes with that environment.
test_database <- function(name, connect) {
  source(testthat::test_path("contract-database.R"), local = TRUE)
}

# Runs Python in a fresh folder, which it gives. `x` is a pandas frame of R's `USArrests`.
python_folder <- function(..., env = parent.frame()) {
  python <- server_setting("PRINCAX_PYTHON")
  folder <- withr::local_tempdir(.local_envir = env)
  withr::local_dir(folder)
  utils::write.csv(USArrests, "x.csv", row.names = FALSE)
  imports <- "import numpy as np, pandas as pd, pyarrow as pa, pyarrow.parquet as pq"
  writeLines(c(imports, "x = pd.read_csv('x.csv')", ...), "write.py")
  testthat::expect_identical(system2(python, "write.py"), 0L)
  folder
}

# Each kind of summary. data-raw/saved-summaries.R saves them, with their fits.
summary_kinds <- function() {
  gappy <- replace(datasets::mtcars[1:6], cbind(c(2, 9), c(1, 3)), NA)
  list(
    empty = pca_moments(weights = "cyl", missing = "omit"),
    plain = pca_moments(unname(as.matrix(datasets::mtcars[1:6]))),
    labelled = pca_moments(cbind(datasets::mtcars[1:6], make = "any")),
    weighted = pca_moments(gappy, weights = "cyl", missing = "omit"),
    weightless = pca_moments(datasets::mtcars[1:6], weights = rep(0, 32)),
    short = pca_moments(datasets::mtcars[c(1, 3, 5), 1:6]),
    sparse = pca_moments(Matrix::Matrix(as.matrix(datasets::mtcars[1:9, 1:6]), sparse = TRUE)),
    published = pca_moments(covariance = stats::cov.wt(datasets::mtcars[1:6])),
    meanless = pca_moments(covariance = stats::cor(datasets::mtcars[1:6]), n = 32)
  )
}

# What a summary prints, and its fits alone and with more rows. NULL where that is refused.
summary_answers <- function(summary) {
  answer <- function(code) {
    fields <- c("sdev", "center", "scale", "n", "summarised")
    tryCatch(unclass(suppressMessages(code))[fields], princax_error = function(error) NULL)
  }
  list(
    utils::capture.output(summary), answer(pca(summary, scale = TRUE)),
    answer(pca(update(summary, datasets::mtcars[11:20, 1:6]), center = FALSE))
  )
}
