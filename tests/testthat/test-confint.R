seeded_confint <- function(...) {
  set.seed(1)
  confint(..., replicates = 40L)
}

test_that("a replicate is the fit of rows drawn with replacement", {
  x <- factor_data()
  for (scale in c(FALSE, TRUE)) {
    for (weights in list(NULL, rep(1:3, 20L))) {
      draw <- resampler(pca(x, scale = scale, weights = weights), x, environment(), 2L)
      set.seed(1)
      drawn <- draw()
      set.seed(1)
      rows <- sample.int(60L, replace = TRUE)
      moments <- cov.wt(x[rows, ], c(weights, rep(1, 60L))[rows], cor = TRUE)
      expect_equal(drawn$sdev[1:2]^2, eigen(if (scale) moments$cor else moments$cov)$values[1:2])
    }
  }
})

test_that("intervals have the width of normal theory on many rows", {
  set.seed(1)
  intervals <- confint(pca(matrix(rnorm(6000), ncol = 3) %*% diag(c(4, 2, 1))), k = 1)
  half <- (intervals$upper - intervals$lower) / 2
  expected <- qnorm(0.975) / sqrt(2000) * c(16 * sqrt(2), 4 * 2 / (16 - 4), 4 * 1 / (16 - 1))
  expect_lt(max(abs(half[-2L] / expected - 1)), 0.15)
})

test_that("intervals cover the truth about as often as they say", {
  set.seed(1)
  axes <- qr.Q(qr(matrix(rnorm(16), 4)))
  covered <- replicate(60L, {
    fit <- pca(matrix(rnorm(240), 60) %*% (c(5, 2.5, 1, 1) * t(axes)))
    truth <- c(25, 6.25, axes[, 1:2] * signs_towards(axes[, 1:2], fit$rotation[, 1:2]))
    intervals <- confint(fit, level = 0.8, k = 2, replicates = 30L)
    intervals$lower <= truth & truth <= intervals$upper
  })
  expect_lt(abs(mean(covered[1:2, ]) - 0.8), 0.1)
  expect_lt(abs(mean(covered[-(1:2), ]) - 0.8), 0.1)
})

test_that("flips of sign and swaps of order do not widen the intervals", {
  # The sign rule flips PC2 of two like columns in about half of the resamples.
  intervals <- seeded_confint(pca(case_g(c(8, 1)) %*% cbind(1, c(1, -1))), "loading")
  expect_lt(max(intervals$upper - intervals$lower), 0.15)
  # Columns with no row in common stay uncorrelated, and their order is a toss-up.
  apart <- cbind(rep(c(1.02, 0), 30L), rep(c(0, 1), 30L))
  intervals <- seeded_confint(pca(apart, center = FALSE), "loading")
  expect_lt(max(intervals$upper - intervals$lower), 1e-8)
  expect_identical(match_components(rbind(c(0.7, 0.6, 0.1), c(0.8, 0.1, 0.5))), c(2L, 1L))
})

test_that("the result follows set.seed() and is the same from the data", {
  x <- factor_data(400L, 7L, rank = 1L) %*% diag(c(1, 1, 1, 1, 1, 1, 4))
  intervals <- seeded_confint(pca(x), k = 2)
  expect_named(intervals, c("parameter", "component", "variable", "estimate", "lower", "upper"))
  expect_identical(seeded_confint(pca(x), k = 2), intervals)
  expect_false(identical(confint(pca(x), k = 2, replicates = 40L), intervals))
  expect_equal(seeded_confint(pca(x, k = 2, scores = FALSE), data = x), intervals)
  expect_true(all(intervals$lower < intervals$estimate & intervals$estimate < intervals$upper))
  wide <- factor_data(20L, 50L, rank = 1L)
  expect_equal(seeded_confint(pca(wide), k = 2), seeded_confint(pca(wide, k = 2), data = wide))
  expect_identical(seeded_confint(pca(wide), "variance")$component, 1:10)
})

test_that("a rotated fit gets intervals for its rotated loadings", {
  rotated <- rotate_axes(pca(mtcars, scale = TRUE), 2)
  intervals <- seeded_confint(rotated, "loading", data = mtcars)
  expect_equal(intervals$estimate, as.vector(loadings(rotated)))
  expect_lt(median((intervals$upper - intervals$lower) / rotated$sdev[intervals$component]), 0.3)
  # The margins are on the same scale as the estimates.
  x <- factor_data(200L)
  plain <- seeded_confint(rotate_axes(pca(x), 2), "loading", data = x)
  larger <- seeded_confint(rotate_axes(pca(50 * x), 2), "loading", data = 50 * x)
  expect_false(anyNA(plain$lower))
  expect_equal(larger[c("lower", "upper")], 50 * plain[c("lower", "upper")])
})

test_that("correlated components get intervals too", {
  skip_if_not_installed("GPArotation")
  set.seed(1)
  x <- (matrix(rnorm(600), 300) + rnorm(300))[, rep(1:2, each = 4L)] + rnorm(2400, sd = 0.7)
  oblique <- rotate_axes(pca(x, scale = TRUE), 2, "oblimin")
  intervals <- confint(oblique, "loading", replicates = 10L, data = x)
  expect_equal(intervals$estimate, as.vector(loadings(oblique)))
  expect_lt(max(intervals$upper - intervals$lower), 0.3)
})

test_that("components inside the noise get no interval, and those above it do", {
  given <- function(fit, ...) !is.na(confint(fit, "variance", replicates = 20L, ...)$lower)
  found <- sapply(1:10, function(seed) {
    wide <- factor_data(30L, 100L, rank = 1L, seed = seed)
    x <- matrix(rnorm(2000), 100) %*% diag(sqrt(c(16, 5, rep(1, 18))))
    c(
      given(pca(x), k = 4), given(pca(x, k = 3), data = x), given(pca(wide), k = 3),
      given(rotate_axes(pca(x), 3), data = x)[3L]
    )
  })
  is_signal <- c(1:4 <= 2, 1:3 <= 2, 1:3 <= 1, FALSE)
  expect_gt(mean(found[is_signal, ]), 0.95)
  expect_lt(mean(found[!is_signal, ]), 0.05)
})

test_that("two equal components get intervals only once they are rotated", {
  set.seed(1)
  x <- hadamard[, rep(2:3, each = 4L)] + rnorm(512, sd = 0.2)
  intervals <- seeded_confint(pca(x), k = 2)
  expect_true(all(is.na(intervals[c("lower", "upper")])))
  expect_false(anyNA(intervals$estimate))
  expect_false(anyNA(seeded_confint(rotate_axes(pca(x), 2), data = x)[c("lower", "upper")]))
})

test_that("the interval of a principal axis stays within -1 and 1", {
  intervals <- seeded_confint(pca(cbind(1:40, sin(1:40))), "loading")
  expect_identical(max(intervals$upper), 1)
})

test_that("confint() refuses bad input", {
  x <- factor_data()
  expect_refusal(confint(pca(x, k = 2)), "`data`")
  expect_refusal(confint(pca(x, k = 2), data = 2 * x), "differs")
  expect_refusal(confint(rotate_axes(pca(x), 2)), "^The bootstrap needs the cells")
  expect_refusal(confint(pca(x), "scores"), "`parm`")
  expect_refusal(confint(pca(x), level = 95), "`level`")
  expect_refusal(confint(pca(x), replicates = 1), "`replicates`")
  expect_refusal(confint(pca(x), R = 100), "Unknown argument")
  expect_refusal(confint(pca(x[1:3, ])), "4 rows")
})

test_that("a table that was entered four times is no more certain", {
  x <- factor_data(100L, rank = 1L)
  width <- function(x) with(seeded_confint(pca(x), k = 1), upper - lower)
  expect_equal(width(x[rep(1:100, 4L), ]), width(x), tolerance = 0.03)
})

test_that("a resample may lack a rare level", {
  frame <- data.frame(factor_data(rank = 1L), kind = factor(rep(1:3, c(1L, 29L, 30L))))
  fit <- pca(frame, scale = TRUE, factors = "include")
  expect_equal(expect_silent(seeded_confint(fit, k = 1)), seeded_confint(fit, k = 1, data = frame))
})
