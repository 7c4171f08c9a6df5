# Seconds for each analysis beside its peer. Both sides start from the data, so
# the fit is included. Needs FactoMineR, mdatools, pcaMethods, psych, GPArotation,
# rrcov, recipes, vegan and boot.
#   Rscript bench/analysis.R [pattern of the tasks to run]
library(princax)

pattern <- c(commandArgs(trailingOnly = TRUE), ".")[1L]

factor_data <- function(n, d, rank = 5L) {
  x <- matrix(rnorm(n * rank), n) %*% matrix(rnorm(rank * d), rank) + rnorm(n * d)
  `colnames<-`(x, paste0("v", seq_len(d)))
}

# The best of as many runs as fit in half a second. The first may load packages, so it counts
# only if it is slow.
seconds <- function(run, x) {
  once <- function() {
    started <- Sys.time()
    suppressWarnings(suppressMessages(run(x)))
    as.double(Sys.time() - started, units = "secs")
  }
  times <- once()
  while (times[1L] < 3 && sum(times[-1L]) < 0.5) times <- c(times, once())
  min(times)
}

task <- function(name, peer_name, large, ours, peer, prepare = identity) {
  as.list(environment())
}

# A data frame whose last three columns are factors of four levels.
with_factors <- function(x) {
  quarters <- function(j) cut(rank(x[, j], ties.method = "first"), 4L, letters[4 * j - 3:0])
  data.frame(x, f1 = quarters(1), f2 = quarters(2), f3 = quarters(3))
}

oblique_task <- function(method) {
  task(
    paste("rotate_axes,", method), "psych::principal", c(20000, 200),
    function(x) rotate_axes(pca(x, k = 3, scale = TRUE), method = method),
    function(x) psych::principal(x, 3, rotate = method)
  )
}

baked <- function(step, x) {
  options <- list(center = TRUE, scale. = TRUE)
  recipe <- step(recipes::recipe(x), recipes::all_numeric(), num_comp = 3, options = options)
  recipes::bake(recipes::prep(recipe), x)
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
  oblique_task("promax"),
  oblique_task("oblimin"),
  task(
    "adequacy", "psych::KMO, cortest.bartlett", c(20000, 200),
    function(x) adequacy(pca(x, scale = TRUE, scores = FALSE)),
    function(x) list(psych::KMO(r <- cor(x)), psych::cortest.bartlett(r, nrow(x)))
  ),
  task(
    "robust", "rrcov::PcaHubert", c(20000, 100),
    function(x) outliers(pca(x, k = 3, robust = TRUE)),
    function(x) rrcov::PcaHubert(x, k = 3)
  ),
  task(
    "mixed columns", "FactoMineR::FAMD", c(20000, 50),
    function(x) pca(x, k = 5, scale = TRUE, factors = "include"),
    function(x) FactoMineR::FAMD(x, graph = FALSE), with_factors
  ),
  task(
    "associations", "FactoMineR::dimdesc", c(20000, 50),
    function(x) {
      fit <- pca(x, k = 3, scale = TRUE)
      list(associations(fit, x), associations(fit, levels = TRUE))
    },
    function(x) FactoMineR::dimdesc(FactoMineR::PCA(x, quali.sup = ncol(x) - 2:0, graph = FALSE)),
    with_factors
  ),
  task(
    "step_princax", "recipes::step_pca", c(20000, 200),
    function(x) baked(step_princax, x), function(x) baked(recipes::step_pca, x), as.data.frame
  ),
  task(
    "vegan::scores", "vegan::rda", c(20000, 200),
    function(x) vegan::scores(pca(x), scaling = 2), function(x) vegan::scores(vegan::rda(x))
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
  inputs <- lapply(inputs, task$prepare)
  ours <- vapply(inputs, seconds, 0, run = task$ours)
  peer <- vapply(inputs, seconds, 0, run = task$peer)
  data.frame(
    task = task$name, peer = task$peer_name,
    data = vapply(inputs, function(x) paste(dim(x), collapse = " x "), ""),
    princax = signif(ours, 2L), theirs = signif(peer, 2L), ratio = signif(peer / ours, 2L)
  )
})
print(format(do.call(rbind, rows), scientific = FALSE, drop0trailing = TRUE), row.names = FALSE)
