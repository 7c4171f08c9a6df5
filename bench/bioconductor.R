# Seconds for runPCA() with each BSPARAM, on sparse log counts of genes by cells.
#   Rscript bench/bioconductor.R [cells] [genes]
source("bench/workloads.R")
library(princax)

size <- as.numeric(replace(c(20000, 2000), seq_along(commandArgs(TRUE)), commandArgs(TRUE)))
set.seed(1)
logs <- grouped_counts(size[1], size[2], mean_rate = 0.13)
cells <- SingleCellExperiment::SingleCellExperiment(list(logcounts = Matrix::t(logs)))
exact <- pca(logs, 50, solver = "covariance", scores = FALSE)$sdev

params <- list(
  "pca_param()" = pca_param(), "IrlbaParam()" = BiocSingular::IrlbaParam(),
  "IrlbaParam(deferred = TRUE)" = BiocSingular::IrlbaParam(deferred = TRUE),
  "RandomParam()" = BiocSingular::RandomParam(),
  "RandomParam(deferred = TRUE)" = BiocSingular::RandomParam(deferred = TRUE)
)
invisible(scater::runPCA(cells[, 1:200], BSPARAM = pca_param()))
cat("| `BSPARAM` | `scater::runPCA()`, s | `BiocSingular::runPCA()`, s | Error |\n")
cat("|---|--:|--:|--:|\n")
for (name in names(params)) {
  param <- params[[name]]
  whole <- system.time(scater::runPCA(cells, ntop = size[2], BSPARAM = param))[["elapsed"]]
  alone <- system.time(fit <- BiocSingular::runPCA(logs, 50, BSPARAM = param))[["elapsed"]]
  error <- max(abs(fit$sdev / exact - 1))
  cat(sprintf("| `%s` | %.2f | %.2f | %.0e |\n", name, whole, alone, error))
}
