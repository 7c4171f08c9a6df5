test_that("transposed data give the fit of their transpose, and are expected that way round", {
  skip_if_not_installed("Matrix")
  x <- as.matrix(USArrests)
  x[3, 2] <- NA
  plain <- suppressMessages(pca(x, 2, scale = TRUE, weights = 1:50, missing = "omit"))
  for (storage in c("double", "frame", "sparse_columns", "sparse_rows")) {
    turned <- as_storage(t(x), storage)
    expect_refusal(pca(turned, transpose = TRUE), "`Assault`")
    fit <- suppressMessages(
      pca(turned, 2, scale = TRUE, weights = 1:50, missing = "omit", transpose = TRUE)
    )
    fields <- c("sdev", "rotation", "x", "center", "scale", "omitted", "residual_norm")
    expect_equal(fit[fields], plain[fields])
    expect_equal(predict(fit, turned[4:1, 1:5]), predict(plain, x[1:5, ]))
    expect_equal(predict(fit, x[1, ]), predict(plain, x[1, ]))
    expect_equal(fitted(fit), t(fitted(plain)))
    expect_equal(residuals(fit, turned), t(residuals(plain, x)))
    expect_equal(outliers(fit, data = turned), outliers(plain, data = x))
  }
  expect_refusal(predict(fit, x), "lacks")
  expect_refusal(pca(~., USArrests, transpose = TRUE), "formula")
})

test_that("a gene table's label column names the variables", {
  genes <- data.frame(gene = c("p53", "myc", "ras"), t(unname(case_c)))
  fit <- suppressMessages(pca(genes, transpose = TRUE))
  expect_equal(rownames(fit$rotation), genes$gene)
  expect_equal(fit$sdev, pca(case_c)$sdev)
  expect_equal(predict(fit, genes[3:1, ]), fit$x)
})

test_that("a gap takes its column's mean, in the fit and in new rows", {
  skip_if_not_installed("Matrix")
  x <- as.matrix(airquality[1:4]) * (airquality$Day > 15 | col(airquality[1:4]) == 4)
  for (weights in list(NULL, airquality$Month - 5)) {
    counted <- if (is.null(weights)) rep(1, 153) else weights
    means <- apply(x, 2, weighted.mean, counted, na.rm = TRUE)
    filled <- ifelse(is.na(x), rep(means, each = 153), x)
    for (center in c(TRUE, FALSE)) {
      plain <- pca(filled, 2, center = center, scale = TRUE, weights = weights)
      for (storage in c("double", "frame", "sparse_columns", "sparse_rows")) {
        for (transpose in c(FALSE, TRUE)) {
          input <- as_storage(if (transpose) t(x) else x, storage)
          fit <- pca(input, 2, NULL, center, TRUE, weights, "mean", transpose = transpose)
          expect_equal(fit[c("sdev", "rotation", "scale")], plain[c("sdev", "rotation", "scale")])
          expect_equal(unname(fit$x), unname(plain$x))
          expect_equal(predict(fit, input), fit$x)
          expect_equal(outliers(fit, data = input)$q, outliers(plain)$q)
        }
      }
    }
  }
  expect_warning(fit <- pca(cbind(case_b, none = NA), missing = "mean"), "no value in.*`none`")
  expect_equal(fit$sdev^2, c(12, 4 / 3, 0))
  expect_refusal(pca(rbind(case_b, Inf), missing = "mean"), "infinite")
})

test_that("the binomial scale is that of allele counts", {
  calls <- cbind(a = c(0, 1, 2, 1, NA), b = c(0, 0, 1, 0, 0), fixed = 2, absent = 0, none = NA)
  expect_silent(fit <- pca(calls, scale = "binomial", missing = "mean"))
  expect_equal(unname(fit$scale[1:2]), sqrt(c(2 * 0.5 * 0.5, 2 * 0.1 * 0.9)))
  expect_equal(fit$constant, 3:5)
  peer <- prcomp(replace(calls[, 1:2], 5, 1), scale. = fit$scale[1:2])
  expect_equal(fit$sdev[1:2], peer$sdev)
  expect_equal(predict(fit, c(a = 0, b = 0, fixed = 0, absent = 2, none = 1))[1, ], fit$x[1, ])
  expect_refusal(pca(cbind(a = 0:2, b = c(0, 0, 3)), scale = "binomial"), "column `b`")
  expect_refusal(pca(case_b, scale = "normal"), "binomial")
})
