mixed_fit <- function(x, ...) pca(x, ..., scale = TRUE, factors = "include")

wine_data <- function() {
  skip_if_not_installed("FactoMineR")
  get(utils::data("wine", package = "FactoMineR", envir = environment()))
}

test_that("variances, scores and levels are those of FAMD()", {
  wine <- wine_data()
  fit <- expect_silent(mixed_fit(wine))
  expect_equal(fit$sdev[1:2]^2, c(15.4667169, 6.4880230), tolerance = 1e-8)
  expect_equal(explained_variance(fit)$ratio[1L], 0.45490, tolerance = 1e-4)
  for (weights in list(NULL, rep(1:3, 7L))) {
    theirs <- FactoMineR::FAMD(wine, graph = FALSE, row.w = weights)
    fit <- mixed_fit(wine, k = 5, weights = weights)
    shrink <- sqrt(1 - 1 / effective_rows(fit))
    expect_equal(fit$sdev^2, unname(theirs$eig[, 1L]))
    expect_equal(abs(fit$x), abs(theirs$ind$coord) * shrink, ignore_attr = TRUE)
    positions <- abs(level_positions(fit)$x)
    expect_equal(positions, abs(theirs$quali.var$coord) * shrink, ignore_attr = TRUE)
  }
})

test_that("a whole fit has one component fewer for each factor, and rebuilds the levels", {
  fit <- mixed_fit(iris)
  expect_length(fit$sdev, 6L)
  expect_equal(sum(fit$sdev^2), 6)
  expect_equal(unname(fitted(fit)[, "Species=setosa"]), as.double(iris$Species == "setosa"))
  expect_false(any(grepl("Set aside", capture.output(fit))))
  only_factors <- mixed_fit(as.data.frame(Titanic)[rep(1:32, Titanic), 1:4])
  expect_equal(sum(only_factors$sdev^2), 6)
  rotated <- rotate_axes(fit, 3, "promax")
  means <- associations(rotated, levels = TRUE)
  expect_equal(unname(level_positions(rotated)$x), spread_out(means, "mean"))
})

test_that("new rows match by level, and an unseen one is refused", {
  fit <- mixed_fit(iris, k = 3)
  rows <- iris[c(150L, 51L), 5:1]
  reversed <- factor(rows$Species, rev(levels(iris$Species)))
  for (species in list(as.character(rows$Species), reversed)) {
    rows$Species <- species
    expect_equal(predict(fit, rows), fit$x[c(150L, 51L), ], ignore_attr = TRUE)
  }
  unknown <- predict(fit, transform(iris[1L, ], Species = NA))
  expect_equal(unname(unknown[, 1L]), fit$x[1L, 1L], tolerance = 0.1, ignore_attr = TRUE)
  expect_refusal(predict(fit, transform(rows, Species = "rose")), "`Species` has the level `rose`")
  expect_refusal(predict(fit, iris[1:4]), "lacks the factor `Species`")
})

test_that("formulas, omitted rows and the analyses work on a mixed fit", {
  fit <- mixed_fit(iris[-3L, c(1:2, 5L)])
  gappy <- transform(iris, Species = replace(Species, 3L, NA), other = rep(c("a", "b"), 75L))
  formula <- ~ Sepal.Length + Sepal.Width + Species
  omitting <- suppressMessages(mixed_fit(formula, data = gappy, missing = "omit"))
  expect_equal(omitting$x, fit$x)
  expect_equal(predict(omitting, iris[-3L, ]), fit$x)
  by_cylinders <- mixed_fit(~ mpg + factor(cyl), data = mtcars)
  expect_equal(predict(by_cylinders, mtcars[1:2, ]), by_cylinders$x[1:2, ])

  expect_equal(refit(fit, fitted_table(fit, NULL))$sdev, fit$sdev)
  intervals <- withr::with_seed(1, confint(omitting, "variance", k = 1, data = gappy))
  expect_lt(intervals$upper - intervals$lower, 0.5)
  expect_equal(outliers(fit, iris[-3L, ], k = 2)$q, outliers(fit, k = 2)$q)
})

test_that("identifiers and options without a meaning are refused", {
  expect_refusal(mixed_fit(cbind(mtcars, car = rownames(mtcars))), "`car` has 32 levels in 32 rows")
  expect_refusal(mixed_fit(data.frame(a = factor(rep(1:2001, 3L)))), "over 2,000 levels")
  expect_refusal(pca(iris, factors = "include"), "scale = TRUE")
  expect_refusal(mixed_fit(iris, missing = "impute"), "addNA")
  expect_refusal(pca(iris, factors = "dummy"), "`factors`")
})
