# What data frames, formulas and text files cost beside the plainest way to the same fit.
# Run it from the package's root with `Rscript bench/tables.R`.
library(princax)
set.seed(1)

milliseconds <- function(run, repeats) {
  once <- function() {
    start <- Sys.time()
    suppressMessages(for (i in seq_len(repeats)) run())
    as.numeric(Sys.time() - start, units = "secs")
  }
  1000 * min(replicate(3L, once())) / repeats
}

compare <- function(case, ours, baseline, repeats = 1L) {
  times <- c(milliseconds(ours, repeats), milliseconds(baseline, repeats))
  cat(sprintf("%-45s %9.3f ms %9.3f ms %5.2fx\n", case, times[1], times[2], times[1] / times[2]))
}

random_frame <- function(n, d) as.data.frame(matrix(round(rnorm(n * d), 5), n))

compare("USArrests / prcomp()", \() pca(USArrests), \() prcomp(USArrests), 300L)
terms <- ~ log(mpg) + wt + hp
compare("Formula / prcomp()", \() pca(terms, mtcars), \() prcomp(terms, mtcars), 100L)
for (size in list(c(1e4, 10), c(2e5, 20), c(100, 2e4))) {
  frame <- random_frame(size[1], size[2])
  cells <- as.matrix(frame)
  case <- sprintf("Frame of %d x %d / matrix", size[1], size[2])
  compare(case, \() pca(frame), \() pca(cells), 5L)
}
compare("`~ . - 1` on 20000 columns / frame", \() pca(~ . - 1, frame), \() pca(frame))
path <- tempfile(fileext = ".csv")
data.table::fwrite(frame, path)
compare("CSV of 100 x 20000 / fread() alone", \() pca(path), \() data.table::fread(path))
