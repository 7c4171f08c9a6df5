test_that("KMO and Bartlett's test are psych's, however the columns were fitted", {
  skip_if_not_installed("psych")
  for (data in list(mtcars, attitude, state.x77)) {
    kmo <- psych::KMO(data)
    bartlett <- psych::cortest.bartlett(cor(data), nrow(data))
    whole <- pca(data, scale = TRUE)
    published <- pca(pca_moments(covariance = cor(data), n = nrow(data)))
    results <- list(
      adequacy(whole), adequacy(pca(data)), adequacy(rotate_axes(whole, 2)), adequacy(published),
      adequacy(pca(data, k = 2), data), adequacy(rotate_axes(pca(data, k = 2)), data)
    )
    for (ours in results) {
      expect_equal(ours$kmo, kmo$MSA)
      expect_equal(ours$kmo_by_variable, kmo$MSAi)
      expect_equal(unname(ours$bartlett$statistic), bartlett$chisq)
      expect_equal(log(ours$bartlett$p.value), log(bartlett$p.value))
    }
  }
})

test_that("bfi gives the known values", {
  skip_if_not_installed("psych")
  result <- adequacy(pca(na.omit(psych::bfi[1:25]), scale = TRUE))
  expect_equal(result$kmo, 0.8486452, tolerance = 1e-7)
  expect_equal(unname(result$bartlett$statistic), 18146.066, tolerance = 1e-7)
  expect_equal(result$bartlett$parameter, c(df = 300))
  expect_output(print(result$bartlett), "sphericity")
})

test_that("a singular matrix is explained", {
  total <- cbind(attitude, total = attitude$rating + attitude$raises)
  expect_refusal(adequacy(pca(total, scale = TRUE)), "among `rating`, `raises`, `total`, one is")
  expect_refusal(adequacy(pca(total)), "among `rating`, `raises`, `total`, one is")
  expect_refusal(adequacy(pca(attitude[1:7, ])), "7 rows are too few for 7 columns")
  expect_refusal(adequacy(pca(cbind(attitude, flat = 1))), "no variance in column `flat`")
  expect_refusal(adequacy(pca(attitude, k = 2)), "`data`")
  expect_refusal(adequacy(pca(attitude, center = FALSE)), "center = TRUE")
  expect_refusal(adequacy(pca(attitude[1])), "one column")
})
