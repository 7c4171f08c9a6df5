# The tests behind tools/test-sources. The file, SQLite and summary tests run
# here too, since this R and its packages are newer than Debian's.
files <- "^(outside-|moments|file$|source-(database|stream))"
reporter <- testthat::CheckReporter$new()
results <- testthat::test_dir(
  "tests/testthat",
  filter = files, reporter = reporter, package = "princax", load_package = "installed",
  stop_on_failure = FALSE
)

# A skip at the top of a file leaves no row in the results, but the reporter sees it.
failed <- reporter$problems$size() + reporter$skips$size()
results <- as.data.frame(results)
passed <- sum(results$failed == 0L & !results$error & !results$skipped)
cat(sprintf("%d passed, %d failed\n", passed, failed))
quit(status = failed > 0L)
