# Imputation beside pcaMethods: time, and the error on the cells that were removed.
# Usage: Rscript bench/missing-values.R [signal | slow_decay]
source("bench/workloads.R")

signals <- list(signal = 3 / (1:10), slow_decay = 3 / (1:100))
chosen <- c(commandArgs(trailingOnly = TRUE), "signal")[1L]

set.seed(1)
truth <- signal_and_noise(5000, 200, signals[[chosen]])
gaps <- sample(length(truth), length(truth) / 10)
gapped <- replace(truth, gaps, NA)

ours <- function(k) {
  function() {
    imputed <- suppressMessages(princax::pca(gapped, k = k, missing = "impute"))$imputed
    replace(gapped, cbind(imputed$row, imputed$column), imputed$value)
  }
}
peer <- function(method) {
  function() pcaMethods::completeObs(pcaMethods::pca(gapped, method, nPcs = 10, verbose = FALSE))
}
methods <- list(
  "princax, k = 10" = ours(10), "princax, k by cross-validation" = ours(NULL),
  "pcaMethods bpca" = peer("bpca"), "pcaMethods ppca" = peer("ppca"),
  "pcaMethods svdImpute" = peer("svdImpute"), "pcaMethods nipals" = peer("nipals")
)

invisible(lapply(c("princax", "pcaMethods"), loadNamespace))
cat("| Method | Seconds | Held-out RMSE |\n|---|---|---|\n")
for (name in names(methods)) {
  # The best of up to three runs.
  seconds <- numeric()
  while (length(seconds) < 3L && sum(seconds) < 3) {
    seconds <- c(seconds, system.time(completed <- methods[[name]]())[["elapsed"]])
  }
  error <- sqrt(mean((completed[gaps] - truth[gaps])^2))
  cat(sprintf("| %s | %.3f | %.5f |\n", name, min(seconds), error))
}
