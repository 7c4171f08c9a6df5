# Runs a folder of tests on the installed package, and ends with the count of tests.
# Arguments: the folder and, optionally, a pattern that picks files by name.
# With PRINCAX_NO_SKIPS set, a skipped test is a failure unless tools/test-sources runs it.
arguments <- commandArgs(trailingOnly = TRUE)
reporter <- testthat::CheckReporter$new()
results <- as.data.frame(testthat::test_dir(
  arguments[1L],
  filter = if (length(arguments) > 1L) arguments[2L], reporter = reporter,
  package = "princax", load_package = "installed", stop_on_failure = FALSE
))

# A skip at the top of a file leaves no row in the results, but the reporter sees it.
reasons <- vapply(reporter$skips$as_list(), function(skip) {
  if (is.character(skip)) skip else conditionMessage(skip)
}, "")
excused <- "arrow|duckdb|tools/test-sources|the lesson's data"
missed <- if (nzchar(Sys.getenv("PRINCAX_NO_SKIPS"))) grep(excused, reasons, invert = TRUE)
writeLines(sprintf("Must not be skipped: %s", reasons[missed]))

broken <- results$failed > 0L | results$error
failed <- sum(broken) + length(missed)
cat(sprintf("%d passed, %d failed\n", sum(!broken & !results$skipped), failed))
quit(status = failed > 0L)
