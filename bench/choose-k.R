# How often each rule of choose_k() finds the true rank, in percent, and its choices on real data.
# Kaiser's rule and 95% of the variance are the baselines.
#   Rscript bench/choose-k.R
library(princax)
real_tables <- source("bench/real-data.R")$value

rules <- c("auto", "gavish_donoho", "minka", "parallel", "kaiser", "broken_stick", "variance")
shapes <- list(c(30, 5), c(200, 6), c(30, 10), c(500, 10), c(40, 40), c(500, 40), c(30, 200))

# What people do to a table without adding information.
disguises <- list(
  "none" = identity,
  "a column of totals" = function(x) cbind(x, rowSums(x)),
  "a mean and a copied column" = function(x) cbind(x, rowMeans(x), 2.54 * x[, 1]),
  "every row twice" = function(x) rbind(x, x),
  "rows drawn with replacement" = function(x) x[sample(nrow(x), 2 * nrow(x), replace = TRUE), ]
)

# `strength` is the weakest singular value of the signal over the largest of the
# noise, and `decay` the strongest over the weakest.
designs <- expand.grid(
  shape = seq_along(shapes), rank = c(0, 1, 2, 3, 6, 10), strength = c(2, 4, 12), decay = c(1, 3),
  noise = c("equal", "unequal", "scaled", "smooth"), disguise = names(disguises),
  stringsAsFactors = FALSE
)
designs$n <- vapply(shapes, `[`, 0, 1L)[designs$shape]
designs$d <- vapply(shapes, `[`, 0, 2L)[designs$shape]
designs <- subset(designs, rank <= 0.6 * pmin(n, d) & (disguise == "none" | noise == "equal"))
# Smooth noise is that of spectra. Without a signal, its own leading components are the structure.
designs <- subset(designs, noise != "smooth" | (d >= 40 & rank > 0))

random_axes <- function(size, rank) {
  qr.Q(qr(scale(matrix(rnorm(size * rank), size))))
}

all_choices <- function(fit) {
  vapply(rules, function(rule) choose_k(fit, rule, replicates = 20L), 0L)
}

choices <- function(n, d, rank, strength, decay, noise, disguise, ...) {
  sdev <- if (noise == "unequal") 2^seq(-0.5, 0.5, length.out = d) else rep(1, d)
  x <- matrix(rnorm(n * d), n) * rep(sdev / sqrt(mean(sdev^2)), each = n)
  if (noise == "smooth") {
    kernel <- exp(-outer(seq_len(d), seq_len(d), "-")^2 / (d / 30)^2)
    x <- x %*% (kernel / norm(kernel, "2")) + rnorm(n * d, sd = 1e-3)
  }
  if (rank > 0) {
    singular <- (sqrt(n) + sqrt(d)) * strength * decay^seq(0, 1, length.out = rank)
    x <- x + random_axes(n, rank) %*% (singular * t(random_axes(d, rank)))
  }
  all_choices(pca(disguises[[disguise]](x), scale = noise == "scaled"))
}

set.seed(1)
chosen <- t(vapply(
  seq_len(nrow(designs)), function(i) do.call(choices, designs[i, ]), integer(length(rules))
))
right <- 100 * (chosen == designs$rank)
plain <- designs$disguise == "none" & designs$noise != "smooth"
by_group <- function(group, rows = plain) {
  round(rowsum(right[rows, ], group[rows]) / as.vector(table(group[rows])))
}
share <- designs$rank / pmin(designs$n, designs$d)
signal <- ifelse(share == 0, "no signal", ifelse(share < 0.5, "rank under half", "rank from half"))

cat(nrow(designs), "data sets\n")
options(width = 120L)
print(rbind(
  by_group(paste(designs$noise, "noise"), designs$disguise == "none"),
  by_group(signal),
  by_group(designs$disguise, designs$disguise != "none"),
  all = round(colMeans(right))
))
print(rbind("mean error in k" = round(colMeans(abs(chosen - designs$rank)), 2L)))

print(t(vapply(real_tables, function(table) {
  fit_to <- function(disguise) pca(unname(disguise(table$x)), scale = table$scale)
  disguised <- vapply(disguises[c(2, 4)], function(disguise) choose_k(fit_to(disguise)), 0L)
  c(dim(table$x), all_choices(fit_to(identity)), disguised)
}, integer(length(rules) + 4L))))
