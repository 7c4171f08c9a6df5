# How often the 95% intervals of confint() are given and then cover the true values, in percent.
# The baseline is Anderson's interval for normal data, variance * exp(+-1.96 sqrt(2 / n)).
#   Rscript bench/coverage.R [samples]
library(princax)
real_tables <- source("bench/real-data.R")$value

samples <- c(as.numeric(commandArgs(trailingOnly = TRUE)), 200)[1L]

# `draw` gives a sample from a population whose covariance is `truth`. The components in each of
# `groups` are reported together.
coverage <- function(name, draw, truth, scale = FALSE, groups = list("1-2" = 1:2)) {
  truth <- eigen(if (scale) cov2cor(truth) else truth, symmetric = TRUE)
  first <- seq_len(max(unlist(groups)))
  results <- replicate(samples, {
    fit <- pca(draw(), scale = scale)
    axes <- truth$vectors[, first]
    axes <- axes * rep(sign(colSums(axes * fit$rotation[, first])), each = nrow(axes))
    intervals <- confint(fit, k = length(first), replicates = 60L)
    values <- c(truth$values[first], axes)
    inside <- intervals$lower <= values & values <= intervals$upper
    cbind(
      given = !is.na(inside[first]), variances = inside[first],
      loadings = colMeans(matrix(inside[-first], ncol = length(first))),
      wrong = inside[first] %in% FALSE,
      baseline = abs(log(fit$sdev[first]^2 / truth$values[first])) < 1.96 * sqrt(2 / fit$n)
    )
  })
  rate <- function(group) 100 * apply(results[group, , , drop = FALSE], 2L, mean, na.rm = TRUE)
  data.frame(data = name, components = names(groups), round(t(sapply(groups, rate)), 1L))
}

# All components after the `leading` ones have variance 1.
simulated <- function(n, d, leading, noise = rnorm, note = "", disguise = identity, ...) {
  root <- t(qr.Q(qr(matrix(rnorm(d * d), d)))) * sqrt(c(leading, rep(1, d - length(leading))))
  name <- paste0(n, " x ", d, "; ", toString(leading), note)
  draw <- function() matrix(noise(n * d), n) %*% root
  truth <- crossprod(disguise(root)) * d / nrow(disguise(root))
  coverage(name, function() disguise(draw()), truth, ...)
}

# The table is the population.
real <- function(name, n, ...) {
  x <- real_tables[[name]]$x
  draw <- function() x[sample(nrow(x), n, replace = TRUE), ]
  coverage(paste(n, "rows of", name), draw, cov(x), real_tables[[name]]$scale, ...)
}

set.seed(1)
with_noise <- list("1-2" = 1:2, "3-4" = 3:4)
options(width = 120L)
print(row.names = FALSE, rbind(
  simulated(30, 5, c(16, 5)),
  simulated(100, 20, c(16, 5), groups = with_noise),
  simulated(500, 8, c(16, 5), groups = with_noise),
  simulated(100, 8, c(16, 5), note = "; scaled", scale = TRUE),
  simulated(100, 8, c(16, 5), function(n) rt(n, 8) * sqrt(6 / 8), "; t(8)"),
  simulated(100, 8, c(16, 5), note = "; rows twice", disguise = function(x) rbind(x, x)),
  simulated(100, 8, c(16, 5), note = "; a mean", disguise = function(x) cbind(x, rowMeans(x))),
  simulated(100, 8, c(9, 7)),
  simulated(100, 8, c(9, 9)),
  simulated(40, 100, c(100, 30), groups = with_noise),
  real("bfi", 500, groups = list("1-2" = 1:2, "3-8" = 3:8)),
  real("Vehicle", 200, groups = with_noise),
  real("gasoline", 60, groups = with_noise)
))
