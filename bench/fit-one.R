# Times one method on one workload that bench/fit.R prepared.
# Usage: Rscript bench/fit-one.R STEM CPU_PATH METHOD RESULT
# The result is one line: seconds, extra bytes, and the standard deviations.

# Each method gives the standard deviations, axes and scores.
from_svd <- function(parts, n) {
  list(sdev = parts$d / sqrt(n - 1), rotation = parts$v, x = parts$u * rep(parts$d, each = n))
}

# The cross-product of the smaller side, centred afterwards so that the data are not copied.
by_cross_product <- function(x, k, eigenpairs) {
  n <- nrow(x)
  keep <- seq_len(if (is.null(k)) min(n - 1, ncol(x)) else k)
  if (n < ncol(x)) {
    gram <- tcrossprod(x)
    means <- rowMeans(gram)
    spectrum <- eigenpairs(gram - outer(means, means, "+") + mean(means))
    singular <- sqrt(pmax(spectrum$values[keep], 0))
    vectors <- spectrum$vectors[, keep]
    axes <- crossprod(x, vectors / rep(singular, each = n))
    return(from_svd(list(d = singular, u = vectors, v = axes), n))
  }
  means <- colMeans(x)
  spectrum <- eigenpairs(crossprod(x) - n * tcrossprod(means))
  axes <- spectrum$vectors[, keep]
  scores <- x %*% axes - rep(drop(means %*% axes), each = n)
  list(sdev = sqrt(pmax(spectrum$values[keep], 0) / (n - 1)), rotation = axes, x = scores)
}

methods <- list(
  princax = function(x, k) princax::pca(x, k),
  prcomp = function(x, k) stats::prcomp(x, rank. = k),
  irlba = function(x, k) from_svd(irlba::irlba(x, k, center = Matrix::colMeans(x)), nrow(x)),
  RSpectra = function(x, k) from_svd(RSpectra::svds(x, k, opts = list(center = TRUE)), nrow(x)),
  "by hand" = function(x, k) by_cross_product(x, k, function(m) eigen(m, symmetric = TRUE)),
  eigs_sym = function(x, k) by_cross_product(x, k, function(m) RSpectra::eigs_sym(m, k))
)

resident_bytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  1024 * as.numeric(gsub("\\D", "", line))
}

arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[3]
if (name == "one thread") {
  options(princax.threads = 1)
  name <- "princax"
}
if (name == "princax") princax:::cpp_use_cpu_path(arguments[2])
if (name == "irlba") invisible(loadNamespace("irlba"))
if (name %in% c("RSpectra", "eigs_sym")) invisible(loadNamespace("RSpectra"))
workload <- readRDS(paste0(arguments[1], ".rds"))
if (isS4(workload$x)) invisible(loadNamespace("Matrix"))

times <- numeric()
while (length(times) < 3 && sum(times) < 1 || length(times) < 7 && sum(times) < 0.4) {
  fit <- NULL
  invisible(gc())
  # Writing 5 resets the kernel's record of the peak.
  cat("5", file = "/proc/self/clear_refs")
  before <- resident_bytes("VmRSS")
  started <- Sys.time()
  fit <- methods[[name]](workload$x, workload$k)
  times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  if (length(times) == 1) {
    result_bytes <- 8 * (length(fit$x) + length(fit$rotation) + length(fit$residual_norm))
    extra <- max(0, resident_bytes("VmHWM") - before - result_bytes)
  }
}
cat(sprintf("%.17g", c(min(times), extra, fit$sdev)), "\n", file = arguments[4])
