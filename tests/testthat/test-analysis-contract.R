# Fits that mean the same must give the same analysis. Results are divided by
# `unit`, the size of the data relative to the plain ones.
analyse <- function(fit, data, new_rows, rows = 1:60, unit = 1) {
  set.seed(1)
  rules <- c("auto", "kaiser", "broken_stick", "gavish_donoho", "minka")
  tests <- rbind(outliers(fit, k = 2)[rows, ], outliers(fit, new_rows, k = 2))
  rotated <- rotate_axes(fit, 2)
  columns <- variables(fit, k = 2)
  described <- observations(fit, k = 2)
  intervals <- confint(fit, "loading", k = 2, replicates = 10L, data = data)
  list(
    k = vapply(rules, function(rule) choose_k(fit, rule, data = data), 0L),
    t2 = tests[c("t2", "t2_limit", "outlier")],
    q = if (unit == 1) tests[c("q", "q_limit")],
    columns = columns[columns$variable != "constant", -1L],
    rows = described[described$row %in% described$row[rows], c("cos2", "contribution")],
    rotated = cbind(rotated$sdev, t(predict(rotated, new_rows))) / unit,
    intervals = intervals[intervals$variable != "constant", c("lower", "upper")]
  )
}

expect_same_analysis <- function(found, expected) {
  shared <- names(Filter(Negate(is.null), found))
  testthat::expect_equal(found[shared], expected[shared], tolerance = 1e-5, ignore_attr = TRUE)
}

for (scale in c(FALSE, TRUE)) {
  x <- factor_data()
  new_rows <- 1.5 * x[1:4, ]
  fit_to <- function(data, ...) {
    suppressWarnings(suppressMessages(pca(data, scale = scale, ...)), classes = "princax_warning")
  }
  plain <- analyse(fit_to(x), NULL, new_rows)
  label <- function(kind) paste(kind, if (scale) "with scaling" else "without scaling")

  test_that(label("truncated, formula and equally weighted fits agree"), {
    expect_same_analysis(analyse(fit_to(x, k = 3), x, new_rows), plain)
    expect_same_analysis(analyse(fit_to(x, weights = rep(1e300, 60L)), x, new_rows), plain)
    frame <- data.frame(x, label = "a")
    expect_same_analysis(analyse(pca(~., data = frame[1:7], scale = scale), frame, new_rows), plain)
  })

  test_that(label("omitted rows and rows of weight zero take no part"), {
    gappy <- rbind(NA, x)
    expect_same_analysis(analyse(fit_to(gappy, missing = "omit"), gappy, new_rows), plain)
    padded <- rbind(x, 1000)
    fit <- fit_to(padded, weights = c(rep(1, 60L), 0))
    expect_same_analysis(analyse(fit, padded, new_rows), plain)
  })

  test_that(label("a constant column takes no part"), {
    for (value in c(0, 7)) {
      fit <- fit_to(cbind(x, constant = value))
      expect_same_analysis(analyse(fit, NULL, cbind(new_rows, constant = value)), plain)
    }
  })

  test_that(label("units and offsets do not matter"), {
    for (unit in c(1e200, 1e-200)) {
      found <- analyse(fit_to(x * unit), NULL, new_rows * unit, unit = if (scale) 1 else unit)
      expect_same_analysis(found, plain)
    }
    expect_same_analysis(analyse(fit_to(x + 1e9), x + 1e9, new_rows + 1e9), plain)
  })

  test_that(label("sparse data agree"), {
    skip_if_not_installed("Matrix")
    sparse <- Matrix::Matrix(x, sparse = TRUE)
    expect_same_analysis(analyse(fit_to(sparse, k = 3), sparse, 1.5 * sparse[1:4, ]), plain)
  })
}

test_that("an imputed fit is analysed with the data that have the gaps", {
  x <- factor_data(100L, 12L)
  gappy <- replace(x, sample(length(x), 120L), NA)
  fit <- pca(gappy, k = 2, missing = "impute")
  expect_identical(choose_k(fit, data = gappy), 2L)
  expect_identical(choose_k(fit, "cv", data = gappy), 2L)
  tests <- outliers(fit, contributions = TRUE, data = gappy)
  expect_equal(rowSums(tests$q_contribution), tests$q)
  complete <- pca(x, k = 2)
  expect_equal(outliers(fit, x)$q_limit, outliers(complete, x)$q_limit, tolerance = 0.1)
  intervals <- confint(fit, "variance", replicates = 20L, data = gappy)
  expect_true(all(intervals$lower < complete$sdev^2 & complete$sdev^2 < intervals$upper))
})

test_that("new rows with gaps keep their meaning under rotation", {
  x <- factor_data()
  fit <- pca(x, k = 2)
  rotated <- rotate_axes(fit)
  rows <- replace(x[1:3, ], c(1L, 5L), NA)
  expect_equal(reconstruct(rotated, predict(rotated, rows)), reconstruct(fit, predict(fit, rows)))
  tests <- outliers(fit, rows, contributions = TRUE)
  expect_equal(rowSums(tests$q_contribution), tests$q)
  expect_equal(rowSums(tests$t2_contribution), tests$t2)
})

test_that("a fit from a summary is analysed like one without scores", {
  x <- factor_data()
  for (weights in list(NULL, rep(1:3, 20L))) {
    summarised <- pca(pca_moments(x, weights = weights))
    bare <- pca(x, weights = weights, scores = FALSE)
    expect_identical(choose_k(summarised), 2L)
    expect_equal(variables(summarised), variables(bare))
    expect_equal(observations(summarised, x), observations(bare, x))
    expect_equal(outliers(summarised, x, k = 2), outliers(bare, x, k = 2))
    expect_equal(predict(rotate_axes(summarised, 2), x), predict(rotate_axes(bare, 2), x))
  }
  expect_equal(outliers(pca(pca_moments(x), k = 2), data = x), outliers(pca(x, k = 2)))
  expect_refusal(confint(summarised, data = x), "weights")
})
