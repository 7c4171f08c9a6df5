# How often each rule of choose_k() finds the true rank, in percent.
#   Rscript bench/choose-k.R
library(princax)

rules <- c("auto", "gavish_donoho", "minka", "parallel", "kaiser", "broken_stick", "variance")
shapes <- list(c(30, 5), c(200, 6), c(30, 10), c(500, 10), c(40, 40), c(500, 40), c(30, 200))

# `strength` is the weakest singular value of the signal over the largest of the
# noise, and `decay` the strongest over the weakest.
designs <- expand.grid(
  shape = seq_along(shapes), rank = c(0, 1, 2, 3, 6, 10), strength = c(2, 4, 12), decay = c(1, 3),
  noise = c("equal", "unequal", "scaled"), repeats = 1:3, stringsAsFactors = FALSE
)
designs$n <- vapply(shapes, `[`, 0, 1L)[designs$shape]
designs$d <- vapply(shapes, `[`, 0, 2L)[designs$shape]
designs <- designs[designs$rank <= 0.6 * pmin(designs$n, designs$d), ]

random_axes <- function(size, rank) {
  qr.Q(qr(scale(matrix(rnorm(size * rank), size))))
}

choices <- function(n, d, rank, strength, decay, noise, ...) {
  sdev <- if (noise == "unequal") 2^seq(-0.5, 0.5, length.out = d) else rep(1, d)
  x <- matrix(rnorm(n * d), n) * rep(sdev / sqrt(mean(sdev^2)), each = n)
  if (rank > 0) {
    singular <- (sqrt(n) + sqrt(d)) * strength * decay^seq(0, 1, length.out = rank)
    x <- x + random_axes(n, rank) %*% (singular * t(random_axes(d, rank)))
  }
  fit <- pca(x, scale = noise == "scaled")
  vapply(rules, function(rule) choose_k(fit, rule, replicates = 40L), 0L)
}

set.seed(1)
chosen <- t(vapply(
  seq_len(nrow(designs)), function(i) do.call(choices, designs[i, ]), integer(length(rules))
))
right <- 100 * (chosen == designs$rank)
by_group <- function(group) round(rowsum(right, group) / as.vector(table(group)))
share <- designs$rank / pmin(designs$n, designs$d)
signal <- ifelse(share == 0, "no signal", ifelse(share < 0.5, "rank under half", "rank from half"))

cat(nrow(designs), "data sets\n")
print(rbind(
  by_group(paste(designs$noise, "noise")),
  by_group(ifelse(designs$n > designs$d, "tall", "square or wide")),
  by_group(signal),
  all = round(colMeans(right))
))
print(rbind("mean error in k" = round(colMeans(abs(chosen - designs$rank)), 2L)))
