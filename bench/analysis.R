# Seconds for each analysis beside its peer. Both sides start from the data, so
# the fit is included. Needs FactoMineR, mdatools, pcaMethods, psych and boot.
#   Rscript bench/analysis.R [pattern of the tasks to run]
library(princax)

pattern <- c(commandArgs(trailingOnly = TRUE), ".")[1L]

factor_data <- function(n, d, rank = 5L) {
  x <- matrix(rnorm(n * rank), n) %*% matrix(rnorm(rank * d), rank) + rnorm(n * d)
  `colnames<-`(x, paste0("v", seq_len(d)))
}

# The best of as many runs as fit in half a second.
seconds <- function(run, x) {
  times <- numeric()
  while (sum(times) < 0.5) {
    started <- Sys.time()
    suppressWarnings(suppressMessages(run(x)))
    times <- c(times, as.double(Sys.time() - started, units = "secs"))
  }
  min(times)
}

task <- function(name, peer_name, large, ours, peer) {
  list(name = name, peer_name = peer_name, large = large, ours = ours, peer = peer)
}

tasks <- list(
  task(
    "choose_k, auto", "FactoMineR::estim_ncp", c(20000, 200),
    function(x) choose_k(pca(x, scale = TRUE, scores = FALSE)),
    function(x) FactoMineR::estim_ncp(x, ncp.max = min(10, ncol(x) - 2))
  ),
  task(
    "choose_k, parallel", "psych::fa.parallel", c(2000, 100),
    function(x) choose_k(pca(x, scale = TRUE), "parallel", replicates = 20),
    function(x) {
      capture.output(psych::fa.parallel(x, fa = "pc", n.iter = 20, sim = FALSE, plot = FALSE))
    }
  ),
  task(
    "choose_k, cv", "pcaMethods::Q2", c(2000, 50),
    function(x) choose_k(pca(x, scale = TRUE), "cv"),
    function(x) {
      fit <- pcaMethods::pca(x, "nipals", nPcs = min(6, ncol(x) - 1), scale = "uv")
      pcaMethods::Q2(fit, x, verbose = FALSE)
    }
  ),
  task(
    "outliers", "mdatools::pca", c(20000, 200),
    function(x) outliers(pca(x, k = 3, scale = TRUE)),
    function(x) mdatools::categorize(model <- mdatools::pca(x, 3, scale = TRUE), model$res$cal)
  ),
  task(
    "variables, observations", "FactoMineR::PCA", c(20000, 200),
    function(x) list(variables(fit <- pca(x, k = 3, scale = TRUE)), observations(fit)),
    function(x) FactoMineR::PCA(x, ncp = 3, graph = FALSE)
  ),
  task(
    "rotate_axes", "psych::principal", c(20000, 200),
    function(x) rotate_axes(pca(x, k = 3, scale = TRUE)),
    function(x) psych::principal(x, 3)
  ),
  task(
    "confint", "boot::boot of prcomp", c(5000, 50),
    function(x) confint(pca(x, scale = TRUE), k = 2),
    function(x) {
      boot::boot(x, function(x, rows) {
        fit <- prcomp(x[rows, ], scale. = TRUE, rank. = 2, retx = FALSE)
        c(fit$sdev[1:2]^2, fit$rotation)
      }, R = 200)
    }
  )
)

set.seed(1)
options(mc.cores = 2L, width = 120L)
rows <- lapply(Filter(function(task) grepl(pattern, task$name), tasks), function(task) {
  inputs <- list(as.matrix(mtcars), factor_data(task$large[1L], task$large[2L]))
  ours <- vapply(inputs, seconds, 0, run = task$ours)
  peer <- vapply(inputs, seconds, 0, run = task$peer)
  data.frame(
    task = task$name, peer = task$peer_name,
    data = vapply(inputs, function(x) paste(dim(x), collapse = " x "), ""),
    princax = signif(ours, 2L), theirs = signif(peer, 2L), ratio = signif(peer / ours, 2L)
  )
})
print(format(do.call(rbind, rows), scientific = FALSE, drop0trailing = TRUE), row.names = FALSE)
