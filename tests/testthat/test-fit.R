test_that("a fit records its scaling, and does not guess it from the numbers", {
  sdev <- apply(USArrests, 2L, sd)
  interval <- function(scale) {
    withr::with_seed(1, confint(pca(USArrests, scale = scale), "variance", k = 1, replicates = 20L))
  }
  expect_equal(interval(pca(USArrests)$column_sdev), interval(sdev * (1 + 1e-15)))
  expect_gt(interval(sdev)$upper, interval(TRUE)$upper)
})

test_that("a fit taken apart and put together is the same fit", {
  gappy <- replace(iris, cbind(3L, 1L), NA)
  fit <- suppressMessages(pca(gappy, weights = 1:150, missing = "omit"))
  for (fit in list(fit, rotate_axes(fit, 2, "promax"), pca(pca_moments(case_c)))) {
    expect_identical(derive_fit(fit), fit)
  }
})

test_that("signs that the user flips in a fit are the signs of its predictions", {
  fit <- pca(USArrests)
  fit$rotation <- -fit$rotation
  expect_equal(predict(fit, USArrests), -fit$x)
})

test_that("weights named after the rows match by name", {
  weights <- setNames(as.double(1:50), rownames(USArrests))
  expected <- pca(USArrests, weights = unname(weights))
  for (x in list(USArrests, as.matrix(USArrests))) {
    expect_equal(pca(x, weights = rev(weights))[c("sdev", "x")], expected[c("sdev", "x")])
  }
  expect_equal(pca(~., data = USArrests, weights = rev(weights))$weights, expected$weights)
  expect_equal(pca(pca_moments(USArrests, weights = rev(weights)))$sdev, expected$sdev)
  expect_equal(pca(USArrests, weights = setNames(weights, state.region))$sdev, expected$sdev)
  expect_equal(pca(USArrests, weights = setNames(weights, state.abb))$sdev, expected$sdev)

  names(weights)[5L] <- "Californie"
  expect_refusal(pca(USArrests, weights = weights), "`California`")
  expect_refusal(pca(case_c, weights = setNames(1:5, 5:1)), "another order")
  expect_equal(pca(case_c, weights = setNames(1:5, 1:5)), pca(case_c, weights = 1:5))
  twice <- `rownames<-`(case_c, c("a", "a", "b", "c", "d"))
  expect_equal(pca(twice, weights = setNames(1:5, rownames(twice)))$weights, 1:5)
  expect_refusal(pca(twice, weights = setNames(1:5, rev(rownames(twice)))), "repeat")
})

test_that("a weighted fit is whole, and yet no prcomp", {
  weighted <- pca(USArrests, weights = 1:50)
  for (fit in list(weighted, pca(pca_moments(USArrests, weights = 1:50)))) {
    expect_false(inherits(fit, "prcomp"))
    expect_true(is_whole(fit))
  }
  expect_equal(fitted(weighted), as.matrix(USArrests))
  expect_s3_class(suppressMessages(pca(airquality, missing = "omit")), "prcomp")
})

test_that("a covariance or correlation matrix given as data gets a message", {
  tables <- list(cor(swiss), unname(cov(mtcars)), as.data.frame(cor(swiss)), round(cor(mtcars), 2))
  for (x in tables) {
    expect_message(pca(x), "pca_moments(covariance = ", fixed = TRUE, class = "princax_message")
  }
  for (x in list(as.matrix(eurodist), diag(3), as.matrix(mtcars[1:11, ]), hadamard)) {
    expect_silent(pca(x))
  }
  expect_refusal(pca(covmat = cor(swiss)), "pca_moments\\(covariance")
  published <- pca(pca_moments(covariance = cor(swiss), n = 47))
  expect_equal(explained_variance(published)$ratio[1L], 0.533, tolerance = 1e-3)
})

test_that("print() shows the largest loadings of each component", {
  for (data in list(decathlon_data()[1:10], factor_data(60L, 40L, 5L))) {
    fit <- pca(data, scale = TRUE)
    printed <- sub(" +-?[0-9]\\..*", "", capture.output(fit))
    largest <- apply(-abs(fit$rotation[, 1:5]), 2L, order)[1:2, ]
    expect_true(all(rownames(fit$rotation)[largest] %in% printed))
  }
})

test_that("repeated column names pass through the tables of a fit", {
  x <- `colnames<-`(case_c, c("a", "b", "a"))
  fit <- pca(x)
  expect_equal(variables(fit, k = 1)$variable, c("a", "b", "a"))
  expect_equal(fitted(fit), x)
  expect_output(print(rotate_axes(fit, 2)), "\na .*\na ")
  expect_refusal(pca(x, weights = "a"), "one numeric column")
})
