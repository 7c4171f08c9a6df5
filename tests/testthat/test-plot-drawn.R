# What reaches the device, in base graphics and in ggplot2, against prcomp() and constructions.

peer <- stats::prcomp(iris[1:4], scale. = TRUE)
peer_signs <- sign(colSums(peer$rotation * iris_fit(scale = TRUE)$rotation))
peer_scores <- peer$x %*% diag(peer_signs)
peer_axes <- peer$rotation %*% diag(peer_signs)

test_that("each row is drawn at its scores, in its group's colour and shape", {
  col <- c("#FF0000", "#00FF00", "#0000FF")
  for (marks in both_marks(iris_fit(scale = TRUE), "scores", col = col, pch = 1:3)) {
    expect_identical(nrow(marks$points), 150L)
    points <- marks_at(marks$points, peer_scores[, 1:2])
    expect_identical(points$col, col[iris$Species])
    expect_equal(points$pch, as.integer(iris$Species))
    expect_equal(marks$rules[c("x", "y")], data.frame(x = c(0, NA), y = c(NA, 0)))
  }
})

test_that("a ramp runs from its first colour to its last", {
  width <- peer_scores[, 3]
  for (marks in both_marks(iris_fit(scale = TRUE), "scores", colour = width, col = c(1, "white"))) {
    grey <- grDevices::col2rgb(marks_at(marks$points, peer_scores[, 1:2])$col)[2, ]
    expect_false(is.unsorted(grey[order(width)]))
    expect_equal(range(grey), c(0, 255), tolerance = 0.01)
  }
})

test_that("the scree has a bar for each share, the cumulative line and the cut", {
  shares <- 100 * (6:1)^2 / 91
  for (marks in both_marks(pca(case_a), "scree", k = 2)) {
    expect_equal(marks$rect$y, shares)
    expect_equal(marks$rect$y0, rep(0, 6))
    expect_equal((marks$rect$x + marks$rect$x0) / 2, 1:6)
    expect_equal(marks$lines$y, cumsum(shares))
    marks_at(marks$points, cbind(1:6, cumsum(shares)))
    expect_identical(marks$rules$x, 2.5)
  }
  for (marks in both_marks(pca(case_a), "cumulative")) expect_equal(marks$lines$y, cumsum(shares))
})

test_that("a loading's bar stands beside its variable's name", {
  both <- both_marks(iris_fit(scale = TRUE), "loadings")
  ticks <- subset(both$base$ticks, side == 2)
  for (marks in both) {
    bars <- marks$rect[1:8, ]
    expect_equal(bars$x + bars$x0, c(peer_axes[, 1:2]))
    expect_identical(ticks$label[match(round(bars$y), ticks$at)], rep(names(iris)[1:4], 2))
    expect_identical(match(bars$col, bars$col), rep(c(1L, 5L), each = 4))
  }
})

test_that("a long line of loadings is drawn whole", {
  withr::local_seed(1)
  fit <- pca(matrix(stats::rnorm(6000), 5))
  both <- both_marks(fit, "loadings", components = 1, legend = FALSE)
  expect_equal(c(both$base$segments$y0[1], both$base$segments$y), fit$rotation[, 1])
  expect_equal(both$ggplot$lines$y, fit$rotation[, 1])
})

test_that("the circle's arrows end at the correlations, each with its name", {
  correlations <- stats::cor(iris[1:4], peer_scores[, 1:2])
  both <- both_marks(iris_fit(scale = TRUE), "circle")
  for (marks in both) {
    expect_equal(marks_at(marks$arrows, correlations)$x0, rep(0, 4))
    expect_equal(range(marks$lines$x^2 + marks$lines$y^2), c(1, 1))
  }
  expect_setequal(both$base$text$label, names(iris)[1:4])
  text <- both$base$text[match(names(iris)[1:4], both$base$text$label), ]
  expect_lt(max(abs(cbind(text$x, text$y) - correlations)), 0.3)
})

test_that("a biplot has the points, arrows along the loadings and each group's ellipse", {
  for (marks in both_marks(iris_fit(scale = TRUE), "biplot")) {
    points <- marks_at(marks$points, peer_scores[, 1:2])
    marks_at(marks$arrows, peer_axes[, 1:2] * max(marks$arrows$y) / max(peer_axes[, 2]))
    for (rows in split(1:150, iris$Species)) {
      outline <- marks$lines[marks$lines$col == points$col[rows[1]], c("x", "y")]
      group <- peer_scores[rows, 1:2]
      distances <- stats::mahalanobis(outline, colMeans(group), stats::cov(group))
      expect_equal(range(distances), rep(stats::qchisq(0.95, 2), 2))
    }
  }
})

test_that("the axes picture joins each row to its projection", {
  for (marks in both_marks(pca(case_b + 10), "axes")) {
    drops <- marks$segments[1:4, ]
    expect_equal(cbind(drops$x0, drops$y0), case_b + 10, ignore_attr = TRUE)
    expect_equal(c(drops$x, drops$y), rep(c(13, 7, 10, 10), 2))
    marks_at(marks$arrows, rbind(10 + 2 * sqrt(c(6, 6)), 10 + c(2, -2) * sqrt(2 / 3)))
  }
})

test_that("the outlier chart draws the statistics, their limits and the outliers' names", {
  fit <- pca(mtcars, k = 2)
  tests <- outliers(fit, alpha = 0.2)
  both <- both_marks(fit, "outliers", alpha = 0.2)
  for (marks in both) {
    points <- marks_at(marks$points, tests[c("t2", "q")])
    expect_identical(points$col == "#A3142D", tests$outlier)
    expect_equal(c(marks$rules$x[1], marks$rules$y[2]), c(tests$t2_limit[1], tests$q_limit[1]))
  }
  expect_setequal(both$base$text$label, rownames(tests)[tests$outlier])
})

test_that("the axes picture of a conditioned fit is without the conditions' effects", {
  fit <- suppressMessages(pca(iris, k = 2, condition = "Species"))
  left <- stats::residuals(stats::lm(as.matrix(iris[1:2]) ~ iris$Species))
  points <- drawn_marks(plot(fit, "axes", columns = 1:2, data = iris))$points
  marks_at(points, sweep(left, 2, colMeans(iris[1:2]), "+"))
})
