# Times each way into a fit, and each use of one, beside its nearest peer.
# Usage: Rscript bench/interfaces.R
source("bench/workloads.R")
library(princax)

# The median for quick calls, and the best of a few for slow ones.
seconds <- function(call, env) {
  timing <- bench::mark(
    exprs = list(call), env = env, min_iterations = 5, min_time = 0.2, memory = FALSE,
    filter_gc = FALSE
  )
  as.numeric(if (timing$n_itr > 20) timing$median else timing$min)
}

pairs <- list(
  alist(pca(x), prcomp(x)),
  alist(pca(x, scale = TRUE), prcomp(x, scale. = TRUE)),
  alist(pca(integers), prcomp(integers)),
  alist(pca(frame), prcomp(frame)),
  alist(suppressMessages(pca(labelled)), prcomp(labelled[-1])),
  alist(pca(~., data = frame), prcomp(~., data = frame)),
  alist(pca(x, weights = weights), eigen(cov.wt(x, weights)$cov)),
  alist(suppressMessages(pca(gappy, missing = "omit")), prcomp(na.omit(gappy))),
  alist(pca(x, solver = "svd"), prcomp(x)),
  alist(pca(x, variance = 0.9), prcomp(x)),
  alist(pca(sparse, 2), RSpectra::svds(sparse, 2, opts = list(center = TRUE))),
  alist(predict(fit, row), predict(peer, row)),
  alist(predict(fit, x), predict(peer, x)),
  alist(predict(fit, frame), predict(peer, frame)),
  alist(predict(fit, x, whiten = TRUE), scale(predict(peer, x), FALSE, peer$sdev)),
  alist(predict(fit, sparse), predict(peer, sparse)),
  alist(fitted(fit), sweep(tcrossprod(peer$x, peer$rotation), 2, peer$center, "+")),
  alist(residuals(fit, x, k = 2), scale(x, scale = FALSE) - tcrossprod(two, peer$rotation[, 1:2])),
  alist(summary(fit), summary(peer)),
  alist(center_columns(x), scale(x, scale = FALSE)),
  alist(covariance(x), cov(x)),
  alist(eigen_sym(symmetric), eigen(symmetric)),
  alist(eigen_sym(symmetric, 2), RSpectra::eigs_sym(symmetric, 2))
)

inputs <- function(x, symmetric) {
  colnames(x) <- paste0("v", seq_len(ncol(x)))
  frame <- as.data.frame(x)
  peer <- prcomp(x)
  list2env(list(
    x = x, frame = frame, integers = array(as.integer(100 * x), dim(x)),
    labelled = cbind(label = gl(3, 1, nrow(x)), frame), weights = stats::runif(nrow(x)),
    gappy = replace(x, 1:5, NA), row = x[1, , drop = FALSE], fit = pca(x), peer = peer,
    sparse = Matrix::Matrix(x * (stats::runif(length(x)) < 0.1), sparse = TRUE),
    two = peer$x[, 1:2], symmetric = symmetric
  ))
}

set.seed(1)
sizes <- list(
  small = inputs(as.matrix(iris[1:4]), cov(iris[1:4])),
  large = inputs(signal_and_noise(50000, 100), covariance(signal_and_noise(2000, 1000)))
)
cat("| Call | Peer | Small, us | Peer, us | Large, ms | Peer, ms |\n|---|---|--:|--:|--:|--:|\n")
for (pair in pairs) {
  times <- vapply(sizes, function(env) vapply(pair, seconds, 0, env), numeric(2))
  times <- prettyNum(signif(times * rep(c(1e6, 1e3), each = 2), 3))
  cat("|", paste(c(sprintf("`%s`", vapply(pair, deparse1, "")), times), collapse = " | "), "|\n")
}

rm(sizes)
cat("\n| n x d | k | Double, ms | Integer | Data frame | A tenth of the rows |\n")
cat("|---|--:|--:|--:|--:|--:|\n")
for (shape in list(c(2e6, 20, 20), c(2e5, 200, 200), c(60000, 784, 50), c(6000, 6000, 10))) {
  x <- round(10 * signal_and_noise(shape[1], shape[2], 3 / (1:30)))
  k <- shape[3]
  forms <- list(x, array(as.integer(x), dim(x)), as.data.frame(x), x[seq_len(shape[1] / 10), ])
  times <- vapply(forms, function(form) seconds(quote(pca(form, k)), environment()), 0)
  cat(sprintf(
    "| %d x %d | %d | %.0f | %.2fx | %.2fx | 1 / %.1f |\n",
    shape[1], shape[2], k, 1e3 * times[1], times[2] / times[1], times[3] / times[1],
    times[1] / times[4]
  ))
}
