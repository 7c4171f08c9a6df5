test_that("factoextra reads a whole fit as it reads prcomp's", {
  skip_if_not_installed("factoextra")
  local_device()
  fit <- pca(USArrests, scale = TRUE)
  peer <- stats::prcomp(USArrests, scale. = TRUE)
  expect_equal(factoextra::get_eig(fit), factoextra::get_eig(peer))
  expect_equal(factoextra::get_pca_var(fit)$contrib, factoextra::get_pca_var(peer)$contrib)
  expect_equal(factoextra::get_pca_ind(fit)$cos2, factoextra::get_pca_ind(peer)$cos2)
  charts <- list(
    factoextra::fviz_eig(fit), factoextra::fviz_pca_ind(fit), factoextra::fviz_pca_var(fit),
    factoextra::fviz_contrib(fit, "var"), factoextra::fviz_pca_biplot(fit)
  )
  for (chart in charts) expect_s3_class(ggplot2::ggplotGrob(chart), "gtable")
  expect_identical(chart$labels$x, "Dim1 (62%)")
})

test_that("code for prcomp refuses a fit whose shares it would get wrong", {
  skip_if_not_installed("factoextra")
  whole <- pca(USArrests, scale = TRUE)
  partial <- list(pca(USArrests, k = 2), pca(USArrests, variance = 0.9), rotate_axes(whole, 2))
  for (fit in partial) {
    expect_error(factoextra::get_eig(fit), "can't be handled")
    expect_error(factoextra::fviz_pca_ind(fit), "can't be handled")
  }
})

test_that("packages loaded later take over none of our methods, and lose none of theirs", {
  for (package in c("ade4", "FactoMineR", "ggfortify", "broom")) skip_if_not_installed(package)
  local_device()
  for (fit in list(pca(case_a), pca(case_a, k = 2))) {
    expect_identical(ggplot2::autoplot(fit)$labels$x, "PC1 (39.6%)")
    expect_equal(stats::screeplot(fit)$y[1], 100 * 36 / 91)
    expect_equal(stats::biplot(fit)$x, fit$x[, 1])
    expect_equal(broom::tidy(fit, "pcs")$percent[1], 36 / 91)
    expect_s3_class(summary(fit), "princax_summary")
    expect_output(print(fit), "PCA of 8 rows")
  }
  expect_output(print(ade4::dudi.pca(USArrests, scannf = FALSE)), "Duality diagramm")
  registered <- getNamespaceInfo("princax", "S3methods")[, 2]
  expect_false(any(unlist(registered) %in% c("pca", "prcomp")))
})
