skip_if_not_installed("vegan")

test_that("scalings and eigenvalues are those of vegan::rda()", {
  for (scale in c(FALSE, TRUE)) {
    peer <- vegan::rda(USArrests, scale = scale)
    fit <- pca(USArrests, k = 3, scale = scale)
    for (scaling in list(1, 2, "symmetric")) {
      ours <- vegan::scores(fit, choices = 2:3, scaling = scaling)
      theirs <- vegan::scores(peer, choices = 2:3, scaling = scaling)
      expect_equal(lapply(ours, abs), lapply(theirs, abs))
    }
    expect_equal(summary(vegan::eigenvals(fit))[, 1:3], summary(vegan::eigenvals(peer))[, 1:3])
  }
  expect_refusal(vegan::scores(fit, scaling = 4), "`scaling`")
  expect_refusal(vegan::scores(fit, choices = 4), "`choices`")
})

test_that("ordihull() lands on the biplot's points", {
  withr::local_pdf(NULL)
  fit <- suppressMessages(pca(iris, scale = TRUE))
  drawn <- plot(fit, type = "biplot")
  hull <- vegan::ordihull(fit, iris$Species)$setosa
  corners <- chull(drawn$x[1:50], drawn$y[1:50])
  expect_setequal(paste(hull[, 1L], hull[, 2L]), paste(drawn$x, drawn$y)[corners])
  explained <- vegan::envfit(fit, iris["Petal.Length"], permutations = 0L)$vectors$r
  expect_equal(unname(explained), summary(lm(iris$Petal.Length ~ fit$x[, 1:2]))$r.squared)
})
