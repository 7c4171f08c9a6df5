spectrum_rules <- c(
  "auto", "variance", "kaiser", "broken_stick", "parallel", "gavish_donoho", "minka"
)

test_that("the simple rules follow their definitions", {
  # Shares 0.396, 0.275, 0.176, 0.099, 0.044, 0.011; the longest piece of the stick is 0.408.
  fit <- pca(case_a)
  expect_identical(choose_k(fit, "variance"), 5L)
  expect_identical(choose_k(fit, "variance", variance = 61 / 91), 2L)
  expect_identical(choose_k(fit, "variance", variance = 1), 6L)
  expect_identical(choose_k(fit, "kaiser"), 3L)
  expect_identical(choose_k(fit, "broken_stick"), 0L)
  # Shares 0.6, 0.3, 0.06, 0.04 against pieces 0.521, 0.271, 0.146, 0.063.
  expect_identical(choose_k(pca(case_g(sqrt(c(60, 30, 6, 4)))), "broken_stick"), 2L)
  expect_identical(choose_k(pca(case_g(rep(3, 5))), "kaiser"), 0L)
})

test_that("the threshold is that of Gavish and Donoho", {
  expect_equal(sqrt(noise_threshold(1)), 4 / sqrt(3))
  expect_equal(sqrt(noise_threshold(1) / marchenko_pastur(0.5, 1)), 2.858, tolerance = 2e-4)
  expect_identical(choose_k(pca(case_g(c(2.87, 2.85, rep(1, 61)))), "gavish_donoho"), 1L)
})

test_that("Minka's evidence is scikit-learn's", {
  # From sklearn.decomposition._pca._assess_dimension for 50 samples.
  expected <- c(-123.096472034, -111.461756628, -113.957160150, -116.046521762)
  expect_equal(minka_evidence(c(9, 4, 1.3, 1, 0.8), 50)[-1L], expected, tolerance = 1e-9)
})

test_that("the noise rules find a planted rank in tall and wide data", {
  for (shape in list(c(200L, 30L), c(40L, 150L))) {
    fit <- pca(factor_data(shape[1L], shape[2L], rank = 3L))
    for (rule in c("auto", "parallel", "gavish_donoho", "minka", "cv")) {
      expect_identical(choose_k(fit, rule), 3L, label = rule)
    }
  }
  expect_identical(choose_k(pca(factor_data(300L, 10L, rank = 6L))), 6L)
})

test_that("pure noise has no component", {
  set.seed(1)
  fits <- replicate(20L, pca(matrix(rnorm(1000), 100), scale = TRUE), simplify = FALSE)
  for (rule in c("auto", "parallel", "gavish_donoho", "minka")) {
    chosen <- vapply(fits, choose_k, 0L, method = rule, replicates = 20L)
    expect_gte(sum(chosen == 0L), 17L, label = rule)
  }
})

test_that("exactly low rank is found, however unequal the variances", {
  along_axes <- case_g(c(1000, 1, rep(0, 14)))
  for (x in list(along_axes, along_axes %*% hadamard[1:16, 1:16])) {
    for (rule in c("auto", "gavish_donoho", "minka")) {
      expect_identical(choose_k(pca(x), rule), 2L)
      expect_identical(choose_k(pca(x, k = 3), rule), 2L)
    }
  }
  expect_identical(choose_k(pca(cbind(case_b, c = case_b[, 1] + case_b[, 2]))), 2L)
  expect_identical(choose_k(pca(cbind(1:9))), 1L)
})

test_that("redundant and constant columns do not pass for the noise", {
  x <- unname(factor_data(200L, 20L, rank = 3L))
  for (rule in c("auto", "minka")) expect_identical(choose_k(pca(x - rowMeans(x)), rule), 3L)
  expect_identical(choose_k(pca(cbind(x, x[, 1:2] + rnorm(400, sd = 1e-4)))), 3L)
  expect_identical(choose_k(pca(cbind(x, matrix(7, 200, 30)))), 3L)
})

test_that("heavy rows do not pass for components", {
  for (shape in list(c(300L, 20L), c(60L, 300L))) {
    fit <- pca(factor_data(shape[1L], shape[2L], rank = 3L), weights = rexp(shape[1L]))
    for (rule in c("auto", "parallel", "gavish_donoho", "minka")) {
      expect_identical(choose_k(fit, rule), 3L, label = rule)
    }
  }
})

test_that("familiar data get familiar answers", {
  expect_identical(choose_k(pca(iris[1:4])), 2L)
  expect_identical(choose_k(pca(USArrests, scale = TRUE)), 2L)
  fit <- pca(read.csv(lesson_file("hidden_text.csv"), header = FALSE))
  expect_identical(choose_k(fit), 2L)
  expect_identical(choose_k(fit, "variance"), 1L)
})

test_that("a truncated fit gives the whole fit's answer or says what it needs", {
  x <- factor_data(100L, 12L, rank = 3L)
  choose <- function(fit, ...) {
    set.seed(1)
    choose_k(fit, ...)
  }
  for (rule in spectrum_rules) {
    whole <- choose(pca(x), rule)
    for (k in c(1L, 3L, 5L, 8L)) {
      answer <- tryCatch(choose(pca(x, k), rule), princax_error = conditionMessage)
      if (is.character(answer)) expect_match(answer, "truncated") else expect_equal(answer, whole)
    }
    expect_identical(choose(pca(x, 1), rule, data = x), whole)
  }
  expect_identical(choose_k(pca(x, 5)), 3L)
  expect_refusal(choose_k(pca(x, 2)), "truncated")
  expect_refusal(choose_k(pca(x, 11), "minka"), "truncated")
  expect_refusal(choose_k(pca(x, 5), "cv"), "`data`")
  expect_identical(choose_k(pca(x, 5), "cv", data = x), 3L)
})

test_that("only parallel analysis draws random numbers", {
  fit <- pca(factor_data())
  seed <- .Random.seed
  for (rule in setdiff(spectrum_rules, "parallel")) choose_k(fit, rule)
  expect_identical(.Random.seed, seed)
})

test_that("choose_k() refuses bad input", {
  fit <- pca(case_a)
  expect_refusal(choose_k(case_a), "`fit`")
  expect_refusal(choose_k(fit, "elbow"), "`method`")
  expect_refusal(choose_k(fit, "variance", variance = 95), "`variance`")
  expect_refusal(choose_k(fit, variance = 0.8), "method = \"variance\"")
  expect_refusal(choose_k(fit, "parallel", replicates = 3), "`replicates`")
})

test_that("a few correlated columns without a floor of noise are not called noise", {
  withr::local_seed(1)
  fit <- pca(quakes, scale = TRUE)
  expect_equal(choose_k(fit), choose_k(fit, "parallel"))
  expect_equal(choose_k(pca(matrix(rnorm(5000), 1000), scale = TRUE)), 0L)
})

test_that("totals, means and copies of columns leave the choice as it was", {
  flowers <- as.matrix(iris[1:4])
  expect_identical(choose_k(pca(cbind(flowers, total = rowSums(flowers)))), 2L)
  tables <- list(flowers, as.matrix(USArrests), factor_data(80L, 12L, 3L), matrix(rnorm(2000), 100))
  for (x in lapply(tables, unname)) {
    derived <- list(
      cbind(rowSums(x), x), cbind(x, rowMeans(x), 2.54 * x[, 1L]), cbind(x, x),
      cbind(x, rowSums(x[, 1:2]), rowSums(x[, 3:4]), rowSums(x))
    )
    for (scale in c(FALSE, TRUE)) {
      chosen <- vapply(derived, function(y) choose_k(pca(y, scale = scale)), 0L)
      expect_setequal(chosen, choose_k(pca(x, scale = scale)))
    }
  }
  expect_lte(choose_k(pca(cbind(flowers, rowSums(flowers) + rnorm(150, sd = 1e-3)))), 3L)
  # Relations with arbitrary coefficients are low rank, not bookkeeping.
  expect_identical(choose_k(pca(matrix(rnorm(400), 100) %*% matrix(rnorm(24), 4))), 4L)
})

test_that("copies of rows leave the choice as it was", {
  set.seed(1)
  for (shape in list(c(30L, 200L), c(40L, 30L))) {
    n <- shape[1L]
    noise <- matrix(rnorm(prod(shape)), n)
    signal <- factor_data(n, shape[2L], rank = 3L)
    for (rows in list(rep(1:n, 2L), rep(1:n, each = 5L), sample(n, 2L * n, replace = TRUE))) {
      for (rule in c("auto", "parallel", "gavish_donoho", "minka")) {
        expect_identical(choose_k(pca(noise[rows, ]), rule), 0L, label = rule)
        expect_identical(choose_k(pca(signal[rows, ]), rule), 3L, label = rule)
      }
    }
  }
})

test_that("rows of discrete data that are equal by chance all count", {
  symptoms <- 1 * (factor_data(1000L, 8L) > 3)
  expect_gt(sum(duplicated(symptoms)), 800L)
  expect_null(find_copies(pca(symptoms)))
  expect_null(find_copies(pca(rbind(factor_data(), matrix(0, 40L, 7L)))))
})

test_that("smooth noise does not pass for components", {
  set.seed(1)
  lag <- outer(1:200, 1:200, "-")
  for (smoother in list(chol(0.9^abs(lag)), exp(-(lag / 10)^2) / 4)) {
    noise <- matrix(rnorm(8000), 40) %*% smoother + rnorm(8000, sd = 1e-3)
    signal <- matrix(rnorm(120), 40) %*% factor_loadings(3L, 200L)
    expect_identical(choose_k(pca(signal + noise)), 3L)
  }
})

test_that("the curve of the scree plot is the bar of parallel analysis", {
  fit <- pca(factor_data(100L, 12L, rank = 3L), scale = TRUE)
  curve <- parallel_curve(fit)
  simulated <- replicate(200L, eigen(cor(matrix(rnorm(1200), 100)))$values / 12)
  expect_equal(as.vector(curve), apply(simulated, 1L, quantile, 0.95), tolerance = 0.03)
  expect_identical(attr(curve, "k"), 3L)
})

test_that("a factor's levels count as one column fewer", {
  fit <- pca(iris, scale = TRUE, factors = "include")
  expect_identical(choose_k(fit, "kaiser"), sum(fit$sdev > 1))
  # The variances are 3.87, 1.34, 0.59, 0.15, 0.03 and 0.02: the last wide gap follows the fourth.
  expect_identical(c(choose_k(fit, "parallel"), choose_k(fit)), c(2L, 4L))
})
