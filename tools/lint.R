# Lints the files given as arguments, with the settings in .lintr.

# Tests run with testthat attached and their helpers loaded, so lintr must see both.
helpers <- attach(NULL, name = "test helpers")
library(testthat)
library(princax)
invisible(source_test_helpers("tests/testthat", env = helpers))

lints <- unlist(lapply(commandArgs(trailingOnly = TRUE), lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
quit(status = length(lints) > 0L)
