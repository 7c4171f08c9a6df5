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

test_that("the columns are those of model.matrix()", {
  formulas <- list(
    ~ poly(mpg, 2):poly(wt, 3), ~ splines::ns(hp, 3):wt + disp, ~ (mpg + wt + hp)^2 - mpg:wt,
    ~ wt + mpg * log(hp), ~ . - (mpg + wt) - 1, ~ -1 + mpg / wt, ~ mpg - mpg + wt + mpg + wt,
    ~ poly(mpg, 2):wt:poly(hp, 2):poly(disp, 2), ~ . - (mpg - wt), ~ poly(mpg, wt, degree = 2),
    ~ mpg + wt + offset(hp), ~ .^2
  )
  for (formula in formulas) {
    design <- model.matrix(formula, mtcars)
    design <- design[, colnames(design) != "(Intercept)"]
    fit <- pca(formula, mtcars, scale = TRUE)
    expect_equal(unname(fit$center), unname(colMeans(design)))
    expect_equal(unname(fit$scale), unname(apply(design, 2, sd)))
    expect_equal(predict(fit, mtcars[1:5, ]), fit$x[1:5, ])
  }
})

test_that("a sum of terms is read as terms() reads it", {
  withr::local_seed(1)
  parts <- c("mpg", "wt", "hp", ".", "(wt + hp)", "(disp - wt)", "1", "log(hp)")
  for (i in 1:100) {
    text <- paste(sample(c("+", "+", "-"), 4, TRUE), sample(parts, 4, TRUE), collapse = " ")
    formula <- as.formula(paste("~ log(hp)", text, "+ qsec"))
    expected <- labels(terms(formula, data = mtcars))
    expect_equal(names(formula_terms(formula, names(mtcars), NULL)), expected)
  }
})

test_that("a minus that removes nothing is refused", {
  expect_refusal(pca(~ . - c(mpg, wt), mtcars), "leaves out `c\\(mpg, wt\\)`")
  expect_refusal(pca(~ . - log(mpg), mtcars), "leaves out `log")
  expect_refusal(pca(~ .^2 - mpg:WT, mtcars), "leaves out `WT`")
})

test_that("whatever a term takes from whole columns is frozen", {
  spread <- function(v) diff(range(v))
  settings <- list(power = 2)
  terms <- c(
    "base::scale(mpg)", "scale(mpg, TRUE, FALSE)", "I(mpg / diff(range(mpg)))",
    "I(mpg / spread(mpg))", "I(2 * splines::bs(mpg, 4))", "I(mpg - mpg[1])", "I(mpg / length(mpg))",
    "pmin(mpg, max(mpg))", "replace(mpg, which(mpg > 30), mean(mpg))", "I(mpg^settings$power)",
    "apply(cbind(mpg, drat), 1, max)", "I(mpg > median(mpg))", "I(mpg * cor(mpg, wt))"
  )
  for (term in terms) {
    fit <- pca(reformulate(c(term, "wt")), mtcars)
    expect_equal(predict(fit, mtcars[c(5, 20, 1), ]), fit$x[c(5, 20, 1), ], label = term)
  }
  capped <- pca(~ pmin(mpg, max(mpg)), mtcars)
  expect_equal(c(predict(capped, data.frame(mpg = 99))), 33.9 - mean(mtcars$mpg))
})

test_that("a term that reads other rows is good for the fitted rows alone", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(5000), b = rnorm(5000), item = rep(1:5, 1000), g = gl(2, 2500))
  data$gappy <- replace(data$a, 77, NA)
  z <- function(v) (v - mean(v)) / sd(v)
  unit <- function(v) (v - min(v)) / (max(v) - min(v))
  fill <- function(v) replace(v, is.na(v), mean(v, na.rm = TRUE))
  trim <- function(v) pmin(v, quantile(v, 0.999))
  terms <- c(
    "z(a)", "unit(item)", "fill(gappy)", "trim(a)", "rank(a)", "cumsum(a)", "c(0, diff(a))",
    "ave(a, g)", "seq_along(a)", "ecdf(a)(a)", "as.numeric(cut(a, 3))", "b:z(a)"
  )
  for (term in terms) {
    fit <- pca(reformulate(c("b", term)), data)
    expect_error(predict(fit, data[1:5, ]), term, fixed = TRUE, class = "princax_error")
    expect_refusal(predict(fit, data[5000:1, ]), "depends on other rows")
    expect_equal(predict(fit, data), fit$x)
  }
})

test_that("a recipe of the first release gives its answers", {
  recipe <- list(a = quote(a), "a:b" = quote(1 * a * b), "rank(b)" = quote(rank(b)))
  followed <- follow_recipe(recipe, data.frame(b = c(5, 2), a = 1:2), environment(), "newdata")
  expect_equal(unname(as.list(followed)), list(1:2, c(5, 4), c(2, 1)))
})

test_that("long formulas are fitted or refused, and do not overflow the stack", {
  wide <- as.data.frame(matrix(sin((1:6e4)^2), 3))
  expect_equal(pca(~ . - 1, wide)$sdev, pca(wide)$sdev)
  expect_equal(pca(reformulate(names(wide)[1:1e4]), wide)$rotation, pca(wide[1:1e4])$rotation)
  expect_refusal(pca(~ . + V1:V2, wide), "too many terms")
  expect_refusal(pca(~ .^2, wide[1:1000]), "too many terms")
})

test_that("terms see a class's missing values, and cannot disguise a total", {
  total <- rbind(USArrests, Total = colSums(USArrests))
  expect_refusal(pca(~ log(Murder) + log(Rape), total), "Row 51")
  skip_if_not_installed("haven")
  data <- data.frame(a = haven::labelled_spss(c(1, 4, 99, 2), na_values = 99), b = c(2, 1, 5, 3))
  expect_refusal(pca(~ log(a) + b, data), "missing values in column `log\\(a\\)`")
})

test_that("an anonymous function's arguments are no columns, and its constants stay as fitted", {
  power <- 2
  v <- seq_len(32)
  fit <- pca(~ mpg + sapply(wt, function(v) v^power) + (\(a, b) a * b)(hp, qsec), mtcars)
  plain <- with(mtcars, pca(cbind(mpg, wt^2, hp * qsec)))
  power <- 3
  rows <- cbind(mtcars, power = 4)[1:3, ]
  expect_equal(predict(fit, rows), plain$x[1:3, ], ignore_attr = TRUE)
  expect_refusal(predict(fit, rows[-6]), "lacks the column `wt`")
  centred <- pca(~ mpg + sapply(wt, function(v) v - mean(wt)), mtcars)
  expect_refusal(predict(centred, rows), "depends on other rows")
})
