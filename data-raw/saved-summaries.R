# Saves each kind of summary with its answers, for tests/testthat/test-moments-saved.R.
# Run it once with each release that has a new format version.
library(princax)
source("tests/testthat/helper-sources.R")

path <- sprintf("tests/testthat/saved/moments-%d.rds", pca_moments()$format_version)
saved <- lapply(summary_kinds(), function(x) list(summary = x, answers = summary_answers(x)))
if (!file.exists(path)) saveRDS(saved, path, compress = "xz")
