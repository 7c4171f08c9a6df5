test_that("a truncated fit's scree and axis titles show shares of the total", {
  fit <- pca(case_a, k = 2)
  scree <- figure_of(fit, "scree")
  expect_equal(scree$layers$main$data$y, 100 * c(36, 25) / 91)
  expect_equal(scree$layers$cumulative$data$y, 100 * c(36, 61) / 91)
  expect_equal(figure_of(fit, "cumulative")$layers$main$data$y, 100 * c(36, 61) / 91)
  expect_identical(figure_of(fit, "scores")$xlab, "PC1 (39.6%)")
})

test_that("the scree shows 20 components, or as many as the mark or the limits need", {
  fit <- pca(case_g(50:1))
  bars <- function(...) nrow(figure_of(fit, "scree", ...)$layers$main$data)
  expect_identical(c(bars(), bars(k = 30), bars(xlim = c(1, 40))), c(20L, 35L, 40L))
  expect_identical(figure_of(fit, "scree", k = 3)$layers$cut$data$x, 3.5)
  marked <- figure_of(fit, "scree", k = "kaiser")$layers$cut$data$x
  expect_identical(marked, choose_k(fit, "kaiser") + 0.5)
})

test_that("rows are coloured by a set-aside column, a vector or a column of `data`", {
  fit <- iris_fit()
  key <- function(...) figure_of(fit, "scores", ...)$keys$key
  expect_identical(key()$values, iris$Species)
  expect_identical(key(col = "Species")$values, iris$Species)
  expect_identical(key(col = as.character(iris$Species))$values, iris$Species)
  expect_identical(key(color = "Petal.Width", data = iris)$values, iris$Petal.Width)
  expect_null(key(colour = FALSE))
  expect_null(key(col = "red"))
  expect_identical(figure_of(fit, "scores", colour = "red")$layers$main$col, "red")
  named <- c(virginica = "red", setosa = "blue", versicolor = "gold")
  expect_identical(key(col = named)$styles$col, c("blue", "gold", "red"))
})

test_that("colours stay with their rows when rows were omitted", {
  fit <- suppressMessages(pca(airquality[1:4], missing = "omit"))
  kept <- stats::complete.cases(airquality[1:4])
  figure <- figure_of(fit, "scores", colour = factor(airquality$Month))
  expect_identical(figure$layers$main$data$key, factor(airquality$Month[kept]))
  points <- drawn_marks(plot(fit, "scores", colour = airquality$Month > 6, pch = airquality$Month))
  expect_equal(marks_at(points$points, fit$x[, 1:2])$pch, airquality$Month[kept])
})

test_that("missing and surplus groups are grey, and no two groups look alike", {
  fit <- iris_fit()
  groups <- c(rep(letters[1:12], each = 10), LETTERS, rep(NA, 4))
  key <- figure_of(fit, "scores", colour = groups)$keys$key
  expect_identical(key$labels, c(letters[1:12], "26 others", "(missing)"))
  expect_identical(tabulate(key$values), c(rep(10L, 12), 26L, 4L))
  key <- figure_of(fit, "scores", colour = rep_len(letters[1:20], 150))$keys$key
  expect_length(unique(paste(key$styles$col, key$styles$pch)), 20)
})

test_that("an ellipse lies at the stated Mahalanobis distance from its group", {
  weights <- rep(c(1, 3, 0), 50)
  fit <- iris_fit(weights = weights)
  outline <- figure_of(fit, "scores", ellipse = 0.9)$layers$ellipses$data
  for (species in levels(iris$Species)) {
    rows <- iris$Species == species
    group <- stats::cov.wt(fit$x[rows, 1:2], weights[rows])
    points <- as.matrix(outline[outline$key == species, c("x", "y")])
    distances <- stats::mahalanobis(points, group$center, group$cov)
    expect_equal(range(distances), rep(-2 * log(0.1), 2))
  }
})

test_that("a biplot's points times its arrows are the fitted data, up to one factor", {
  truncated <- pca(USArrests, k = 2, scale = TRUE)
  expected <- scale(fitted(truncated), truncated$center, truncated$scale)
  for (fit in list(truncated, rotate_axes(truncated))) {
    for (power in c(0, 0.5, 1)) {
      layers <- figure_of(fit, "biplot", scale = power)$layers
      product <- tcrossprod(as.matrix(layers$main$data), as.matrix(layers$arrows$data[1:2]))
      wanted <- unname(expected[, layers$arrows_labels$data$label])
      expect_equal(product / product[1], wanted / wanted[1])
    }
  }
})

test_that("only the strongest variables get arrows and bars", {
  fit <- pca(case_a)
  biplot <- figure_of(fit, "biplot", top = 2)
  expect_identical(biplot$layers$arrows_labels$data$label, c("a", "b"))
  expect_identical(biplot$note, "Strongest 2 of 6 variables")
  expect_named(figure_of(fit, "loadings", components = c(1, 6), top = 2)$y_ticks(), c("a", "f"))
})

test_that("the circle shows correlations, also unscaled and rotated", {
  for (fit in list(pca(mtcars), rotate_axes(pca(mtcars, scale = TRUE), 3))) {
    tips <- figure_of(fit, "circle", components = c(3, 1))$layers$main_labels$data
    expected <- stats::cor(mtcars[tips$label], fit$x[, c(3, 1)])
    expect_equal(cbind(tips$x, tips$y), unname(expected))
  }
})

test_that("the axes picture has the data, their centre and their projections", {
  rebuilt <- figure_of(pca(case_b + 10), "axes")
  given <- figure_of(pca(case_b + 10, k = 1), "axes", data = case_b + 10)
  for (layers in list(rebuilt$layers, given$layers)) {
    expect_equal(as.matrix(layers$main$data), case_b + 10, ignore_attr = TRUE)
    expect_equal(layers$projections$data$x, c(13, 7, 10, 10))
    expect_equal(unlist(layers$center$data), c(x = 10, y = 10))
    expect_equal(layers$arrows$data$y[1], 10 + 2 * sqrt(6))
  }
})

test_that("the outlier chart shows what outliers() finds, in any units", {
  fit <- pca(mtcars, k = 2)
  tests <- outliers(fit, alpha = 0.2)
  layers <- figure_of(fit, "outliers", alpha = 0.2)$layers
  expect_equal(layers$main$data[c("x", "y")], tests[c("t2", "q")], ignore_attr = TRUE)
  expect_setequal(layers$labels$data$label, rownames(tests)[tests$outlier])
  for (unit in c(1e-200, 1e200)) {
    points <- figure_of(pca(mtcars * unit, k = 2), "outliers", alpha = 0.2)$layers$main$data
    expect_equal(points$y, tests$q / fit$total_sdev^2)
    expect_identical(points$key == "Outlier", tests$outlier)
  }
})

test_that("labels stay inside the panel and off each other", {
  withr::local_seed(1)
  measure <- function(label) list(width = 0.07 * nchar(label), height = rep(0.1, 40))
  for (spread in c(0, 0.3, 3)) {
    spots <- pmin(matrix(abs(stats::rnorm(80, sd = spread)), 40), 4)
    layer <- princax:::label_layer(spots, strrep("m", sample(3:12, 40, replace = TRUE)))
    scene <- list(layer, princax:::point_layer(spots[, 1], spots[, 2]))
    boxes <- princax:::place_labels(scene, c(4, 4), measure)
    expect_gte(nrow(boxes), if (spread == 3) 30 else 4)
    expect_true(with(boxes, all(x >= w, x <= 4 - w, y >= h, y <= 4 - h)))
    meet <- function(at, half) abs(outer(at, at, "-")) < outer(half, half, "+") - 1e-12
    expect_identical(sum(meet(boxes$x, boxes$w) & meet(boxes$y, boxes$h)), nrow(boxes))
  }
})
