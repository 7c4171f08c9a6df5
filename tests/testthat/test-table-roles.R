arrests <- prcomp(USArrests)$sdev
fitted_names <- function(x, ...) rownames(quietly(pca(x, ...))$rotation)

test_that("a class gives the numbers their meaning", {
  skip_if_not_installed("haven")
  skip_if_not_installed("lubridate")
  data <- data.frame(b = c(2, 1, 5, 3, 9))
  data$a <- haven::labelled_spss(c(1, 4, 99, 2, 3), c(refused = 99), na_values = 99)
  data$time <- lubridate::hms(c("1:00:05", "0:30:10", "2:00:00", "0:00:59", "1:10:00"))
  plain <- data.frame(b = data$b, a = c(1, 4, NA, 2, 3), time = c(3605, 1810, 7200, 59, 4200))
  expect_refusal(pca(data), "missing values in column `a`")
  fit <- quietly(pca(data, missing = "omit"))
  expect_equal(fit$sdev, prcomp(na.omit(plain))$sdev)
  expect_equal(predict(fit, data), predict(fit, plain))
})

test_that("a column that numbers the rows is set aside where its name says so", {
  withr::local_seed(1)
  expect_message(fit <- pca(cbind(Id = 1:150, iris), scale = TRUE), "`Species`.*row numbers: `Id`")
  expect_equal(fit$sdev[1], 1.708361, tolerance = 1e-6)
  expect_equal(fit$aside, cbind(Id = 1:150, iris[5]))
  expect_equal(predict(fit, cbind(Id = 1:150, iris)), fit$x)
  for (name in c("X", "...1", "Unnamed: 0", "id", "index", "row")) {
    for (values in list(1:50, 0:49 + 0, sample(50), 1001:1050, sort(sample(80, 50)))) {
      data <- cbind(stats::setNames(data.frame(values), name), USArrests)
      expect_equal(fitted_names(data), names(USArrests))
    }
  }
  expect_equal(fitted_names(cbind(id = sample(1e7, 50), USArrests)), names(USArrests))
})

test_that("measurements with a counter's name or values stay", {
  withr::local_seed(1)
  kept <- list(
    x = 1:50, year = 1971:2020, X = seq(5, 250, 5), X = sample(1e4, 50), index = 1:50 + 0.5,
    row = rep(1:10, 5), id = rnorm(50), id = c(1:49, 1)
  )
  for (j in seq_along(kept)) expect_length(fitted_names(cbind(kept[j], USArrests)), 5)
  data <- cbind(id = 1:50, USArrests)
  expect_length(fitted_names(as.matrix(data)), 5)
  expect_equal(fitted_names(~ id + Rape, data = data), c("id", "Rape"))
  expect_equal(fitted_names(~., data = data), names(USArrests))
})

test_that("a summary row is an error that names it", {
  totals <- colSums(USArrests)
  means <- colMeans(USArrests)
  summaries <- list(
    Total = totals, TOTAL = round(totals), Sum = replace(totals, 3, means[3]), Mean = means,
    Average = round(means), Mean = round(means, 1), "Grand total" = replace(totals, 3, NA),
    Total = totals * 1.3, USA = totals, USA = replace(round(totals), 3, 66)
  )
  for (j in seq_along(summaries)) {
    name <- names(summaries)[j]
    row <- data.frame(t(summaries[[j]]), row.names = name)
    expect_refusal(pca(rbind(USArrests, row)), paste0("Row 51 .\"", name))
    first <- rbind(row, USArrests)
    expect_refusal(pca(data.frame(state = factor(rownames(first)), first, row.names = NULL)), name)
  }
  expect_refusal(pca(rbind(USArrests, Total = totals, Mean = means)), "Row 51")
  expect_refusal(pca(rbind(trees, colSums(trees))), "Row 32 ")
  expect_equal(nobs(pca(as.matrix(rbind(USArrests, Total = totals)))), 51)
})

test_that("rows that only resemble a summary stay", {
  expect_equal(nobs(pca(rbind(USArrests, "Total Recall" = c(3, 80, 50, 9)))), 51)
  expect_equal(nobs(pca(rbind(expand.grid(a = -1:1, b = -1:1), 0))), 10)
  expect_equal(nobs(pca(data.frame(a = c(1, 2, 3, 6), b = c(2, 1, 1, 4)))), 4)
  expect_equal(nobs(pca(as.data.frame(diag(6)))), 6)
})

test_that("no data frame that ships with R is refused or loses a number", {
  for (data in Filter(is.data.frame, as.list(as.environment("package:datasets")))) {
    table <- as_table(data)
    expect_null(judge_table(table))
  }
})

test_that("the tallies of chunks give the verdict on all the rows", {
  verdict <- function(data, sizes) {
    tallies <- lapply(split_rows(data, sizes), function(chunk) tally_rows(as_table(chunk)))
    judge_tally(Reduce(merge_tallies, tallies))
  }
  for (sizes in list(50, c(1, 0, 48, 1), rep(10, 5), rep(1, 50))) {
    expect_equal(verdict(cbind(X = 1:50, row = 1:10, USArrests), sizes), "X")
    expect_null(verdict(cbind(X = c(1:49, 50.5), USArrests), sizes))
    data <- rbind(USArrests[-1, ], Mean = colMeans(USArrests[-1, ]))
    expect_refusal(verdict(data, sizes), "Row 50 .\"Mean")
  }
  repeated <- stats::setNames(rbind(USArrests, colSums(USArrests)), rep("a", 4))
  expect_refusal(verdict(repeated, c(30, 21)), "Row 51")
  expect_equal(verdict(cbind(X = c(1:30, 1:20), USArrests), c(30, 20)), "X")
  expect_equal(verdict(cbind(X = c(1:30, 41:60), USArrests), rep(5, 10)), "X")
  expect_null(verdict(cbind(X = (1:50)^2 %% 101, USArrests)[c(1:40, 1:10), ], rep(5, 10)))
})

test_that("text that is mostly numbers is an error that shows the stray cell", {
  refuse <- function(cells, shown) {
    expect_refusal(pca(data.frame(a = 1:6, b = cells)), paste0("`b` is mostly numbers.*", shown))
  }
  refuse("$12", "row 1 holds \"[$]12\"")
  refuse(c("1.5", "N/A"), "row 2 holds \"N/A\"")
  refuse(c("", "0.5", "ND", "1", "2", "3"), "row 3 holds \"ND\"")
  refuse("\u20ac1\u00a0200", "row 1")
  for (cells in list("N/A", c("1", "a"), "2020-01-31", "1-5", c("caf\xe9", "\xe9"))) {
    expect_equal(fitted_names(data.frame(a = 1:6, b = cells)), "a")
  }
})

test_that("repeated names are fitted, and match only in their order", {
  x <- as.matrix(USArrests)
  colnames(x) <- c("a", "b", "a", "c")
  for (data in list(x, as.data.frame(x), cbind(id = 1:50, as.data.frame(x)))) {
    fit <- quietly(pca(data))
    expect_equal(fit$sdev, arrests)
    expect_equal(predict(fit, data), fit$x)
  }
  expect_refusal(predict(fit, x[, 4:1]), "`a` repeats")
  expect_refusal(predict(fit, x[, -3]), "`a` repeats")
  expect_refusal(predict(pca(x[, 1:2]), x), "repeats the column name `a`")
})
