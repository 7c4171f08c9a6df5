# The figures of docs/genomics.md. Make the data once, and then time one part at a time:
#   Rscript bench/genomics.R FOLDER prepare
#   Rscript bench/genomics.R FOLDER batches
#   Rscript bench/genomics.R FOLDER hdf5 gzip|plain [exact|irlba|random]
#   Rscript bench/genomics.R FOLDER plink K [approx|exact]
# Peak memory is read from /proc, so it needs Linux.
library(princax)
arguments <- commandArgs(TRUE)
path <- function(name) file.path(arguments[1], name)

# Log counts of `genes` in cells of a few types and twenty batches, a gene to a row.
simulate_cells <- function(cells, loadings, effects, batch, depth) {
  states <- matrix(rnorm(ncol(loadings) * cells), ncol = cells)
  log1p(matrix(rpois(nrow(loadings) * cells, exp(loadings %*% states + effects[, batch] + depth)),
    ncol = cells
  ))
}

cell_model <- function(genes) {
  list(
    loadings = matrix(rnorm(genes * 60), genes) %*% diag(0.35 / sqrt(1:60)),
    effects = matrix(rnorm(genes * 20, sd = 0.4), genes) + rnorm(genes, sd = 0.8)
  )
}

prepare_batches <- function() {
  model <- cell_model(2000)
  batch <- sample(20, 1e5, replace = TRUE)
  parts <- lapply(split(batch, rep(1:20, each = 5000)), function(own) {
    Matrix::t(as(simulate_cells(5000, model$loadings, model$effects, own, -2.7), "CsparseMatrix"))
  })
  cells <- list(x = do.call(rbind, parts), batch = factor(batch))
  saveRDS(cells, path("cells.rds"), compress = FALSE)
}

prepare_hdf5 <- function() {
  model <- cell_model(1000)
  x <- simulate_cells(40000, model$loadings, model$effects, sample(20, 40000, replace = TRUE), 0)
  HDF5Array::writeHDF5Array(x, path("gzip.h5"), "x")
  HDF5Array::writeHDF5Array(x, path("plain.h5"), "x", level = 0)
}

# Six populations with an Fst of 0.01 (Balding and Nichols), and 1% of the calls missing.
prepare_plink <- function(n = 5000, d = 50000) {
  bed <- file(path("g.bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(0x6c, 0x1b, 1)), bed)
  for (part in seq_len(d / 500)) {
    ancestral <- rep(runif(500, 0.05, 0.5), each = 6)
    p <- matrix(rbeta(3000, 99 * ancestral, 99 * (1 - ancestral)), 6)[rep_len(1:6, n), ]
    draws <- runif(length(p))
    codes <- c(3L, 2L, 0L)[1L + (draws > (1 - p)^2) + (draws > 1 - p^2)]
    codes[sample.int(length(codes), length(codes) / 100)] <- 1L
    writeBin(as.raw(c(1, 4, 16, 64) %*% matrix(codes, 4)), bed)
  }
  writeLines(sprintf("1 rs%d 0 %d A G", 1:d, 1:d), path("g.bim"))
  writeLines(sprintf("0 s%d 0 0 0 -9", 1:n), path("g.fam"))
}

megabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
}

# Prints the time of `code` and how far it raised the process's memory, and gives its value.
measure <- function(label, code) {
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  seconds <- system.time(code, gcFirst = FALSE)[["elapsed"]]
  cat(sprintf("%-28s %6.2f s %6.0f MB\n", label, seconds, megabytes("VmHWM") - before))
  invisible(code)
}

report_error <- function(values, exact) {
  cat(sprintf("%-28s %.0e\n", "  largest relative error", max(abs(values / exact - 1))))
}

time_batches <- function() {
  loadNamespace("Matrix")
  cells <- readRDS(path("cells.rds"))
  for (round in 1:2) {
    measure("plain", pca(cells$x, 50))
    fit <- measure("twenty batches", pca(cells$x, 50, condition = cells$batch))
  }
  cat(sprintf("%.1f%% filled\n", 100 * Matrix::nnzero(cells$x) / prod(dim(cells$x))))
  cat(grep("removed", utils::capture.output(print(fit)), value = TRUE), "\n")
}

time_hdf5 <- function(file, peer = "exact") {
  x <- HDF5Array::HDF5Array(path(paste0(file, ".h5")), "x")
  cap <- 8 * prod(dim(x)) / 4
  options(princax.memory = cap)
  cat(sprintf("cap %.0f MB\n", cap / 1e6))
  pca(x[1:9, 1:9]) # S4 looks up its methods on first use
  fit <- measure("princax", pca(x, 30, transpose = TRUE))
  method <- switch(peer,
    exact = BiocSingular::ExactParam(deferred = TRUE, fold = 1),
    irlba = BiocSingular::IrlbaParam(deferred = TRUE, fold = Inf, tol = 1e-6),
    random = BiocSingular::RandomParam(deferred = TRUE, fold = Inf)
  )
  if (!is.null(method)) {
    suppressMessages(DelayedArray::setAutoBlockSize(cap))
    result <- measure(peer, BiocSingular::runPCA(DelayedArray::t(x), 30, BSPARAM = method))
    report_error(result$sdev, fit$sdev)
  }
}

time_plink <- function(k, mode = "approx") {
  k <- as.integer(k)
  fit <- measure("princax", pca(path("g.bed"), k, missing = "mean", scale = "binomial"))
  cat("  by", fit$solver, "\n")
  if (mode %in% c("approx", "exact")) {
    how <- c("--pca", k, "meanimpute", if (mode == "approx") "approx", "--memory", 4000)
    files <- c("--bfile", path("g"), "--out", path("g"))
    measure(paste("plink2", mode), system2("plink2", c(files, how), stdout = FALSE))
    eigenvalues <- scan(path("g.eigenval"), quiet = TRUE)
    report_error(eigenvalues, fit$sdev^2 * (fit$n - 1) / nrow(fit$rotation))
  }
}

set.seed(1)
if (arguments[2] == "prepare") {
  dir.create(arguments[1], showWarnings = FALSE)
  loadNamespace("Matrix")
  prepare_batches()
  prepare_hdf5()
  prepare_plink()
} else {
  invisible(do.call(paste0("time_", arguments[2]), as.list(arguments[-(1:2)])))
}
