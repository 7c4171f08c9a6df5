# New rows, chosen labels, spectra, heat maps, pairs, contributions and mixed fits.

y_names <- function(marks) {
  ticks <- marks$ticks[marks$ticks$side == 2, ]
  ticks$label[order(-ticks$at)]
}

test_that("labels are the user's choice of rows, or the user's text", {
  fit <- pca(USArrests, k = 2, scale = TRUE)
  shown <- function(...) drawn_marks(plot(fit, ...))$text$label
  for (type in c("scores", "outliers")) {
    expect_setequal(shown(type, labels = c("Ohio", "Utah")), c("Ohio", "Utah"))
    expect_identical(shown(type, labels = "Ohio"), "Ohio")
    expect_setequal(shown(type, labels = USArrests$Murder > 16), c("Georgia", "Mississippi"))
    expect_identical(shown(type, labels = c("first", rep(NA, 49))), "first")
    expect_null(shown(type, labels = FALSE))
  }
  expect_setequal(shown("outliers", labels = state.abb), state.abb[outliers(fit)$outlier])
  chosen <- shown("circle", labels = c(Rape = "R"), top = c("Rape", "Murder"))
  expect_setequal(chosen, c("R", "Murder"))
  expect_setequal(shown("biplot", labels = FALSE, arrow_labels = letters[1:4]), letters[1:4])
  expect_identical(y_names(drawn_marks(plot(fit, "loadings", labels = letters[1:4]))), letters[1:4])
  expect_refusal(shown("circle", labels = c(Theft = "T")), "`labels`")
  expect_refusal(shown("circle", top = "Theft"), "`top`")
})

test_that("new rows are crosses beside the fitted ones, in their group's colour", {
  new <- seq(1, 150, by = 10)
  fit <- suppressMessages(pca(iris[-new, ], k = 2))
  placed <- scale(iris[new, 1:4], colMeans(iris[-new, 1:4]), FALSE) %*% fit$rotation
  col <- c("#FF0000", "#00FF00", "#0000FF")
  for (type in c("scores", "biplot", "pairs")) {
    for (marks in both_marks(fit, type, newdata = iris[new, ], col = col)) {
      crosses <- marks$points[marks$points$pch == 4, ]
      expect_identical(c(nrow(crosses), nrow(marks$points)), c(15L, 150L))
      expect_identical(marks_at(crosses, placed)$col, col[iris$Species[new]])
    }
  }
  for (legend in both_legends(fit, "scores", newdata = as.matrix(iris[new, 1:4]))) {
    expect_identical(utils::tail(legend$text, 2), c("Fitted rows", "New rows"))
    expect_equal(legend$points$pch, c(16, 4))
  }
  along <- drawn_marks(plot(fit, "scores", components = 2, newdata = iris[new, ]))$points
  marks_at(along, cbind(135 + 1:15, placed[, 2]))
  expect_refusal(figure_of(fit, "scores", newdata = iris[0, ]), "`newdata`")

  tests <- outliers(fit, iris[new, ])
  for (marks in both_marks(fit, "outliers", newdata = iris[new, ])) {
    expect_false(any(marks_at(marks$points, tests[c("t2", "q")])$pch == 1))
    expect_equal(marks_at(marks$points, outliers(fit)[c("t2", "q")])$pch, rep(1, 135))
    expect_equal(c(marks$rules$x[1], marks$rules$y[2]), c(tests$t2_limit[1], tests$q_limit[1]))
  }
})

test_that("supplementary variables stand at their correlations on the circle", {
  fit <- pca(mtcars[-(1:2)], scale = TRUE)
  both <- both_marks(fit, "circle", components = 3:2, newdata = mtcars[1:2])
  for (marks in both) {
    added <- marks_at(marks$arrows, stats::cor(mtcars[1:2], fit$x[, 3:2]))
    expect_identical(sum(marks$arrows$col == added$col[1]), 2L)
  }
  expect_setequal(both$base$text$label, names(mtcars))
})

test_that("a few more variables than usual are all shown, and each component names its own", {
  biplot <- drawn_marks(plot(pca(mtcars, scale = TRUE), "biplot"), 3.4, 3.4)
  expect_identical(nrow(biplot$arrows), 11L)
  expect_true(all(names(mtcars) %in% biplot$text$label))

  skip_if_not_installed("FactoMineR")
  utils::data("wine", package = "FactoMineR", envir = environment())
  correlations <- abs(stats::cor(wine[-(1:2)], stats::prcomp(wine[-(1:2)], scale. = TRUE)$x[, 1:2]))
  strongest <- rownames(correlations)[apply(-correlations, 2, order)[1:5, ]]
  circle <- drawn_marks(plot(pca(wine[-(1:2)], scale = TRUE), "circle"), 3.4, 3.4)
  expect_true(all(strongest %in% circle$text$label))
  expect_identical(nrow(circle$text), nrow(circle$arrows))
})

test_that("spectra's loadings are lines over their wavelengths, and other columns' are bars", {
  withr::local_seed(1)
  smooth <- matrix(stats::rnorm(30), 10) %*% t(stats::poly(1:80, 3))
  rough <- matrix(stats::rnorm(800), 10)
  named <- function(x, names) pca(`colnames<-`(x, names), k = 2)
  waves <- seq(900, by = 2, length.out = 80)
  for (names in list(waves, paste(waves, "nm"), paste0("NIR.", waves, ".nm"), paste0("X", waves))) {
    fit <- named(rough, names)
    for (marks in both_marks(fit, "loadings")) {
      expect_equal(cbind(marks$lines$x, marks$lines$y), unname(cbind(waves, c(fit$rotation))))
    }
  }
  main <- function(...) figure_of(named(...), "loadings")$layers$main
  expect_identical(figure_of(named(rough, paste(waves, "nm")), "loadings")$xlab, "Wavelength (nm)")
  expect_equal(main(rough, 4 - 1:80 / 10)$data$x[1:80], 4 - 1:80 / 10)
  expect_identical(main(smooth, paste0("V", 1:80))$kind, "line")
  expect_identical(main(rough, paste0("gene", 1:80))$kind, "bars")
  expect_identical(main(rough, sort(sample(1e5, 80)))$kind, "bars")
  expect_identical(figure_of(named(rough, waves), "loadings", top = 5)$layers$main$kind, "bars")
})

test_that("a rotated fit's plots have psych's loadings, and many items make a heat map", {
  skip_if_not_installed("psych")
  items <- stats::na.omit(psych::bfi[1:25])
  fit <- rotate_axes(pca(items, scale = TRUE), 5)
  expected <- unname(unclass(psych::principal(items, 5)$loadings))
  expected <- expected %*% diag(sign(colSums(expected * fit$rotation)))
  bars <- drawn_marks(plot(fit, "loadings", top = Inf))$rect
  expect_equal(bars$x, c(expected[, 1:2]), tolerance = 0.005)
  arrows <- drawn_marks(plot(fit, "biplot", top = names(items), components = c(1, 5)))$arrows
  tips <- cbind(arrows$x, arrows$y)
  expect_equal(tips / max(tips), expected[, c(1, 5)] / max(expected[, 1]), tolerance = 0.005)

  both <- both_marks(fit, "loadings", components = 1:5)
  rows <- match(y_names(both$base), names(items))
  expect_false(is.unsorted(max.col(abs(expected[rows, ]))))
  text <- marks_at(both$base$text, cbind(rep(1:5, each = 25), 25:1))$label
  expect_lt(max(abs(as.numeric(text) - expected[rows, ])), 0.007)
  for (marks in both) {
    parts <- grDevices::col2rgb(marks_at(marks$rect, cbind(rep(1:5, each = 25), 25:1) + 0.5)$col)
    expect_gt(stats::cor(parts["blue", ] - parts["red", ], c(expected[rows, ])), 0.99)
  }
  expect_true("0.81" %in% drawn_text(print(ggplot2::autoplot(fit, "loadings", style = "heatmap"))))
})

test_that("a scree of eigenvalues has the curve of parallel analysis", {
  fit <- pca(mtcars, scale = TRUE)
  withr::local_seed(1)
  noise <- replicate(400, eigen(stats::cor(matrix(stats::rnorm(352), 32)), TRUE, TRUE)$values)
  for (marks in both_marks(fit, "scree", parallel = TRUE, k = "parallel")) {
    expect_equal(marks$rect$y, eigen(stats::cor(mtcars))$values)
    expect_equal(marks$lines$y, apply(noise, 1, stats::quantile, 0.95), tolerance = 0.04)
    expect_identical(marks$rules$x, 2.5)
  }
  rotated <- drawn_marks(plot(rotate_axes(fit, 3), "lines", eigenvalues = TRUE))
  expect_equal(rotated$lines$y[1:3], eigen(stats::cor(mtcars))$values[1:3])
  expect_refusal(figure_of(pca(case_b * 1e200), "scree", eigenvalues = TRUE), "beyond")
})

test_that("pairs have a panel for each two components", {
  fit <- iris_fit()
  pairs <- utils::combn(4, 2)
  marks <- drawn_marks(plot(fit, "pairs", ellipse = TRUE))
  panels <- split(marks$points, marks$points$panel)
  expect_length(panels, 6)
  for (i in 1:6) marks_at(panels[[i]], fit$x[, pairs[, i]])
  expect_identical(nrow(marks$lines), 6L * 3L * 121L)

  skip_if_not_installed("ggplot2", "3.4.0")
  points <- built_layers(ggplot2::autoplot(fit, "pairs", components = 2:4), "GeomPoint")[[1]]
  panels <- split(points, points$PANEL, drop = TRUE)
  expect_identical(names(panels), c("1", "3", "4"))
  for (i in 1:3) marks_at(panels[[i]], fit$x[, pairs[, 3 + i]])
  expect_refusal(figure_of(iris_fit(k = 1), "pairs"), "two components")
})

test_that("contributions to a component are its squared loadings, largest first", {
  parts <- sort(100 * stats::prcomp(mtcars, scale. = TRUE)$rotation[, 2]^2, decreasing = TRUE)
  both <- both_marks(pca(mtcars, scale = TRUE), "contributions", components = 2)
  expect_identical(y_names(both$base), names(parts))
  for (marks in both) {
    expect_equal(marks$rect$x, unname(parts))
    expect_equal(marks$rules$x, c(0, 100 / 11))
  }
})

test_that("contributions to an alarm add up to its statistics and show the faulty column", {
  fit <- pca(mtcars, k = 3, scale = TRUE)
  new <- mtcars[1:4, ]
  new$drat[3] <- 9
  tests <- outliers(fit, new)[3, ]
  both <- both_marks(fit, "contributions", newdata = new)
  for (marks in both) {
    parts <- matrix(marks$rect$x, 11)
    expect_equal(colSums(parts), c(tests$t2 / tests$t2_limit, tests$q / tests$q_limit))
    expect_identical(y_names(both$base)[which.max(parts[, 2])], "drat")
  }
  air <- suppressMessages(pca(airquality[1:4], missing = "omit", scale = TRUE))
  tests <- outliers(air, k = 2)["117", ]
  for (row in list(117, "117")) {
    bars <- figure_of(air, "contributions", row = row, k = 2)$layers$main$data
    expect_equal(sum(bars$x[5:8]), tests$q / tests$q_limit)
  }
  expect_refusal(figure_of(air, "contributions", row = 5, k = 2), "`row`.*omitted")
  expect_refusal(figure_of(air, "contributions", k = 2), "`row`")
  expect_refusal(figure_of(fit, "contributions", row = 1), "`data`")
})

test_that("the associations' cells hold lm()'s R squared", {
  fit <- pca(USArrests, scale = TRUE)
  about <- data.frame(state.area, state.name, state.region)
  marks <- drawn_marks(plot(fit, "associations", data = about, components = c(1, 3)))
  expect_identical(y_names(marks), c("state.region", "state.area"))
  expect_identical(subset(marks$ticks, side == 1)$label, c("PC1", "PC3"))
  cells <- expand.grid(row = 2:1, column = 1:2)
  r2 <- mapply(function(row, column) {
    summary(stats::lm(fit$x[, c(1, 3)[column]] ~ about[[c(1, 3)[row]]]))$r.squared
  }, cells$row, cells$column)
  text <- marks_at(marks$text, cells[2:1])$label
  expect_identical(sub("*", "", text, fixed = TRUE), sprintf("%.2f", r2))
  for (marks in both_marks(fit, "associations", data = about, components = c(1, 3))) {
    red <- grDevices::col2rgb(marks_at(marks$rect, cells[2:1] + 0.5)$col)["red", ]
    expect_identical(order(-red), order(r2))
  }
  expect_identical(drawn_marks(plot(iris_fit(), "associations"))$text$label[1], "0.93*")
  expect_refusal(figure_of(fit, "associations"), "`data`")
  expect_refusal(figure_of(fit, "associations", data = about[2]), "names the rows")
})

test_that("a mixed fit's levels stand at the means of their rows", {
  cars <- transform(mtcars[c("mpg", "hp", "wt", "cyl")], cyl = factor(cyl))
  fit <- pca(cars, scale = TRUE, factors = "include")
  means <- rowsum(fit$x[, 1:2], cars$cyl) / c(table(cars$cyl))
  for (type in c("scores", "biplot")) {
    both <- both_marks(fit, type)
    for (marks in both) expect_equal(marks_at(marks$points, means)$pch, rep(10, 3))
    expect_true(all(paste("cyl:", c(4, 6, 8)) %in% both$base$text$label))
  }
  expect_identical(nrow(both$base$arrows), 3L)
  expect_identical(nrow(drawn_marks(plot(fit, "scores", levels = FALSE))$points), 32L)
  only_factors <- pca(as.data.frame(Titanic)[1:3], scale = TRUE, factors = "include")
  expect_null(drawn_marks(plot(only_factors, "biplot"))$arrows)
})
