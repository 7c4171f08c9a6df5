# Runs a folder of tests on the installed package, and ends with the count of tests.
# Arguments: the folder and, optionally, a pattern that picks files by name.
arguments <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  arguments[1L],
  filter = if (length(arguments) > 1L) arguments[2L], reporter = "check",
  package = "princax", load_package = "installed", stop_on_failure = FALSE
))

failed <- results$failed > 0L | results$error
cat(sprintf("%d passed, %d failed\n", sum(!failed & !results$skipped), sum(failed)))
quit(status = any(failed))
