# How often the 95% intervals of confint() cover the true values, in percent.
#   Rscript bench/coverage.R [samples]
library(princax)

samples <- c(as.numeric(commandArgs(trailingOnly = TRUE)), 200)[1L]

designs <- data.frame(
  n = c(30, 100, 500, 100, 100, 100, 40),
  d = c(5, 8, 8, 8, 8, 8, 100),
  first = c(16, 16, 16, 16, 16, 9, 100),
  second = c(5, 5, 5, 5, 5, 7, 30),
  scale = c(FALSE, FALSE, FALSE, TRUE, FALSE, FALSE, FALSE),
  tails = c("normal", "normal", "normal", "normal", "t(8)", "normal", "normal")
)

# Two components with variances `first` and `second`; the others have variance 1.
coverage <- function(n, d, first, second, scale, tails) {
  root <- t(qr.Q(qr(matrix(rnorm(d * d), d)))) * sqrt(c(first, second, rep(1, d - 2)))
  truth <- eigen(if (scale) cov2cor(crossprod(root)) else crossprod(root), symmetric = TRUE)
  covered <- replicate(samples, {
    draws <- if (tails == "normal") rnorm(n * d) else rt(n * d, 8) * sqrt(6 / 8)
    fit <- pca(matrix(draws, n) %*% root, scale = scale)
    cosines <- crossprod(fit$rotation[, 1:2], truth$vectors[, 1:2])
    true_axes <- truth$vectors[, 1:2] * rep(sign(diag(cosines)), each = d)
    values <- c(truth$values[1:2], true_axes)
    intervals <- confint(fit, k = 2, replicates = 100L)
    inside <- intervals$lower <= values & values <= intervals$upper
    tapply(inside, intervals$parameter, mean)
  })
  rowMeans(covered)[c("variance", "loading")]
}

set.seed(1)
rates <- t(vapply(seq_len(nrow(designs)), function(i) do.call(coverage, designs[i, ]), numeric(2L)))
print(cbind(designs, round(100 * rates, 1L)), row.names = FALSE)
