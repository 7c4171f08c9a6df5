test_that("the lesson's hidden text is read without a header", {
  skip_if_not_installed("data.table", "1.16.0")
  fit <- pca(lesson_file("hidden_text.csv"), k = 2)
  expect_equal(fit$sdev^2, c(24572.9050439, 648.388987997))
})
