library(testthat)
library(princax)

test_check("princax")
