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
