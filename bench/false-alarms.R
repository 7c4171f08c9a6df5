# False alarms of outliers() on usual rows, as multiples of alpha.
#   Rscript bench/false-alarms.R [alpha] [fits]
library(princax)

arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
alpha <- c(arguments, 0.05)[1L]
fits <- c(arguments[-1L], 300)[1L]

# `rank` normal factors, each adding about 4 to a column's variance, plus noise.
draw_rows <- function(n, loadings, noise) {
  signal <- matrix(rnorm(n * nrow(loadings)), n) %*% loadings
  signal + rnorm(length(signal)) * rep(noise, each = n)
}

alarm_rates <- function(n, d, rank, k, unequal, scale, source) {
  loadings <- matrix(rnorm(rank * d, sd = 2), rank)
  noise <- if (unequal) 3^seq(-1, 1, length.out = d) / 1.5 else rep(1, d)
  x <- draw_rows(n, loadings, noise)
  fit <- switch(source,
    "rows" = pca(x, k, scale = scale),
    "weights" = pca(x, k, weights = rexp(n)),
    "imputed" = pca(replace(x, sample(n * d, n * d / 10), NA), k, missing = "impute"),
    "no scores" = pca(x, scores = FALSE)
  )
  rates <- function(rows) {
    tests <- outliers(fit, rows, k = k, alpha = alpha)
    alarms <- cbind(t2 = tests$t2 > tests$t2_limit, q = tests$q > tests$q_limit)
    colMeans(cbind(alarms, both = tests$outlier))
  }
  fitted <- if (source == "no scores") c(t2 = NA, q = NA, both = NA) else rates(NULL)
  c(fitted = fitted, new = rates(draw_rows(50L, loadings, noise)))
}

design <- function(n, d, rank = 2, k = rank, unequal = c(FALSE, TRUE), scale = FALSE,
                   source = "rows") {
  data.frame(n, d, rank, k, unequal, scale, source)
}

designs <- rbind(
  design(30, 4), design(30, 10), design(30, 200), design(100, 20), design(100, 300),
  design(1000, 10), design(30, 20, rank = 5),
  design(30, 10, k = 4), design(30, 200, k = 4), design(30, 10, k = 1), design(30, 200, k = 1),
  design(30, 10, scale = TRUE), design(30, 200, scale = TRUE),
  design(60, 10, source = "weights"), design(60, 200, source = "weights"),
  design(30, 10, source = "imputed"), design(30, 100, source = "imputed"),
  design(30, 10, source = "no scores"), design(30, 200, source = "no scores")
)

set.seed(1)
rates <- t(vapply(seq_len(nrow(designs)), function(i) {
  rowMeans(replicate(fits, do.call(alarm_rates, designs[i, ])))
}, numeric(6L)))
options(width = 120L)
print(cbind(designs, round(rates / alpha, 2L)), row.names = FALSE)

group <- with(designs, ifelse(k == rank, source, ifelse(k < rank, "k too small", "k too large")))
span <- function(values) sprintf("%.2f-%.2f", min(values), max(values))
print(aggregate(rates / alpha, list(group = group), span), row.names = FALSE)
