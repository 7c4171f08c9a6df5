# solver = "auto" against the best forced solver, over shapes, k and spectra.
# Usage: Rscript bench/solvers.R
source("bench/workloads.R")

spectra <- list(
  decaying = function(n, d) signal_and_noise(n, d),
  slow = function(n, d) signal_and_noise(n, d, 0.5 / (1:300)^0.3, noise = 0.1),
  flat = function(n, d) signal_and_noise(n, d, sizes = 0),
  spiked = function(n, d) signal_and_noise(n, d, rep(0.3, 5)),
  low_rank = function(n, d) signal_and_noise(n, d, 3 / (1:20), noise = 0)
)
shapes <- list(c(50000, 100), c(20000, 600), c(8000, 1500), c(2500, 2500), c(800, 12000))

seconds <- function(x, k, solver) {
  times <- numeric()
  while (length(times) < 2 || length(times) < 5 && sum(times) < 0.3) {
    started <- Sys.time()
    princax::pca(x, k, solver = solver)
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  min(times)
}

# The SVD, and the direct solver of the longer side, are never the quickest here.
compare <- function(shape, spectrum) {
  set.seed(1)
  x <- spectra[[spectrum]](shape[1], shape[2])
  direct <- if (shape[1] >= shape[2]) "covariance" else "gram"
  do.call(rbind, lapply(c(2, 10, 50, 90), function(k) {
    times <- vapply(c("auto", direct, "krylov"), function(solver) seconds(x, k, solver), 0)
    data.frame(
      n = shape[1], d = shape[2], spectrum = spectrum, k = k, auto = times[[1]],
      direct = times[[2]], krylov = times[[3]], ratio = times[[1]] / min(times[-1])
    )
  }))
}

grid <- do.call(rbind, Map(compare, rep(shapes, each = length(spectra)), names(spectra)))
print(grid, digits = 3, row.names = FALSE)
cat(sprintf(
  "%d cases: median %.2fx, worst %.2fx, %d above 1.3x\n",
  nrow(grid), stats::median(grid$ratio), max(grid$ratio), sum(grid$ratio > 1.3)
))
