test_that("the statistics follow their definitions", {
  x <- factor_data()
  reference <- prcomp(x, scale. = TRUE)
  tests <- outliers(pca(x, k = 2, scale = TRUE))
  expect_named(tests, c("t2", "t2_limit", "q", "q_limit", "outlier"))
  expect_equal(tests$t2, mahalanobis(reference$x[, 1:2], c(0, 0), cov(reference$x[, 1:2])))
  expect_equal(tests$q, rowSums(reference$x[, -(1:2)]^2))
  again <- outliers(pca(x, k = 2, scale = TRUE), x)
  expect_equal(again[c("t2", "q")], tests[c("t2", "q")])
  expect_gt(again$q_limit[1L], tests$q_limit[1L])
})

test_that("T2 has a Beta limit for fitted rows and an F limit for new ones", {
  fit <- pca(case_c, k = 2)
  expect_equal(outliers(fit)$t2_limit, rep(3.040, 5), tolerance = 2e-4)
  expect_equal(outliers(fit, case_c[1, ])$t2_limit, 30.567, tolerance = 2e-5)
})

test_that("false alarms stay near alpha on small samples", {
  rates <- function(n, d, center = TRUE, scale = FALSE) {
    rowMeans(replicate(120L, {
      loadings <- factor_loadings(2L, d)
      fit <- pca(factor_rows(n, loadings), k = 2, center = center, scale = scale)
      rate <- function(tests) {
        c(mean(tests$t2 > tests$t2_limit), mean(tests$q > tests$q_limit), mean(tests$outlier))
      }
      c(rate(outliers(fit)), rate(outliers(fit, factor_rows(60L, loadings))))
    }))
  }
  set.seed(1)
  found <- c(rates(25L, 10L), rates(30L, 100L, scale = TRUE), rates(30L, 10L, center = FALSE))
  expect_lt(max(found), 0.05 * 1.5)
  expect_gt(min(found), 0.05 / 1.5)
})

test_that("a wild row does not hide a milder one, and the parts name the cause", {
  x <- factor_data(200L, 12L)
  x[5L, 3L] <- x[5L, 3L] + 30
  x[9L, 7L] <- x[9L, 7L] + 7
  tests <- outliers(pca(x, k = 2), contributions = TRUE, data = x)
  expect_true(all(tests$outlier[c(5L, 9L)]))
  expect_identical(max.col(tests$q_contribution[c(5L, 9L), ]), c(3L, 7L))
  expect_equal(rowSums(tests$q_contribution), tests$q)
  expect_equal(rowSums(tests$t2_contribution), tests$t2)
  expect_equal(outliers(pca(x), k = 2, contributions = TRUE), tests)
  expect_refusal(outliers(pca(x, k = 2), contributions = TRUE), "`data`")
})

test_that("a row that takes a component for itself leaves the limit for new rows alone", {
  x <- factor_data(30L, 12L)
  clean <- outliers(pca(x, k = 2), x, alpha = 0.01)$q_limit[1L]
  fit <- pca(replace(x, 1L, 1e4), k = 3)
  expect_true(outliers(fit)$outlier[1L])
  expect_lt(outliers(fit, x, alpha = 0.01)$q_limit[1L], 1.5 * clean)
})

test_that("rounding errors raise no alarm, and a real residual does", {
  set.seed(1)
  x <- matrix(rnorm(80), 40) %*% matrix(rnorm(12), 2)
  fit <- pca(x, k = 2)
  for (tests in list(outliers(fit), outliers(fit, 10 * x), outliers(pca(x[, 1:2]), k = 2))) {
    expect_false(any(tests$q > tests$q_limit))
    expect_identical(tests$outlier, tests$t2 > tests$t2_limit)
  }
  expect_true(outliers(fit, fit$center + c(1e-6, 0, 0, 0, 0, 0))$outlier)
})

test_that("a whole fit takes choose_k()'s k and says so", {
  x <- factor_data()
  expect_message(tests <- outliers(pca(x)), "2 components", class = "princax_message")
  expect_equal(tests, expect_silent(outliers(pca(x, k = 2))))
})

test_that("a row of weight zero is a new row", {
  x <- factor_data()
  tests <- outliers(pca(x, k = 2, weights = rep(0:1, c(5L, 55L))))
  expect_equal(tests[1:5, ], outliers(pca(x[-(1:5), ], k = 2), x[1:5, ]))
})

test_that("a fit without scores tests new rows, or asks for the data", {
  x <- factor_data(2000L)
  expected <- outliers(pca(x, k = 2), x[1:9, ])
  expect_equal(outliers(pca(x, scores = FALSE), x[1:9, ], k = 2), expected, tolerance = 0.03)
  bare <- pca(x, k = 2, scores = FALSE)
  expect_equal(outliers(bare, x[1:9, ], data = x), expected)
  expect_equal(outliers(bare, data = x), outliers(pca(x, k = 2)))
  expect_refusal(outliers(bare, x), "`data`")
  expect_refusal(outliers(bare), "no scores")
})

test_that("outliers() refuses bad input", {
  x <- factor_data()
  fit <- pca(x, k = 2)
  expect_refusal(outliers(x), "`fit`")
  expect_refusal(outliers(fit, alpha = 5), "`alpha`")
  expect_refusal(outliers(fit, k = 3), "`k`")
  expect_refusal(outliers(fit, x[, -1]), "v1")
  expect_refusal(outliers(fit, data = x[-1, ]), "59 rows")
  expect_refusal(outliers(fit, data = x + 1), "differs")
  expect_refusal(outliers(rotate_axes(fit), k = 1), "Rotated")
  expect_refusal(outliers(pca(x[1:4, ]), k = 3), "at least 5 rows")
  expect_refusal(outliers(pca(case_g(c(2, 1, 0, 0)), k = 3)), "PC3")
})

test_that("spectra that are left out in turn raise few alarms under the automatic k", {
  skip_if_not_installed("pls")
  spectra <- unclass(pls::gasoline$NIR)
  tests <- lapply(1:60, function(i) suppressMessages(outliers(pca(spectra[-i, ]), spectra[i, ])))
  expect_lte(max(vapply(tests, attr, 0L, "k")), 6L)
  expect_lte(mean(vapply(tests, `[[`, NA, "outlier")), 0.075)
})

test_that("the Q limit holds at alpha = 0.01 for weighted rows and skewed residuals", {
  set.seed(1)
  rates <- replicate(150L, {
    loadings <- factor_loadings(2L, 10L)
    rows <- function(n) factor_rows(n, loadings)
    weighted <- outliers(pca(rows(60L), k = 2, weights = rexp(60L)), alpha = 0.01)
    skewed <- outliers(pca(rows(30L), k = 1), rows(200L), alpha = 0.01)
    c(mean(weighted$q > weighted$q_limit), mean(skewed$q > skewed$q_limit))
  })
  expect_lt(max(rowMeans(rates)), 0.015)
  expect_gt(min(rowMeans(rates)), 0.004)
})

test_that("the Q limit allows for scales that were estimated from few rows", {
  set.seed(1)
  loadings <- factor_loadings(1L, 300L) / 4
  rates <- replicate(30L, {
    tests <- outliers(pca(factor_rows(20L, loadings), 1, scale = TRUE), factor_rows(100L, loadings))
    mean(tests$q > tests$q_limit)
  })
  expect_lt(mean(rates), 0.075)
})

test_that("rows with gaps raise as many alarms as complete ones", {
  set.seed(1)
  alarms <- function(...) {
    tests <- suppressMessages(outliers(...))
    colMeans(cbind(tests$t2 > tests$t2_limit, tests$q > tests$q_limit, tests$outlier))
  }
  rates <- replicate(6L, {
    loadings <- factor_loadings(2L, 8L)
    with_gaps <- function(n) replace(factor_rows(n, loadings), runif(8L * n) < 0.2, NA)
    new <- alarms(pca(factor_rows(500L, loadings), k = 2), with_gaps(500L))
    c(new, alarms(pca(with_gaps(400L), k = 2, missing = "impute")))
  })
  expect_lt(max(abs(log(rowMeans(rates) / 0.05))), log(1.3))
})

test_that("the Q limit allows for axes that fit only noise", {
  set.seed(1)
  rates <- replicate(60L, {
    loadings <- factor_loadings(1L, 40L)
    tests <- outliers(pca(factor_rows(100L, loadings), k = 8), factor_rows(50L, loadings))
    mean(tests$q > tests$q_limit)
  })
  expect_lt(abs(log(mean(rates) / 0.05)), log(1.5))
})
