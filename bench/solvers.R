# solver = "auto" against the best forced solver, over shapes, k and spectra.
# Usage: Rscript bench/solvers.R [SHAPE...] [SPECTRUM...] [CPU_PATH]
# Names narrow the run, as in `Rscript bench/solvers.R square flat slow avx2`.

# The sizes of the signal's factors, and of the noise.
spectra <- list(
  decaying = list(sizes = 3 / (1:100), noise = 0.5),
  slow = list(sizes = 0.5 / (1:300)^0.3, noise = 0.1),
  flat = list(sizes = 0, noise = 0.5),
  spiked = list(sizes = rep(0.3, 5), noise = 0.5),
  low_rank = list(sizes = 3 / (1:20), noise = 0)
)
shapes <- list(
  small = c(3000, 300), thin = c(50000, 100), tall = c(20000, 600), stout = c(8000, 1500),
  square = c(2500, 2500), wide = c(800, 12000)
)

arguments <- commandArgs(trailingOnly = TRUE)
paths <- princax:::cpp_cpu_paths()
unknown <- setdiff(arguments, c(names(spectra), names(shapes), paths))
if (length(unknown) > 0) stop("No such shape, spectrum or CPU path: ", toString(unknown))
chosen <- function(names) if (any(names %in% arguments)) intersect(names, arguments) else names
princax:::cpp_use_cpu_path(chosen(paths)[1])

# The least of a few runs. The solvers take turns, so that a slow spell touches them all.
seconds <- function(x, k, solvers) {
  once <- function(solver) {
    started <- Sys.time()
    princax::pca(x, k, solver = solver)
    as.numeric(Sys.time() - started, units = "secs")
  }
  times <- vapply(solvers, once, 0)
  for (run in seq_len(min(5, 0.1 %/% sum(times) + (times[1] > 1.2 * min(times))))) {
    times <- pmin(times, vapply(solvers, once, 0))
  }
  times
}

# The SVD, and the direct solver of the longer side, are never the quickest here.
compare <- function(shape) {
  n <- shapes[[shape]][1]
  d <- shapes[[shape]][2]
  direct <- if (n >= d) "covariance" else "gram"
  set.seed(1)
  noise <- matrix(stats::runif(n * d, -sqrt(3), sqrt(3)), n)
  do.call(rbind, lapply(chosen(names(spectra)), function(spectrum) {
    sizes <- spectra[[spectrum]]$sizes
    gaussian <- function(rows) matrix(stats::rnorm(rows * length(sizes)), ncol = rows)
    x <- crossprod(gaussian(n), sizes * gaussian(d)) + spectra[[spectrum]]$noise * noise
    do.call(rbind, lapply(c(2, 10, 50, 90), function(k) {
      ms <- 1000 * seconds(x, k, c("auto", direct, "krylov"))
      data.frame(
        shape = shape, spectrum = spectrum, k = k, auto_ms = ms[[1]], direct_ms = ms[[2]],
        krylov_ms = ms[[3]], ratio = ms[[1]] / min(ms[-1])
      )
    }))
  }))
}

grid <- do.call(rbind, lapply(chosen(names(shapes)), compare))
print(grid, digits = 3, row.names = FALSE)
cat(sprintf(
  "%d cases: median %.2fx, worst %.2fx, %d above 1.3x\n",
  nrow(grid), stats::median(grid$ratio), max(grid$ratio), sum(grid$ratio > 1.3)
))
