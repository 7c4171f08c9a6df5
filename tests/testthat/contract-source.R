# What every source must do. test_source() runs this file with `name` and `store_as`.

fit_of <- function(x, ...) quietly(pca(store_as(as.data.frame(x)), ...))

test_that(paste(name, "gives the known answers"), {
  expect_value <- function(value, known) expect_equal(value, known, tolerance = 1e-6)
  expect_value(explained_variance(fit_of(case_a, k = 2))$ratio, c(36, 25) / 91)
  expect_value(fit_of(case_b + 1e9)$sdev^2, c(12, 4 / 3))
  for (unit in c(1e200, 1e-200)) {
    expect_value(fit_of(case_b * unit)$sdev / unit, sqrt(c(12, 4 / 3)))
  }
  small <- cbind(a = c(1, -1, 1e-6, -1e-6), b = c(1, -1, -1e-6, 1e-6))
  expect_value(fit_of(small)$sdev / c(1, 1e-6), rep(sqrt(4 / 3), 2))
  tiny <- sweep(case_c, 2, c(1, 1, 1e-17), "*")
  expect_value(fit_of(tiny, scale = TRUE)$sdev^2, c(2.290277, 0.703707, 0.006017))
  for (k in list(7, c(0.3, 0.1 + 0.2, 0.3, 0.3))) {
    expect_warning(fit <- fit_of(cbind(case_b, k), scale = TRUE), "`k`")
    expect_value(fit$sdev^2, c(1.8, 0.2, 0))
  }
})

test_that(paste(name, "keeps the accuracy promise"), {
  withr::local_seed(1)
  x <- with_spectrum(600, 8, 10^-c(0, 1, 3, 5, 7, 9, 11))
  expect_promises(fit_of(x), standardised(x))
  x <- with_spectrum(600, 6, 10^(3:-2)) + 1e9
  expect_promises(fit_of(x), standardised(x))
  x <- sweep(with_spectrum(600, 5, 5:1), 2, 10^c(-8, 8, 0, 4, -4), "*")
  exact <- abs(diag(qr.R(qr(standardised(x), LAPACK = TRUE))))
  expect_lt(max(abs(fit_of(x)$sdev / exact - 1)), 0.01)
})

test_that(paste(name, "takes the arguments of a fit in memory"), {
  withr::local_seed(2)
  x <- cbind(airquality[1:4], label = month.name[airquality$Month], w = rexp(153) * 1e200)
  x$w[c(1, 50:60)] <- 0
  x$w[c(2, 100)] <- NA
  names(x)[1:3] <- c("'o' \"zone\"", "solar %s r", "wind.speed; --")
  for (arguments in list(list(scale = TRUE, k = 2), list(center = FALSE, variance = 0.99))) {
    arguments <- c(arguments, weights = "w", missing = "omit")
    expected <- quietly(do.call(pca, c(list(x), arguments)))
    fit <- do.call(fit_of, c(list(x), arguments))
    expect_same_fit(fit, expected)
    expect_identical(capture.output(fit), capture.output(expected))
  }
  expect_same_fit(
    fit_of(case_c, center = 1:3, scale = c(c = 1, b = 2, a = 4)),
    pca(case_c, center = 1:3, scale = c(4, 2, 1))
  )
})

test_that(paste(name, "refuses bad rows"), {
  expect_refusal(fit_of(case_n), "missing values in column `b`")
  expect_refusal(fit_of(replace(case_c, 7, Inf)), "infinite value.*`b`")
  expect_refusal(fit_of(case_c[1, , drop = FALSE]), "only one row")
  expect_refusal(fit_of(case_c, k = 4), "from 1 to 3")
  expect_refusal(fit_of(cbind(case_b, w = c(1, 1, -1, 1)), weights = "w"), "not negative")
  expect_refusal(fit_of(cbind(case_b, w = c(1, 1, NA, 1)), weights = "w"), "values in `weights`")
  expect_refusal(fit_of(case_b, weights = "w"), "must name (a|one) numeric column")
})

test_that(paste(name, "tells measurements from the rest as a data frame does"), {
  expect_message(fit <- pca(store_as(cbind(Id = 1:12, iris[1:12, 1:3]))), "row numbers: `Id`")
  expect_same_fit(fit, pca(as.matrix(iris[1:12, 1:3])))
  coordinates <- cbind(X = c(3, 9, 3, 4, 20), case_c)
  expect_same_fit(fit_of(coordinates), pca(coordinates))
  arrests <- data.frame(state = state.name[1:15], USArrests[1:15, ], row.names = NULL)
  with_row <- function(label, values) rbind(arrests, data.frame(state = label, t(values)))
  expect_refusal(fit_of(with_row("Mean", colMeans(arrests[-1]))), "\"Mean\".*mean or total")
  expect_refusal(fit_of(with_row("USA", colSums(arrests[-1]))), "mean or total")
})

test_that(paste(name, "scales allele counts"), {
  counts <- cbind(a = c(0, 1, 2, 1, 0, 0), b = c(2, 2, 1, 0, 1, 2), c = c(1, 0, 0, 0, 1, 2))
  p <- colMeans(counts) / 2
  expect_same_fit(fit_of(counts, scale = "binomial"), pca(counts, scale = sqrt(2 * p * (1 - p))))
})

test_that(paste(name, "refuses what needs the rows in memory"), {
  source <- store_as(as.data.frame(case_c))
  options <- list(
    transpose = TRUE, condition = 1:5, robust = TRUE, factors = "include", missing = "mean"
  )
  for (option in names(options)) {
    expect_refusal(do.call(pca, c(list(source), options[option])), option)
  }
})
