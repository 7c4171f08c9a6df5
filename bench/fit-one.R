# Times one method on one saved workload, in a process of its own.
# Usage: Rscript bench/fit-one.R WORKLOAD.rds METHOD RESULT.rds

# Each method gives the standard deviations, axes and scores.
from_svd <- function(parts, n) {
  list(sdev = parts$d / sqrt(n - 1), rotation = parts$v, x = parts$u * rep(parts$d, each = n))
}

on_path <- function(path) {
  function(x, k) {
    princax:::cpp_use_cpu_path(path)
    princax::pca(x, k)
  }
}

by_hand <- function(x, k) {
  n <- nrow(x)
  centred <- x - rep(colMeans(x), each = n)
  keep <- seq_len(if (is.null(k)) min(n - 1, ncol(x)) else k)
  is_wide <- n < ncol(x)
  spectrum <- eigen(if (is_wide) tcrossprod(centred) else crossprod(centred), symmetric = TRUE)
  singular <- sqrt(pmax(spectrum$values[keep], 0))
  vectors <- spectrum$vectors[, keep]
  if (is_wide) {
    axes <- crossprod(centred, vectors / rep(singular, each = n))
    return(from_svd(list(d = singular, u = vectors, v = axes), n))
  }
  list(sdev = singular / sqrt(n - 1), rotation = vectors, x = centred %*% vectors)
}

methods <- list(
  princax = function(x, k) princax::pca(x, k),
  avx2 = on_path("avx2"),
  portable = on_path("portable"),
  prcomp = function(x, k) stats::prcomp(x, rank. = k),
  irlba = function(x, k) from_svd(irlba::irlba(x, k, center = Matrix::colMeans(x)), nrow(x)),
  RSpectra = function(x, k) from_svd(RSpectra::svds(x, k, opts = list(center = TRUE)), nrow(x)),
  "by hand" = by_hand
)

resident_bytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  1024 * as.numeric(gsub("\\D", "", line))
}

arguments <- commandArgs(trailingOnly = TRUE)
method <- methods[[arguments[2]]]
for (package in c("princax", "Matrix", "irlba", "RSpectra")) loadNamespace(package)
workload <- readRDS(arguments[1])

times <- numeric()
while (length(times) < 3 && sum(times) < 3 || length(times) < 7 && sum(times) < 0.5) {
  fit <- NULL
  invisible(gc())
  # Writing 5 resets the kernel's record of the peak.
  cat("5", file = "/proc/self/clear_refs")
  before <- resident_bytes("VmRSS")
  started <- Sys.time()
  fit <- method(workload$x, workload$k)
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  if (length(times) == 1) {
    result_bytes <- 8 * (length(fit$x) + length(fit$rotation) + length(fit$residual_norm))
    extra <- max(0, resident_bytes("VmHWM") - before - result_bytes)
  }
  saveRDS(
    list(seconds = min(times), sdev = fit$sdev[seq_len(ncol(fit$x))], extra_bytes = extra),
    arguments[3]
  )
}
