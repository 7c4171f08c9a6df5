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
