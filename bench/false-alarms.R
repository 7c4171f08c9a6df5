# False alarms of outliers() on usual rows, as multiples of alpha: simulated, and then real ones.
#   Rscript bench/false-alarms.R [fits]
library(princax)
real_tables <- source("bench/real-data.R")$value

fits <- c(as.numeric(commandArgs(trailingOnly = TRUE)), 250)[1L]

# `rank` normal factors, each adding about 4 to a column's variance, plus noise.
draw_rows <- function(n, loadings, noise) {
  signal <- matrix(rnorm(n * nrow(loadings)), n) %*% loadings
  signal + rnorm(length(signal)) * rep(noise, each = n)
}

with_gaps <- function(x) replace(x, sample(length(x), length(x) / 10), NA)

alarms <- function(tests) {
  colMeans(cbind(t2 = tests$t2 > tests$t2_limit, q = tests$q > tests$q_limit, both = tests$outlier))
}

alarm_rates <- function(n, d, rank, k, unequal, scale, source) {
  loadings <- matrix(rnorm(rank * d, sd = 2), rank)
  noise <- if (unequal) 3^seq(-1, 1, length.out = d) / 1.5 else rep(1, d)
  x <- draw_rows(n, loadings, noise)
  new <- draw_rows(100L, loadings, noise)
  if (source == "gaps") new <- with_gaps(new)
  fit <- switch(source,
    "weights" = pca(x, k, weights = rexp(n)),
    "gaps" = pca(with_gaps(x), k, missing = "impute"),
    "no scores" = pca(x, scores = FALSE),
    pca(x, k, scale = scale)
  )
  rates <- function(rows, alpha) {
    if (is.null(rows) && is.null(fit$x)) {
      return(c(t2 = NA, q = NA, both = NA))
    }
    alarms(outliers(fit, rows, k = k, alpha = alpha)) / alpha
  }
  sapply(c(0.05, 0.01), function(alpha) c(fitted = rates(NULL, alpha), new = rates(new, alpha)))
}

design <- function(n, d, rank = 2, k = rank, unequal = c(FALSE, TRUE), scale = FALSE,
                   source = "rows") {
  data.frame(n, d, rank, k, unequal, scale, source)
}

designs <- rbind(
  design(30, 4), design(30, 10), design(30, 200), design(100, 20), design(500, 10),
  design(30, 20, rank = 5), design(30, 10, scale = TRUE), design(30, 200, scale = TRUE),
  design(30, 10, k = 4), design(30, 200, k = 4), design(30, 10, k = 1), design(30, 200, k = 1),
  design(60, 10, source = "weights"), design(60, 200, source = "weights"),
  design(30, 10, source = "gaps"), design(30, 50, source = "gaps"),
  design(30, 10, source = "no scores"), design(30, 200, source = "no scores")
)

set.seed(1)
options(width = 120L)
rates <- sapply(seq_len(nrow(designs)), simplify = "array", function(i) {
  rowMeans(replicate(fits, do.call(alarm_rates, designs[i, ])), dims = 2L)
})
group <- with(designs, ifelse(k == rank, source, ifelse(k < rank, "k too small", "k too large")))
span <- function(values) sprintf("%.2f-%.2f", min(values), max(values))
for (level in 1:2) {
  cat("alpha =", c(0.05, 0.01)[level], "\n")
  print(aggregate(t(rates[, level, ]), list(group = group), span), row.names = FALSE)
}

# The baseline takes each limit from the 97.5th percentile of the fitted rows' own statistic.
held_out <- function(table) {
  fold <- rep_len(1:30, nrow(table$x))
  rowMeans(do.call(cbind, lapply(unique(fold), function(i) {
    fit <- pca(table$x[fold != i, ], scale = table$scale)
    own <- suppressMessages(outliers(fit))
    new <- outliers(fit, table$x[fold == i, , drop = FALSE], k = attr(own, "k"))
    baseline <- new$t2 > quantile(own$t2, 0.975) | new$q > quantile(own$q, 0.975)
    rbind(k = attr(own, "k"), princax = 100 * new$outlier, baseline = 100 * baseline)
  })))
}
cat("Percent of held-out real rows that are flagged at alpha = 0.05, with the automatic k\n")
print(round(sapply(real_tables, held_out)))
