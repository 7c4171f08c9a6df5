test_that("label columns are set aside with one message and stay aligned", {
  data <- cbind(iris, day = as.Date("2020-01-01") + 1:150, note = "a")
  messages <- capture_messages(fit <- pca(data))
  expect_length(messages, 1)
  expect_match(messages, "`Species`, `day`, `note`")
  expect_equal(fit$aside, data[5:7])
  expect_equal(fit$rotation, pca(as.matrix(iris[1:4]))$rotation)
})

test_that("text that is nearly all numbers is an error that shows the cell", {
  data <- data.frame(a = 1:5000, b = as.character(5000:1))
  expect_message(pca(data), "as.numeric")
  data$b[4321] <- "1,5"
  expect_refusal(pca(data), "`b`.*row 4,321 holds \"1,5\"")
  data$b[7] <- ""
  expect_refusal(pca(data), "row 4,321 holds")
  data$b <- factor(data$b)
  expect_message(pca(data), "`b`")
})

test_that("logical, integer and matrix columns are numbers", {
  data <- data.frame(a = c(TRUE, FALSE, TRUE, TRUE), b = 4:1, m = I(case_b))
  fit <- pca(data)
  expect_equal(fit$rotation, pca(as.matrix(data))$rotation)
  expect_equal(predict(fit, data), fit$x)
  expect_equal(pca(case_a > 0)$sdev, pca((case_a > 0) + 0)$sdev)
  expect_refusal(pca(data.frame(a = 1:3, z = 1i)), "`z` holds complex")
})

test_that("integer64 columns are read as the numbers they are", {
  skip_if_not_installed("bit64")
  plain <- as.data.frame(case_c + 2^40)
  data <- transform(plain, a = bit64::as.integer64(a))
  expect_equal(pca(data), pca(plain))
  expect_equal(pca(~ I(a / 3) + b, data)$sdev, pca(~ I(a / 3) + b, plain)$sdev)
  data$a[2] <- NA
  expect_refusal(pca(data), "missing values in column `a`")
})

test_that("tibbles and data.tables give the data frame's fit", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  for (data in list(tibble::as_tibble(iris), data.table::as.data.table(iris))) {
    suppressMessages({
      expect_equal(pca(data), pca(iris))
      expect_equal(pca(~., data), pca(~., iris))
    })
  }
})

test_that("odd column names stay text", {
  x <- as.data.frame(case_c)
  names(x) <- c("a b", "%s {x}", "stop('no')")
  fit <- pca(~., x)
  expect_equal(rownames(fit$rotation), names(x))
  expect_equal(predict(fit, x[3:1]), fit$x)
  expect_error(predict(fit, x[-2]), "`%s {x}`", fixed = TRUE, class = "princax_error")
})
