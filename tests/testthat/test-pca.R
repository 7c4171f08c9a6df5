test_that("a whole fit is prcomp's, up to the sign rule", {
  for (scale in c(FALSE, TRUE)) {
    for (center in list(TRUE, FALSE, c(1, 100, 50, 10))) {
      fit <- pca(USArrests, center = center, scale = scale)
      peer <- prcomp(USArrests, center = center, scale. = scale)
      signs <- sign(colSums(fit$rotation * peer$rotation))
      expect_equal(fit$sdev, peer$sdev)
      expect_equal(fit$rotation, sweep(peer$rotation, 2, signs, "*"))
      expect_equal(fit$x, sweep(peer$x, 2, signs, "*"))
      expect_equal(fit$scale, peer$scale)
      expect_equal(unname(fit$center), unname(peer$center))
    }
  }
  expect_identical(loadings(fit), fit$rotation)
})

test_that("only a whole fit is a prcomp, and no method is registered on `pca`", {
  expect_s3_class(pca(case_a), c("princax_pca", "prcomp", "pca"), exact = TRUE)
  expect_s3_class(pca(case_a, 2), c("princax_pca", "pca"), exact = TRUE)
  expect_false("pca" %in% getNamespaceInfo("princax", "S3methods")[, 2])
})

test_that("the default k is all that the data hold", {
  wide <- t(case_a)
  expect_length(pca(wide)$sdev, 5)
  expect_length(pca(wide, center = FALSE)$sdev, 6)
  expect_length(pca(cbind(1:3))$sdev, 1)
  expect_refusal(pca(wide, 6), "from 1 to 5")
})

test_that("bad input is an error that names the cause", {
  expect_refusal(pca(), "`x` is missing")
  expect_refusal(pca(case_b[0, ]), "no rows")
  expect_refusal(pca(case_b[1, , drop = FALSE]), "one row")
  expect_refusal(pca(case_b[, 0]), "no numeric column")
  expect_refusal(pca(iris[5]), "no numeric column.*`Species`")
  expect_refusal(pca(replace(case_b, 6, Inf)), "infinite value in row 2 of column `b`")
  expect_refusal(pca(replace(case_b, 6, -Inf), missing = "omit"), "infinite")
  expect_refusal(pca(matrix(1, 3, 2)), "no variance")
  expect_refusal(pca(matrix("1", 2, 2)), "character matrix")
  expect_refusal(pca(1:5), "cbind")
  for (x in list(NULL, list(1, 2), array(1, c(2, 2, 2)), matrix(1i, 2, 2))) {
    expect_refusal(pca(x), "must be a numeric matrix")
  }
  for (k in list(0, 1.5, -1, NA, "2", 1:2, Inf)) expect_refusal(pca(case_b, k), "`k`.*1 to 2")
  for (share in list(0, 90, NA)) expect_refusal(pca(case_b, variance = share), "`variance`")
  expect_refusal(pca(case_b, 1, variance = 0.5), "not both")
  expect_refusal(pca(case_b, center = 1), "each of 2")
  expect_refusal(pca(case_b, scale = c(1, 0)), "positive.*`b`")
  expect_refusal(pca(case_b, scale = NA), "`scale`")
  expect_refusal(pca(case_b, solver = "qr"), "`solver`")
  expect_refusal(pca(case_b, scores = "yes"), "`scores`")
  expect_refusal(pca(case_b, scale. = TRUE), "Use `scale`")
  expect_refusal(pca(case_b, rank. = 1), "Use `k`")
  expect_refusal(pca(case_b, centre = FALSE), "`centre`")
  expect_refusal(pca(case_b, data = iris), "formula")
})

test_that("a named centre or scale is matched by name", {
  expect_equal(pca(case_b, scale = c(b = 2, a = 1)), pca(case_b, scale = c(1, 2)))
  expect_refusal(pca(case_b, center = c(a = 1, z = 2)), "lacks the column `b`")
})

test_that("missing values fail with the choices, or are omitted and counted", {
  expect_refusal(pca(airquality), "`Ozone`, `Solar.R`.*\"omit\".*\"impute\"")
  data <- cbind(airquality, label = factor(airquality$Month))
  expect_match(capture_messages(fit <- pca(data, 2, missing = "omit")), "42 of 153", all = FALSE)
  complete <- suppressMessages(pca(na.omit(data), 2))
  expect_equal(fit$omitted, which(!complete.cases(data)))
  expect_equal(fit$aside$label, complete$aside$label)
  for (field in c("sdev", "rotation", "x", "residual_norm", "n", "center")) {
    expect_equal(fit[[field]], complete[[field]])
  }
  expect_refusal(suppressMessages(pca(cbind(1:3, NA), missing = "omit")), "no rows")
})

test_that("weights follow cov.wt() with every solver", {
  withr::local_seed(1)
  weights <- runif(50)
  for (solver in solvers) {
    fit <- pca(USArrests, weights = weights, scale = TRUE, solver = solver)
    peer <- cov.wt(USArrests, weights, cor = TRUE)
    expect_equal(fit$sdev^2, eigen(peer$cor)$values)
    expect_equal(fit$center, peer$center)
    expect_equal(fit$x, predict(fit, USArrests))
    expect_equal(pca(USArrests, weights = rep(1e300, 50), solver = solver)$x, pca(USArrests)$x)
  }
  by_name <- pca(cbind(USArrests, w = weights), weights = "w")
  expect_equal(by_name, pca(USArrests, weights = weights))
  expect_equal(pca(~., cbind(USArrests, w = weights), weights = "w")$sdev, by_name$sdev)
})

test_that("a row of weight zero takes no part, whatever it holds", {
  fields <- c("sdev", "rotation", "center", "n")
  for (cell in c(1e300, NA, Inf)) {
    fit <- pca(rbind(cell, case_c), weights = c(0, rep(1, 5)))
    expect_equal(fit[fields], pca(case_c)[fields])
  }
  expect_refusal(pca(case_c, weights = c(1, 0, 0, 0, 0)), "one row")
  expect_refusal(pca(case_c, weights = c(1, -1, 1, 1, 1)), "row 2")
  expect_refusal(pca(case_c, weights = c(1, NA, 1, 1, 1)), "`weights`")
  expect_refusal(pca(case_c, weights = 1:2), "5 rows")
  expect_refusal(pca(case_c, weights = "w"), "\"w\"")
})

test_that("one dominant weight does not cancel the divisor", {
  expect_equal(pca(cbind(c(0, 2)), weights = c(1, 1e-18))$sdev, sqrt(2))
  expect_equal(pca(cbind(c(0.1, 2.1)), weights = c(1e-18, 1))$sdev, sqrt(2))
})

test_that("residual norms keep their digits when the residuals are tiny", {
  x <- case_g(c(1, 1e-9)) %*% cbind(c(0.6, 0.8), c(-0.8, 0.6))
  expect_equal(pca(x, 1)$residual_norm * 8e9, rep(1, 64), tolerance = 1e-6)
  expect_null(pca(x, scores = FALSE)$x)
})
