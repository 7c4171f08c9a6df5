test_that("decathlon gives FactoMineR's values", {
  data <- decathlon_data()
  fit <- pca(data[1:10], scale = TRUE)
  first <- subset(associations(fit, data[11:13]), component == 1L)
  expect_identical(first$variable, c("Rank", "Points", "Competition"))
  expect_equal(first$r2[3L], 0.0511049, tolerance = 1e-6)
  expect_equal(abs(first$correlation[2L]), 0.9561543, tolerance = 1e-7)
  expect_equal(first$p_value[2L] / 2.099e-22, 1, tolerance = 1e-3)

  theirs <- FactoMineR::PCA(data[c(1:10, 13L)], quali.sup = 11L, graph = FALSE)$quali.sup
  ours <- associations(fit, data[11:13], levels = TRUE, k = 5)
  expect_named(ours, c("variable", "level", "component", "mean", "v_test"))
  expect_equal(abs(spread_out(ours, "v_test")), unname(abs(theirs$v.test)))
  expect_equal(abs(spread_out(ours, "mean")) * sqrt(41 / 40), unname(abs(theirs$coord)))
})

test_that("shares and tests are those of lm(), with gaps dropping out pair by pair", {
  x <- factor_data()
  others <- data.frame(
    dose = replace(x[, 1L] + rnorm(60L), 1:5, NA), day = as.Date("2020-01-01") + sample(60L),
    batch = replace(sample(letters[1:4], 60L, TRUE), 4:9, NA), sick = x[, 2L] > 0
  )
  for (weights in list(NULL, rep(0:2, 20L))) {
    fit <- rotate_axes(pca(x, 2, weights = weights), method = "promax")
    ours <- associations(fit, others)
    for (row in seq_len(nrow(ours))) {
      model <- lm(fit$x[, ours$component[row]] ~ others[[ours$variable[row]]], weights = weights)
      expect_equal(ours$r2[row], summary(model)$r.squared)
      if (is.null(weights)) expect_equal(ours$p_value[row], anova(model)[1L, "Pr(>F)"])
    }
  }
  expect_equal(associations(pca(x * 1e200), x[, 1:2] * 1e-200), associations(pca(x), x[, 1:2]))
})

test_that("set-aside columns are the default, and omitted rows pair up", {
  gappy <- replace(iris, cbind(c(3L, 77L), 1L), NA)
  fit <- suppressMessages(pca(gappy, missing = "omit"))
  expect_equal(associations(fit, gappy["Species"]), associations(fit))
  expect_equal(associations(fit, na.omit(gappy)["Species"]), associations(fit))
  means <- associations(fit, levels = TRUE, k = 1)
  expect_equal(means$mean, as.vector(tapply(fit$x[, 1L], fit$aside$Species, mean)))
  expect_identical(associations(fit, gappy$Species, k = 1)$variable, "gappy$Species")
})

test_that("what cannot be told is NA, and bad input is refused", {
  fit <- pca(cbind(case_c, d = case_c[, 1L]))
  others <- data.frame(id = letters[1:5], flat = 0.1, one = "a", empty = NA_real_, real = 5:1)
  result <- expect_silent(associations(fit, others))
  expect_identical(is.na(result$r2), result$variable != "real" | result$component == 4L)
  expect_identical(is.na(result$p_value), is.na(result$r2))
  expect_refusal(associations(fit), "no column")
  expect_refusal(associations(fit, 1:5, levels = TRUE), "no factor")
  expect_refusal(associations(fit, 1:4), "4 rows")
  expect_refusal(associations(fit, c(1:4, Inf)), "infinite")
  expect_refusal(associations(pca(USArrests), USArrests[50:1, ]), "another order")
  expect_refusal(associations(pca(case_c, scores = FALSE), 1:5), "scores")
})
