test_that("a formula's terms are its columns", {
  fit <- pca(~ mpg + log(hp) + wt:cyl, data = mtcars)
  by_hand <- with(mtcars, cbind(mpg, "log(hp)" = log(hp), "wt:cyl" = wt * cyl))
  expect_equal(fit$rotation, pca(by_hand)$rotation)
  expect_equal(predict(fit, mtcars[3:4, ]), fit$x[3:4, ])
  expect_equal(pca(~ . - mpg, mtcars)$x, pca(mtcars[-1])$x)
  expect_equal(pca(~., mtcars, k = 2)$x, pca(mtcars, 2)$x)
})

test_that("terms that depend on the data or the workspace predict as they were fitted", {
  power <- 2
  fit <- pca(~ scale(mpg) + poly(hp, 2) + I(wt^power), mtcars)
  power <- 3
  expect_equal(predict(fit, mtcars[1:3, ]), fit$x[1:3, ])
  hp <- 1:32
  expect_refusal(predict(fit, mtcars[c("mpg", "wt")]), "lacks the column `hp`")
})

test_that("a fit holds no environment and survives saving", {
  fit <- local({
    ballast <- numeric(1e6)
    pca(~ mpg + log(hp), mtcars)
  })
  bytes <- serialize(fit, NULL)
  expect_lt(length(bytes), 1e4)
  expect_identical(unserialize(bytes), fit)
})

test_that("formulas obey `missing` and never na.action", {
  withr::local_options(na.action = "na.omit")
  expect_refusal(pca(~ Ozone + Wind, airquality), "`Ozone`")
  expect_equal(suppressMessages(pca(~ Ozone + Wind, airquality, missing = "omit"))$n, 116)
})

test_that("labels are kept for plots, named or not", {
  expect_silent(fit <- pca(~ Sepal.Length + Petal.Width, iris))
  expect_equal(fit$aside, iris[5])
  expect_message(fit <- pca(~., iris), "`Species`")
  expect_equal(predict(fit, iris[1:4]), fit$x)
})

test_that("a bad formula is an error that says why", {
  expect_refusal(pca(mpg ~ hp, mtcars), "no response")
  expect_refusal(pca(~ mpg + absent, mtcars), "absent")
  expect_refusal(pca(~1, mtcars), "no variable")
  expect_refusal(pca(~ mpg + mean(hp), mtcars), "one value for each")
  expect_refusal(pca(~mpg, data = 1), "data frame")
})

test_that("summaries of a column keep the values of the fit", {
  formula <- ~ I((mpg - mean(mpg)) / stats::sd(mpg)) + I(2 * scale(hp)) + log(wt / max(wt)) +
    pmin(disp, quantile(disp, 0.6)) + I(poly(qsec, 2)[, 2]) + replace(drat, which(drat > 4), 4)
  fit <- pca(formula, mtcars)
  expect_equal(predict(fit, mtcars[18:21, ]), fit$x[18:21, ])
  expect_equal(pca(~ with(trees, Girth / max(Girth)))$sdev, sd(trees$Girth) / max(trees$Girth))
})

test_that("a dot takes any number of columns, and refuses a misspelt one to leave out", {
  wide <- as.data.frame(matrix(sin((1:9e4)^2), 3))
  fit <- pca(~ . - V2 - V9, wide)
  expect_equal(fit$rotation, pca(wide[-c(2, 9)])$rotation)
  expect_equal(predict(fit, wide), fit$x)
  expect_equal(rownames(pca(~ log(Height) + . - Height, trees)$rotation), c(
    "log(Height)", "Girth", "Volume"
  ))
  expect_refusal(pca(~ . - MPG, mtcars), "leaves out `MPG`")
  expect_refusal(pca(~ . - MPG + log(hp), mtcars), "leaves out `MPG`")
  expect_refusal(pca(~., stats::setNames(trees, c("a", "", "b"))), "a name for every column")
})

test_that("arithmetic on a factor and a bare name for weights are refused", {
  expect_refusal(pca(~ Sepal.Length + Species:Sepal.Width, iris), "cannot be evaluated")
  expect_refusal(pca(~ mpg + hp, mtcars, weights = carb), "name in quotes")
})
