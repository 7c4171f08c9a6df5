# Inputs and features that are each tested on their own elsewhere, used together.

lines_file <- function(...) {
  path <- tempfile(fileext = ".csv")
  writeLines(c(...), path)
  path
}

quietly <- function(code) suppressMessages(code)

test_that("a header of fractions is never fitted as a row, and a usual first row is", {
  skip_if_not_installed("data.table", "1.16.0")
  cells <- withr::with_seed(1, matrix(round(runif(120L), 3L), 30L))
  rows <- paste0("S", 1:30, ",", apply(cells, 1L, paste, collapse = ","))
  headers <- c(
    "Sample,3999.6,3997.7,3995.8,3993.9", "Sample,0.52,0.56,0.60,0.64", "compound,0.1,1,10,100",
    "gene,0,0.5,1,2", "sample,101.07,345.2,203.11,350.9"
  )
  for (header in headers) {
    fit <- tryCatch(quietly(pca(lines_file(header, rows))), princax_error = conditionMessage)
    if (is.character(fit)) expect_match(fit, "line 1") else expect_equal(fit$sdev, pca(cells)$sdev)
  }
  counts <- lines_file("g1,1,2,3", "g2,12,7,15", "g3,8,8,6", "g4,2,4,1")
  expect_identical(nobs(quietly(pca(counts))), 4L)
  aligned <- lines_file("a b", "1  \t2", "3 \t5", "4\t4")
  expect_equal(pca(aligned)$sdev, prcomp(cbind(c(1, 3, 4), c(2, 5, 4)))$sdev)
})

test_that("other names of row numbers are known, and small tables hold no false totals", {
  for (name in c("V1", "Obs", "Row.names", "__index_level_0__")) {
    frame <- cbind(setNames(data.frame(1:150), name), iris[1:4])
    expect_equal(quietly(pca(frame))$sdev, prcomp(iris[1:4])$sdev)
  }
  expect_length(pca(data.frame(V1 = 1:5, V2 = c(2, 1, 5, 3, 3)))$sdev, 2L)
  expect_identical(nobs(pca(as.data.frame(t(iris[1:5, 1:4])))), 4L)
  firms <- data.frame(sales = c(200, 80, 50, 30, 17), staff = c(100, 32, 24, 22, 6))
  rownames(firms) <- c("Total SA", "Eni", "Repsol", "OMV", "Galp")
  expect_identical(nobs(pca(firms)), 5L)
})

test_that("in transposed data a summary is a column", {
  for (summary in list(list(Total = rowSums(USArrests)), list(Mean = rowMeans(USArrests)))) {
    frame <- cbind(USArrests, summary)
    expect_refusal(pca(frame, transpose = TRUE), paste0("Column `", names(summary)))
  }
  flowers <- as.data.frame(t(iris[1:4]))
  fit <- pca(rbind(flowers, Total = colSums(flowers)), transpose = TRUE)
  expect_equal(predict(fit, rbind(flowers, Total = colSums(flowers))[1:5]), fit$x[1:5, ])
})

test_that("augment() has a row for each observation, however the data come", {
  skip_if_not_installed("generics")
  expected <- generics::augment(pca(USArrests, 2), USArrests)
  fit <- pca(t(USArrests), 2, transpose = TRUE)
  expect_equal(generics::augment(fit, t(USArrests)), expected)
  expect_equal(generics::augment(fit, newdata = t(USArrests)), expected)
})

test_that("one file serves wherever rows are given", {
  skip_if_not_installed("data.table", "1.16.0")
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(USArrests, path)
  fit <- pca(path, 2)
  expect_equal(outliers(fit, path), outliers(fit, USArrests))
  expect_equal(residuals(fit, path), residuals(fit, USArrests))
})

test_that("colours that are named after the rows must be in their order", {
  withr::local_pdf(NULL)
  regions <- setNames(state.region, state.name)
  expect_identical(nrow(plot(pca(USArrests), type = "scores", colour = regions)), 50L)
  expect_refusal(plot(pca(USArrests), type = "scores", colour = rev(regions)), "another order")
})

test_that("a condition of times means the same in any class or unit", {
  days <- as.Date("2020-01-01") + 1:50
  fit <- pca(USArrests, condition = days)
  expect_equal(predict(fit, USArrests, condition = as.POSIXct(days)), fit$x)
  fit <- pca(USArrests, condition = as.difftime(1:50, units = "hours"))
  expect_equal(predict(fit, USArrests, condition = as.difftime(60 * 1:50, units = "mins")), fit$x)
  withr::local_pdf(NULL)
  expect_equal(plot(fit, type = "axes", data = USArrests), plot(fit, type = "axes"))
})

test_that("a conditioned fit has the scalings of a partial rda()", {
  skip_if_not_installed("vegan")
  ours <- vegan::scores(pca(USArrests, condition = state.area), scaling = 2)
  theirs <- vegan::scores(vegan::rda(USArrests, Z = state.area), scaling = 2)
  expect_equal(lapply(ours, abs), lapply(theirs[names(ours)], abs))
})

test_that("formulas take a lone row, and name a factor in a product", {
  fit <- pca(~ poly(mpg, wt, degree = 2), data = mtcars)
  expect_equal(predict(fit, mtcars[5L, ]), fit$x[5L, , drop = FALSE])
  expect_refusal(pca(~ .^2, data = iris), "`Species`")
})

test_that("factors are never fitted as codes, nor passed over when asked for", {
  expect_refusal(adequacy(pca(iris, scale = TRUE, factors = "include"), iris), "levels add up")
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(list(t(iris[1:4])), colData = iris)
  expect_equal(quietly(pca(SummarizedExperiment::colData(experiment)))$sdev, prcomp(iris[1:4])$sdev)
  expect_refusal(pca(experiment, scale = TRUE, factors = "include"), "needs a data frame")
  expect_identical(generics::augment(pca(experiment), newdata = experiment)$Species, iris$Species)
})

test_that("gaps in a sparse matrix on disk stay gaps", {
  skip_if_not_installed("HDF5Array")
  air <- as.matrix(airquality[1:4])
  sparse <- Matrix::Matrix(air, sparse = TRUE)
  for (memory in c(1e9, 4000)) {
    withr::local_options(princax.memory = memory)
    x <- DelayedArray::DelayedArray(sparse)
    expect_refusal(pca(x), "missing values")
    expect_equal(quietly(pca(x, missing = "omit"))$sdev, prcomp(na.omit(air))$sdev)
    expect_equal(pca(x, missing = "mean")$sdev, pca(air, missing = "mean")$sdev)
  }
})

test_that("weights by position are refused for files in alphabetical but unnatural order", {
  skip_if_not_installed("data.table", "1.16.0")
  paths <- file.path(withr::local_tempdir(), paste0("part-", 1:10, ".csv"))
  Map(write.csv, split(USArrests, gl(10L, 5L)), paths)
  expect_equal(pca(paths, weights = 1:50)$sdev, pca(USArrests, weights = 1:50)$sdev)
  expect_refusal(pca(sort(paths), weights = 1:50), "part-2 before part-10")
  expect_equal(pca(sort(paths))$sdev, prcomp(USArrests)$sdev)
})
