test_that("repeated names are fitted, in the same order only", {
  x <- `colnames<-`(case_c, c("a", "b", "a"))
  expect_same_fit(pca(update(pca_moments(x[1:2, ]), x[3:5, ])), pca(x))
  expect_same_fit(pca(pca_moments(covariance = cov.wt(x))), pca(x))
  expect_refusal(update(pca_moments(x), x[, c(2, 1, 3)]), "same order")
})

test_that("a column that starts empty is what later rows show it to be", {
  x <- data.frame(case_c, late = c(NA, NA, 3, 1, 8))
  chunks <- function(x) chunk_function(list(transform(x[1:2, ], late = NA), x[3:5, ]))
  expect_refusal(pca(chunks(x)), "missing values in column `late`")
  expect_message(fit <- pca(chunks(x), missing = "omit"), "Omitted 2 of 5")
  expect_same_fit(fit, pca(x[3:5, ]))
  x$late <- c(NA, NA, "p", "q", "r")
  expect_same_fit(quietly(pca(chunks(x))), pca(case_c))
  x$late <- NA
  expect_refusal(pca(chunks(x)), "missing values in column `late`")
  expect_refusal(pca(chunks(x), missing = "omit"), "no rows to fit.*`late`")
})

test_that("a counter may restart, or be absent from some rows", {
  numbered <- function(rows) data.frame(X = seq_along(rows), USArrests[rows, ])
  summary <- update(pca_moments(numbered(1:20)), numbered(21:40))
  expect_output(print(summary), "4 columns.*`X`")
  expect_same_fit(quietly(pca(summary)), pca(USArrests[1:40, ]))
  summary <- update(update(summary, USArrests[41:45, ]), numbered(46:50))
  expect_same_fit(pca(summary), pca(USArrests))
  expect_identical(pca(summary)$summarised$aside, "X")
})
