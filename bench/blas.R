# Times the decompositions under both of Debian's BLAS libraries, beside base R
# with OpenBLAS. Run from the package's root with princax installed:  Rscript bench/blas.R
folder <- file.path("/usr/lib", paste0(R.version$arch, "-linux-gnu"))
libraries <- list(
  OpenBLAS = c("openblas-pthread/libblas.so.3", "openblas-pthread/liblapack.so.3"),
  reference = c("blas/libblas.so.3", "lapack/liblapack.so.3")
)

best_seconds <- function(call) {
  times <- numeric()
  while (length(times) < 2 || (sum(times) < 0.4 && length(times) < 50)) {
    start <- Sys.time()
    eval(call, globalenv())
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

# Each call, and what base R offers in its place.
calls <- list(
  expression(eigen_sym(symmetric), eigen(symmetric, TRUE)),
  expression(eigen_sym(symmetric, 200), NULL),
  expression(eigen_sym(symmetric[1:150, 1:150]), eigen(symmetric[1:150, 1:150], TRUE)),
  expression(pca(square), NULL),
  expression(pca(square, solver = "svd"), NULL),
  expression(pca(tall, solver = "svd"), prcomp(tall)),
  expression(update(summary, chunk), NULL),
  expression(pca(USArrests), prcomp(USArrests)),
  expression(pca(tall[1:200, 1:30]), prcomp(tall[1:200, 1:30])),
  expression(pca(exercise_5), prcomp(exercise_5))
)

if (length(commandArgs(TRUE)) > 0) {
  library(princax)
  set.seed(1)
  square <- matrix(stats::rnorm(1500^2), 1500)
  symmetric <- square + t(square)
  tall <- matrix(stats::rnorm(20000 * 200), 20000)
  chunk <- square[, 1:800]
  summary <- pca_moments(square[, 701:1500])
  path <- system.file("extdata", "hidden_word.csv.gz", package = "princax")
  exercise_5 <- as.matrix(utils::read.csv(path, header = FALSE))
  time_side <- function(side) {
    vapply(calls, function(pair) if (is.null(pair[[side]])) NA else best_seconds(pair[[side]]), 0)
  }
  cat(time_side(1), if (commandArgs(TRUE) == "OpenBLAS") time_side(2), "\n")
} else {
  seconds <- lapply(names(libraries), function(name) {
    preload <- paste0("LD_PRELOAD=", paste(file.path(folder, libraries[[name]]), collapse = ":"))
    scan(text = system2("Rscript", c("bench/blas.R", name), TRUE, env = preload), quiet = TRUE)
  })
  seconds <- matrix(unlist(seconds), length(calls))
  cat(sprintf(
    "| `%s` | %.2g | %.2g | %.2f | %.2g |\n", vapply(calls, function(pair) deparse(pair[[1]]), ""),
    seconds[, 1], seconds[, 3], seconds[, 3] / seconds[, 1], seconds[, 2]
  ), sep = "")
}
