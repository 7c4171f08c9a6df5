test_that("loadings, variances and scores are psych's", {
  skip_if_not_installed("psych")
  for (data in list(mtcars, USArrests, attitude, swiss, state.x77)) {
    for (k in 2:3) {
      theirs <- psych::principal(data, k)
      expected <- unname(unclass(theirs$loadings))
      rotated <- rotate_axes(pca(data, scale = TRUE), k)
      loadings <- unname(rotated$rotation %*% diag(rotated$sdev))
      expect_equal(loadings * signs_towards(loadings, expected), expected)
      scores <- unname(predict(rotated, data, whiten = TRUE))
      expect_equal(scores * signs_towards(scores, theirs$scores), unname(theirs$scores))
    }
  }
})

test_that("scores, variances, predict() and reconstruct() agree", {
  x <- factor_data(rank = 3L)
  for (scale in c(FALSE, TRUE)) {
    fit <- pca(x, k = 3, scale = scale)
    rotated <- rotate_axes(fit)
    expect_equal(unname(cov(rotated$x)), diag(rotated$sdev^2))
    expect_equal(sum(explained_variance(rotated)$ratio), sum(explained_variance(fit)$ratio))
    expect_equal(predict(rotated, x), rotated$x)
    expect_equal(predict(rotated, x, k = 2), rotated$x[, 1:2])
    expect_equal(reconstruct(rotated), fitted(fit))
    expect_equal(reconstruct(rotated, predict(rotated, whiten = TRUE), whiten = TRUE), fitted(fit))
    expect_equal(residuals(rotated, x), residuals(fit, x))
    expect_equal(outliers(rotated, x), outliers(fit, x))
    expect_equal(rotate_axes(rotated), rotated)
    expect_equal(rotate_axes(pca(x, scale = scale), 3)[c("x", "sdev")], rotated[c("x", "sdev")])
    expect_true(all(apply(rotated$rotation, 2L, function(v) v[which.max(abs(v))] > 0)))
    expect_false(is.unsorted(-rotated$sdev))
  }
})

test_that("two equal blocks are told apart, where stats::varimax() stalls", {
  shared <- hadamard[, 2L]
  blocks <- shared + 2 * hadamard[, rep(3:4, each = 3L)] + hadamard[, 5:10] / 2
  loadings <- rotate_axes(pca(blocks, scale = TRUE), 2)$rotation
  expect_gt(min(apply(abs(loadings), 1L, max) / apply(abs(loadings), 1L, min)), 9)
})

test_that("a rotated fit says so and is no prcomp", {
  expect_message(rotated <- rotate_axes(pca(factor_data())), "2 components")
  expect_output(print(rotated), "varimax")
  expect_false(inherits(rotate_axes(pca(case_c), 3), "prcomp"))
  expect_equal(unname(rotate_axes(pca(case_c), 1)$x), unname(pca(case_c, k = 1)$x))
})

test_that("rotate_axes() refuses bad input", {
  expect_refusal(rotate_axes(case_c), "`fit`")
  expect_refusal(rotate_axes(pca(case_c), 4), "`k`")
  expect_refusal(rotate_axes(pca(case_g(c(2, 1, 0))), 3), "PC3")
})

bfi_items <- function() {
  skip_if_not_installed("psych")
  na.omit(psych::bfi[1:25])
}

test_that("oblique patterns, correlations, variances and scores are psych's", {
  skip_if_not_installed("GPArotation")
  for (case in list(list(bfi_items(), 5L), list(mtcars, 3L), list(attitude, 2L))) {
    data <- case[[1L]]
    for (method in c("promax", "oblimin")) {
      theirs <- suppressMessages(psych::principal(data, case[[2L]], rotate = method))
      expected <- unname(unclass(theirs$loadings))
      ours <- rotate_axes(pca(data, scale = TRUE), case[[2L]], method)
      signs <- sign(colSums(loadings(ours) * expected))
      expect_equal(unname(loadings(ours) %*% diag(signs)), expected)
      expect_equal(unname(ours$phi * tcrossprod(signs)), unname(theirs$Phi))
      expect_equal(ours$sdev^2, unname(theirs$Vaccounted["SS loadings", ]))
      scores <- predict(ours, data, whiten = TRUE)
      expect_equal(unname(scores %*% diag(signs)), unname(theirs$scores))
    }
  }
})

test_that("bfi gives the published loadings", {
  skip_if_not_installed("GPArotation")
  fit <- pca(bfi_items(), scale = TRUE)
  expect_equal(max(loadings(rotate_axes(fit, 5))["N1", ]), 0.806, tolerance = 1e-3)
  expect_output(print(rotate_axes(fit, 5)), "N1 +0.806 ")
  oblique <- rotate_axes(fit, 5, "oblimin")
  expect_equal(max(loadings(oblique)["N1", ]), 0.832, tolerance = 1e-3)
  expect_equal(max(abs(oblique$phi[upper.tri(oblique$phi)])), 0.219, tolerance = 3e-3)
  published <- pca(pca_moments(covariance = cor(bfi_items()), n = nobs(fit)))
  expect_equal(loadings(rotate_axes(published, 5, "oblimin")), loadings(oblique))
})

test_that("an oblique fit describes the same subspace, and its own correlated scores", {
  x <- factor_data(rank = 3L)
  for (unit in c(1, 1e-200)) {
    fit <- pca(x * unit, k = 3)
    oblique <- rotate_axes(fit, method = "promax")
    scores <- oblique$x / unit
    expect_equal(cor(scores), oblique$phi)
    expect_equal(unname(apply(scores, 2L, sd)), oblique$sdev / unit)
    expect_equal(predict(oblique, x * unit) / unit, scores)
    expect_equal(fitted(oblique) / unit, fitted(fit) / unit)
    expect_equal(outliers(oblique)$t2, outliers(fit)$t2)
    expect_equal(sum(explained_variance(oblique)$ratio), sum(explained_variance(fit)$ratio))
    columns <- variables(oblique)
    expect_equal(spread_out(columns, "correlation"), unname(cor(x, scores)))
    expect_equal(colSums(spread_out(columns, "contribution")), rep(100, 3))
    expect_equal(variables(oblique, x * unit, k = 2)[1:5], variables(oblique, k = 2)[1:5])
    expect_equal(rotate_axes(oblique)$rotation, rotate_axes(fit)$rotation)
  }
})

test_that("every method tells equal blocks apart, and passes over a constant column", {
  skip_if_not_installed("GPArotation")
  blocks <- hadamard[, 2L] + 2 * hadamard[, rep(3:4, each = 3L)] + hadamard[, 5:10] / 2
  for (method in c("promax", "oblimin")) {
    pattern <- abs(loadings(rotate_axes(pca(cbind(blocks, 7)), 2, method)))
    expect_lt(max(apply(pattern[1:6, ], 1L, min)), 0.01)
    expect_equal(unname(pattern[7L, ]), c(0, 0))
  }
  expect_refusal(rotate_axes(pca(blocks), 2, "quartimax"), "`method`")
})

test_that("a rotated fit prints a table for a paper, and its summary the eigenvalues", {
  rotated <- rotate_axes(pca(pca_moments(covariance = Harman23.cor)), 2, "promax")
  expect_snapshot(rotated)
  expect_snapshot(summary(rotated))
  expect_equal(summary(rotated)$eigenvalues, eigen(Harman23.cor$cov)$values)
  expect_output(print(rotated, cutoff = 0, digits = 2), "height +0.91 +0.0[0-9] +0.88 0.12")
  expect_refusal(capture.output(print(rotated, cutoff = 2)), "`cutoff`")
  wide <- rotate_axes(pca(factor_data(30L, 300L), 2))
  expect_lte(length(capture.output(wide)), 110)
})

test_that("oblimin reaches its minimum on unscaled and on wide data", {
  skip_if_not_installed("GPArotation")
  criterion <- function(pattern) sum(rowSums(pattern^2)^2) - sum(pattern^4)
  withr::local_seed(1)
  wide <- matrix(rnorm(40 * 3), 40) %*% matrix(rnorm(3 * 2000), 3) + rnorm(40 * 2000)
  for (x in list(USArrests, mtcars, state.x77, wide)) {
    rotated <- rotate_axes(pca(x, k = 3), method = "oblimin")
    # No small oblique turn does better.
    root <- chol(rotated$phi)
    nearby <- replicate(50, {
      turn <- root + rnorm(9, sd = 1e-4)
      turn <- sweep(turn, 2, sqrt(colSums(turn^2)), "/")
      criterion(rotated$loadings %*% t(root) %*% t(solve(turn)))
    })
    expect_lt(criterion(rotated$loadings), min(nearby))
  }
})

test_that("oblimin of many components is GPArotation's", {
  skip_if_not_installed("GPArotation")
  withr::local_seed(1)
  x <- matrix(rnorm(300 * 16), 300)[, rep(1:16, length.out = 120)] + rnorm(300 * 120)
  fit <- pca(x, k = 16, scale = TRUE)
  ours <- rotate_axes(fit, method = "oblimin")
  theirs <- GPArotation::oblimin(fit$rotation %*% diag(fit$sdev))$loadings
  expect_equal(sort(abs(ours$loadings)), sort(abs(theirs)), tolerance = 1e-4)
})
