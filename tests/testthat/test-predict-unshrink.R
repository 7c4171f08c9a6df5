# Balding and Nichols' model: four populations whose allele frequencies differ by this Fst.
population_genotypes <- function(n, d, fst) {
  ancestral <- runif(d, 0.1, 0.9)
  shape <- (1 - fst) / fst
  frequencies <- replicate(4L, rbeta(d, shape * ancestral, shape * (1 - ancestral)))
  draw <- function() matrix(rbinom(n * d, 2L, t(frequencies)[rep_len(1:4, n), ]), n)
  list(fitted = draw(), new = draw(), population = rep_len(1:4, n))
}

# The slope of the new rows' population means on those of the fitted rows.
relative_position <- function(fit, people, ...) {
  fitted <- rowsum(predict(fit, k = 3), people$population)
  sum(rowsum(predict(fit, people$new, k = 3, ...), people$population) * fitted) / sum(fitted^2)
}

test_that("new samples land where the fitted samples of their population lie", {
  withr::local_seed(1)
  for (case in list(c(200, 5000, 0.02), c(40, 5000, 0.03), c(200, 2500, 0.015))) {
    people <- population_genotypes(case[1L], case[2L], case[3L])
    for (k in list(3, 10, NULL)) {
      fit <- pca(people$fitted, k, scale = if (is.null(k)) FALSE else "binomial")
      expect_lt(relative_position(fit, people), 0.75)
      expect_equal(relative_position(fit, people, unshrink = TRUE), 1, tolerance = 0.1)
    }
    rotated <- rotate_axes(fit, 3)
    expect_equal(relative_position(rotated, people, unshrink = TRUE), 1, tolerance = 0.1)
  }
})

test_that("components inside correlated noise get the spread of the fitted ones", {
  withr::local_seed(1)
  draw <- function() t(apply(matrix(rnorm(2e5), 100L), 1L, stats::filter, 0.8, "recursive"))
  fit <- pca(draw())
  spread <- apply(predict(fit, draw(), whiten = TRUE, unshrink = TRUE), 2L, sd)
  expect_equal(mean(spread), 1, tolerance = 0.1)
})

test_that("tall data are left nearly as they are, and fitted rows are refused", {
  x <- factor_data(2000L)
  fit <- pca(cbind(x, x[, 1L]))
  expect_equal(predict(fit, cbind(x, x[, 1L]), unshrink = TRUE), fit$x, tolerance = 0.01)
  expect_refusal(predict(fit, unshrink = TRUE), "new rows")
  expect_refusal(predict(fit, x, unshrink = "yes"), "`unshrink`")
})
