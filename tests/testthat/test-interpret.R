test_that("variables() and observations() agree with FactoMineR on the decathlon", {
  decathlon <- decathlon_data()[1:12]
  active <- decathlon[1:37, ]
  for (scale in c(TRUE, FALSE)) {
    for (weights in list(NULL, rep(1:3, length.out = 37L))) {
      theirs <- FactoMineR::PCA(
        decathlon, scale,
        ncp = 4, ind.sup = 38:41, quanti.sup = 11:12, row.w = weights, graph = FALSE
      )
      fit <- pca(active[1:10], k = 4, scale = scale, weights = weights)
      signs <- sign(colSums(fit$rotation * theirs$var$coord))
      agree <- function(long, column, expected, factors = rep(1, 4L)) {
        ours <- spread_out(long, column) %*% diag(factors)
        expect_equal(ours, unname(expected), tolerance = 1e-8, label = column)
      }
      shares <- if (is.null(weights)) rep(1 / 37, 37L) else weights / sum(weights)
      stretch <- if (scale) 1 / sqrt(1 - sum(shares^2)) else 1

      agree(variables(fit), "correlation", theirs$var$cor, signs)
      agree(variables(fit), "cos2", theirs$var$cos2)
      agree(variables(fit), "contribution", theirs$var$contrib)
      agree(variables(fit, active[11:12]), "correlation", theirs$quanti.sup$cor, signs)
      agree(variables(fit, active[11:12]), "cos2", theirs$quanti.sup$cos2)
      agree(observations(fit), "score", theirs$ind$coord, signs * stretch)
      agree(observations(fit), "cos2", theirs$ind$cos2)
      agree(observations(fit), "contribution", theirs$ind$contrib)
      agree(observations(fit, decathlon[38:41, ]), "score", theirs$ind.sup$coord, signs * stretch)
      agree(observations(fit, decathlon[38:41, ]), "cos2", theirs$ind.sup$cos2)
    }
  }
})

test_that("correlations are those of columns and scores, also after rotation", {
  x <- factor_data()
  for (fit in list(pca(x), pca(x, k = 3, scale = TRUE), rotate_axes(pca(x), 3))) {
    described <- variables(fit)
    expect_equal(spread_out(described, "correlation"), unname(cor(x, fit$x)))
    expect_equal(variables(fit, x)[1:5], described[1:5])
    expect_equal(observations(fit, x)[1:4], observations(fit)[1:4])
    sums <- colSums(spread_out(observations(fit), "contribution"))
    expect_equal(sums, rep(100, length(fit$sdev)))
  }
})

test_that("sparse supplementary columns stay sparse, and rows of weight zero do not count", {
  withr::local_seed(1)
  n <- 2e5
  weights <- stats::rpois(n, 2)
  fit <- pca(matrix(stats::rnorm(3 * n), n), k = 2, weights = weights)
  # Dense, this would take 320 GB.
  extra <- Matrix::sparseMatrix(c(1:n, 1:900), c(1:n, rep(1, 900)), x = stats::rexp(n + 900))
  extra[match(0, weights), 1] <- NA
  used <- weights > 0
  expected <- stats::cov.wt(cbind(extra[, 1], fit$x)[used, ], weights[used], cor = TRUE)$cor
  expect_equal(spread_out(variables(fit, extra), "correlation")[1, ], unname(expected[1, -1]))
})

test_that("rotation keeps how well rows and columns are represented", {
  fit <- pca(factor_data(), k = 3)
  for (describe in list(variables, observations)) {
    quality <- function(fit) rowSums(spread_out(describe(fit), "cos2"))
    expect_equal(quality(rotate_axes(fit)), quality(fit))
  }
})

test_that("constant columns, central rows and empty components give zeros", {
  fit <- pca(rbind(cbind(case_b, k = 7), c(0, 0, 7)))
  expect_equal(spread_out(variables(fit), "cos2")[3L, ], c(0, 0, 0))
  expect_equal(spread_out(observations(fit), "cos2")[5L, ], c(0, 0, 0))
  expect_equal(spread_out(observations(fit), "contribution")[, 3L], rep(0, 5L))
})

test_that("rows keep their names or their places in the data", {
  expect_identical(observations(pca(USArrests), k = 1)$row, rownames(USArrests))
  fit <- suppressMessages(pca(rbind(NA, case_c), missing = "omit"))
  expect_identical(observations(fit, k = 1)$row, 2:6)
  expect_equal(variables(fit, c(NA, 1:5)), variables(fit, 1:5))
})

test_that("variables() and observations() refuse bad input", {
  fit <- pca(case_c)
  expect_refusal(variables(case_c), "`fit`")
  expect_refusal(variables(fit, 1:4), "4 rows")
  expect_refusal(variables(fit, c(1:4, NA)), "missing")
  expect_refusal(variables(fit, c(1:4, Inf)), "infinite")
  expect_refusal(variables(fit, letters[1:5]), "no numeric column")
  expect_refusal(variables(pca(case_c, scores = FALSE), 1:5), "scores")
  expect_refusal(observations(pca(case_c, scores = FALSE)), "scores")
  expect_refusal(observations(fit, k = 4), "`k`")
})
