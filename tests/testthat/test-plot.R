draw_all_types <- function(fit, data, draw = plot, ...) {
  for (type in plot_types) {
    arguments <- switch(type,
      axes = list(data = data),
      outliers = list(k = length(fit$sdev)),
      associations = list(data = data.frame(order = seq_len(nrow(data))))
    )
    testthat::expect_silent(do.call(draw, c(list(fit, type), arguments, list(...))))
  }
}

test_that("every type draws for every kind of fit", {
  local_device()
  numbers <- as.matrix(iris[1:4])
  for (data in list(numbers * 1e200, numbers * 1e-200, numbers + 1e9, unname(numbers))) {
    draw_all_types(pca(data, k = 2), data)
  }
  draw_all_types(iris_fit(k = 2, weights = rep(0:2, 50), center = FALSE), iris)
  draw_all_types(rotate_axes(iris_fit(scale = TRUE), 2), iris)
  constant <- cbind(numbers, same = 7)
  draw_all_types(suppressWarnings(pca(constant, k = 2, scale = TRUE)), constant)
  for (missing in c("omit", "impute")) {
    draw_all_types(suppressMessages(pca(airquality, k = 2, missing = missing)), airquality)
  }
})

test_that("the usual graphical arguments work, and par() is left as it was", {
  local_device()
  set_by_any_plot <- c("usr", "xaxp", "yaxp")
  before <- graphics::par(no.readonly = TRUE)
  for (fit in list(iris_fit(k = 2), pca(iris[1:4], k = 2))) {
    draw_all_types(
      fit, iris,
      main = "Title", sub = "Small", xlab = expression(x^2), ylab = "y", col = 2, pch = 21, cex = 2,
      lwd = 2, lty = 2, xlim = c(-5, 5), las = 2, cex.axis = 0.7, bty = "n", bg = "grey"
    )
  }
  expect_error(plot(fit, panel.first = stop("halfway")), "halfway")
  after <- graphics::par(no.readonly = TRUE)
  kept <- setdiff(names(before), set_by_any_plot)
  expect_identical(after[kept], before[kept])
  expect_true(all(c("A", "B", "C") %in% drawn_text(plot(fit, main = "A", xlab = "B", ylab = "C"))))
  plot(fit, xlim = c(0, 10), ylim = c(0, 50), xaxs = "i", yaxs = "i")
  expect_equal(graphics::par("usr"), c(0, 10, 0, 50))
  plot(fit, log = "y")
  expect_true(graphics::par("ylog"))
})

test_that("each plot fills one panel of a layout, even a tiny one", {
  local_device(width = 4, height = 4)
  graphics::par(mfrow = c(4, 4))
  for (panel in 1:4) {
    plot(iris_fit(), type = plot_types[panel + 1], main = "Title")
    expect_identical(graphics::par("mfg")[1:2], c(1L, panel))
  }
})

test_that("scores have equal scales, and later points land on the same spots", {
  local_device(width = 8, height = 4)
  spots <- function() c(graphics::grconvertX(0:1, to = "in"), graphics::grconvertY(0:1, to = "in"))
  plot(iris_fit(), type = "scores", panel.last = during <- spots())
  expect_equal(spots(), during)
  expect_equal(during[2] - during[1], during[4] - during[3])
})

test_that("names are drawn as text, and long ones keep both ends", {
  x <- case_c
  colnames(x) <- c("100%s", "x^2[1]", paste0("first", strrep("-", 200), "last"))
  text <- drawn_text(plot(pca(x), type = "loadings"))
  expect_true(all(c("100%s", "x^2[1]") %in% text))
  expect_match(text, "^first-+\\.\\.\\.-+last$", all = FALSE)
})

test_that("a crowd is thinned without losing a lone point or touching the seed", {
  withr::local_seed(1)
  fit <- pca(rbind(matrix(stats::rnorm(1e5), ncol = 2), c(40, 0)))
  seed <- .Random.seed
  lines <- drawn_pdf(plot(fit, type = "scores", pch = 15))
  expect_identical(.Random.seed, seed)
  lefts <- as.numeric(sub(" .*", "", grep("^[0-9.]+ [0-9.]+ m$", lines, value = TRUE)))
  expect_lt(length(lefts), 5000)
  expect_identical(sum(lefts > 0.9 * max(lefts)), 1L)
})

test_that("a device without translucency still gets its points", {
  withr::local_postscript(withr::local_tempfile(fileext = ".ps"))
  expect_silent(plot(iris_fit(), type = "biplot"))
})

test_that("small fits draw what they can and refuse the rest", {
  local_device()
  one <- iris_fit(k = 1)
  for (type in c("scree", "cumulative", "loadings", "outliers")) expect_silent(plot(one, type))
  expect_equal(plot(one, "scores")$y, one$x[, 1])
  expect_refusal(plot(one, "biplot"), "two components")
  expect_refusal(plot(one, "axes"), "data = x")
  expect_refusal(plot(pca(cbind(1:3)), "axes"), "two columns")

  bare <- iris_fit(scores = FALSE)
  for (type in c("scree", "loadings", "circle")) expect_silent(plot(bare, type))
  expect_refusal(plot(bare, "scores"), "scores = TRUE")
  expect_refusal(plot(bare, "biplot"), "scores = TRUE")
})

test_that("bad arguments are refused by name", {
  local_device()
  fit <- iris_fit()
  expect_refusal(plot(fit, "pie"), "`type`")
  expect_refusal(plot(fit, "scores", 1:2), "unnamed")
  expect_refusal(plot(fit, ellipse = TRUE), "no argument `ellipse`")
  expect_refusal(plot(fit, k = 9), "`k`")
  expect_refusal(plot(fit, "scores", log = "x"), "negative")
  expect_refusal(plot(fit, "scores", colour = "Genus"), "`Genus`.*`Species`")
  bad <- list(
    components = c(1, 5), components = c(1, 1), components = 1:3, colour = 1:7, ellipse = 95,
    labels = 1:2, top = 0, scale = 2, xlim = c(0, NA), col = "no such colour", cex = -1, data = 1
  )
  for (i in seq_along(bad)) {
    expect_refusal(do.call(plot, c(list(fit, "biplot"), bad[i])), paste0("`", names(bad)[i], "`"))
  }
})

test_that("biplot() and screeplot() take the arguments of their prcomp methods", {
  local_device()
  fit <- pca(case_a, k = 3)
  expect_equal(stats::screeplot(fit, npcs = 2)$y, 100 * c(36, 25) / 91)
  expect_equal(stats::screeplot(fit, type = "l")$y, 100 * c(36, 25, 16) / 91)
  expect_equal(stats::biplot(fit, choices = 2:3, scale = 1)$x, fit$x[, 2] / fit$sdev[2])
  layers <- figure_of(fit, "biplot", col = c("grey", "red"))$layers
  expect_identical(c(layers$main$col, layers$arrows$col), c("grey", "red"))
})

test_that("autoplot() draws every type, from the same numbers as plot()", {
  skip_if_not_installed("ggplot2", "3.4.0")
  local_device()
  fit <- iris_fit(k = 2)
  draw_all_types(fit, iris, function(...) {
    chart <- ggplot2::autoplot(...)
    print(chart)
    shown <- plot(...)
    if (!identical(chart$data[names(shown)], shown)) stop("The two renderers differ.")
  })
  chart <- ggplot2::autoplot(fit, col = c("red", "blue", "gold")) + ggplot2::facet_wrap(~Species)
  points <- ggplot2::layer_data(chart, 3)
  expect_equal(points$x, fit$x[, 1])
  expect_identical(points$colour, rep(c("red", "blue", "gold"), each = 50))
  expect_identical(as.integer(points$PANEL), rep(1:3, each = 50))
  text <- drawn_text(print(ggplot2::autoplot(fit, "biplot")))
  expect_true(all(c(names(iris), "95% normal ellipses") %in% text))
})

test_that("a row of weight zero without scores leaves the other rows to plot", {
  withr::local_pdf(NULL)
  fit <- pca(replace(as.matrix(USArrests), 1, NA), 2, weights = c(0, rep(1, 49)))
  for (type in c("scores", "biplot", "outliers")) expect_no_error(plot(fit, type))
})
