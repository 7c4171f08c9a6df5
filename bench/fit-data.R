# Makes each workload once, and keeps it with its exact answer where R and Python can read it.
source("bench/workloads.R")
# nolint start: object_usage_linter. It does not follow source().

bench_folder <- Sys.getenv("BENCH_FOLDER", ".build/bench")

# The standard deviations that errors are measured against. Squaring the data is accurate enough
# only while the last of them is not far below the first.
exact_sdev <- function(x, k) {
  n <- nrow(x)
  if (!is.matrix(x) || min(dim(x)) > 3000) {
    return(RSpectra::svds(x, k, 0, 0, opts = list(center = TRUE, tol = 1e-13))$d / sqrt(n - 1))
  }
  x <- x - rep(colMeans(x), each = n)
  if (n < ncol(x)) x <- t(x)
  values <- eigen(crossprod(x), symmetric = TRUE, only.values = TRUE)$values
  singular <- if (values[k] > 1e-4 * values[1]) sqrt(values[seq_len(k)]) else svd(x, 0, 0)$d
  singular[seq_len(k)] / sqrt(n - 1)
}

# Gives the files' common stem, the shape, the exact sdev and the size in memory.
prepare_workload <- function(name) {
  stem <- file.path(bench_folder, "data", name)
  if (!file.exists(paste0(stem, ".facts"))) {
    dir.create(dirname(stem), showWarnings = FALSE, recursive = TRUE)
    workload <- make_workload(name)
    x <- workload$x
    saveRDS(workload, paste0(stem, ".rds"), compress = FALSE)
    slots <- if (isS4(x)) list(values = x@x, positions = x@i, starts = x@p) else list(values = c(x))
    for (slot in names(slots)) writeBin(slots[[slot]], paste0(stem, ".", slot))
    k <- if (is.null(workload$k)) min(nrow(x) - 1, ncol(x)) else workload$k
    facts <- list(
      n = nrow(x), d = ncol(x), k = k, is_whole = is.null(workload$k), is_dense = is.matrix(x),
      exact = exact_sdev(x, k), bytes = as.numeric(utils::object.size(x))
    )
    saveRDS(facts, paste0(stem, ".facts"))
  }
  c(readRDS(paste0(stem, ".facts")), stem = stem)
}
# nolint end
