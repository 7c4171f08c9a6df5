# The data that the benchmarks of the fit run on. Each is made from a seed.

# A rank-100 signal whose j-th factor has size 3 / j, noise, and column means.
signal_and_noise <- function(n, d, sizes = 3 / (1:100), noise = 0.5) {
  rank <- length(sizes)
  x <- matrix(stats::rnorm(n * rank), n) %*% (sizes * matrix(stats::rnorm(rank * d), rank))
  means <- stats::runif(d, -10, 10)
  for (j in seq_len(d)) x[, j] <- x[, j] + stats::rnorm(n, means[j], noise)
  x
}

# log1p of Poisson counts; each of 30 groups of rows has rates of its own.
grouped_counts <- function(n, d, mean_rate = 0.068) {
  group <- sample.int(30, n, replace = TRUE)
  base <- stats::rlnorm(d)
  columns <- lapply(base * mean_rate / mean(base), function(rate) {
    counts <- stats::rpois(n, rate * stats::rlnorm(30, -0.125, 0.5)[group])
    rows <- which(counts > 0)
    list(rows = rows, values = log1p(counts[rows]))
  })
  rows <- lapply(columns, `[[`, "rows")
  Matrix::sparseMatrix(
    i = unlist(rows), p = c(0L, cumsum(lengths(rows))),
    x = unlist(lapply(columns, `[[`, "values")), dims = c(n, d)
  )
}

# Zalando Research's 60,000 training images, from Debian's dataset-fashion-mnist.
fashion_mnist <- function() {
  images <- gzfile("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz", "rb")
  on.exit(close(images))
  readBin(images, "raw", 16)
  matrix(as.double(readBin(images, "raw", 60000 * 784)), 60000, byrow = TRUE)
}

# What single-cell users fit: such counts, scaled by column, cut off at 10 and dense.
scaled_counts <- function(n, d) {
  x <- as.matrix(grouped_counts(n, d, 0.15))
  for (j in seq_len(d)) x[, j] <- pmin(10, (x[, j] - mean(x[, j])) / stats::sd(x[, j]))
  x
}

# `passes` is how often a Krylov solver must read the data, where that solver is the quicker one.
workload <- function(make, k = NULL, passes = NA) list(make = make, k = k, passes = passes)

main_workloads <- list(
  thin = workload(function() signal_and_noise(1e6, 20)),
  tall = workload(function() signal_and_noise(1e5, 200)),
  images = workload(function() signal_and_noise(60000, 784), 50),
  fashion = workload(fashion_mnist, 50),
  cells = workload(function() signal_and_noise(20000, 2000), 50, passes = 20),
  scaled = workload(function() scaled_counts(30000, 2000), 50),
  square = workload(function() signal_and_noise(2000, 2000)),
  big = workload(function() signal_and_noise(6000, 6000), 10, passes = 11),
  wide = workload(function() signal_and_noise(200, 50000)),
  genotypes = workload(function() signal_and_noise(1000, 40000), 10, passes = 11),
  sparse = workload(function() grouped_counts(30000, 10000), 50, passes = 56)
)

# Other spectra, other shapes and real data.
other_workloads <- list(
  fashion_few = workload(fashion_mnist, 2),
  flat = workload(function() signal_and_noise(8000, 3000, sizes = 0), 10),
  flat_wide = workload(function() signal_and_noise(1500, 20000, sizes = 0), 20),
  clustered = workload(function() signal_and_noise(10000, 3000, rep(c(2, 1), each = 20)), 30),
  low_rank = workload(function() signal_and_noise(50000, 400, 3 / (1:20), noise = 0)),
  above_rank = workload(function() signal_and_noise(20000, 1500, 3 / (1:20), noise = 0), 30),
  collinear = workload(function() signal_and_noise(3e5, 60)[, c(1:60, 1:4)]),
  steep = workload(function() signal_and_noise(30000, 300, 0.85^(1:100), noise = 1e-6)),
  many = workload(function() signal_and_noise(10000, 3000), 300),
  small = workload(function() signal_and_noise(2000, 100), 5),
  sparse_tall = workload(function() grouped_counts(2e5, 1000, 0.03), 20)
)

make_workload <- function(name) {
  set.seed(1)
  chosen <- c(main_workloads, other_workloads)[[name]]
  list(x = chosen$make(), k = chosen$k)
}
