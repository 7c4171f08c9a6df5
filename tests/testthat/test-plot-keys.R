# A key shows what is drawn, and a facet its own rows.

inks <- c("#FF0000", "#00FF00", "#0000FF")
# Rows 102 and 143 of iris are equal, so they share a half.
half <- factor(1:150 %% 41 %% 2, labels = c("even", "odd"))

test_that("colours and symbols given row by row stay with their groups, in the key too", {
  fit <- iris_fit()
  style <- list(fit, "scores", colour = "Species")
  style[c("col", "pch")] <- list(inks[iris$Species], c(3, 6, 9)[iris$Species])
  for (legend in do.call(both_legends, style)) {
    expect_setequal(legend$text, c("Species", levels(iris$Species)))
    expect_equal(legend$points, data.frame(pch = c(3, 6, 9), col = inks), ignore_attr = TRUE)
  }
  for (marks in do.call(both_marks, style)) {
    points <- marks_at(marks$points, fit$x[, 1:2])
    expect_equal(points[c("col", "pch")], style[c("col", "pch")], ignore_attr = TRUE)
  }
})

test_that("symbols that vary within groups leave a key of colours alone", {
  fit <- iris_fit()
  pch <- as.integer(half)
  for (legend in both_legends(fit, "scores", col = inks, pch = pch)) {
    expect_identical(NROW(legend$points), 0L)
    expect_identical(legend$swatches, inks)
  }
  for (marks in both_marks(fit, "scores", col = inks, pch = pch)) {
    expect_equal(marks_at(marks$points, fit$x[, 1:2])$pch, pch)
  }
})

test_that("whatever the styles, each mark of a key is drawn", {
  fit <- iris_fit()
  gaps <- replace(as.character(iris$Species), 1:3, NA)
  styles <- list(
    list(pch = 1:2), list(pch = 4), list(pch = iris$Species), list(pch = c("a", "b", "c")),
    list(colour = gaps, pch = 1:3), list(colour = gaps, pch = c("a", "b", "c")),
    list(colour = gaps, col = inks), list(colour = "Species", col = 1:2)
  )
  for (style in styles) {
    marks <- do.call(both_marks, c(list(fit, "scores"), style))
    legends <- do.call(both_legends, c(list(fit, "scores"), style))
    for (side in names(marks)) {
      looks <- function(points) paste(points$pch, points$col)
      expect_setequal(looks(legends[[side]]$points), looks(marks[[side]]$points))
    }
  }
  filled <- drawn_marks(plot(fit, "scores", pch = 21, bg = inks))
  expect_identical(filled$key_points$bg, inks)
  expect_identical(marks_at(filled$points, fit$x[, 1:2])$bg, inks[iris$Species])
})

test_that("colours that vary within groups are drawn, and leave the key", {
  fit <- iris_fit()
  col <- inks[half]
  for (marks in both_marks(fit, "scores", colour = "Species", col = col)) {
    expect_identical(marks_at(marks$points, fit$x[, 1:2])$col, col)
  }
  for (legend in both_legends(fit, "scores", colour = "Species", col = col)) {
    expect_equal(legend$points$pch, c(16, 17, 15))
    expect_length(unique(legend$points$col), 1)
  }
})

test_that("keys and notes leave out what is not drawn", {
  fit <- pca(case_a, k = 2)
  for (legend in both_legends(fit, "outliers", alpha = 1e-4)) {
    expect_identical(legend$text, "Within limits")
  }
  unplaced <- pca(replace(as.matrix(USArrests), 1, NA), 2, weights = c(0, rep(1, 49)))
  for (legend in both_legends(unplaced, "scores", colour = c("gone", rep("here", 49)))) {
    expect_identical(legend$text, "here")
  }
  for (legend in both_legends(fit, "loadings", style = "lines", col = inks[1:2])) {
    expect_identical(legend$lines, inks[1:2])
    expect_identical(NROW(legend$points), 0L)
  }
  expect_no_match(figure_of(pca(case_a), "scree", k = 5, components = 1:2)$note, "dashed")
  expect_match(figure_of(fit, "scores", colour = c(NA, 1:7))$note, "Grey: no value")
})

test_that("a second factor gives the shapes, and has its own key", {
  fit <- iris_fit()
  for (style in list(list(shape = half, pch = c(1, 6)), list(shape = "half", pch = c(1, 6)))) {
    style <- c(list(fit, "scores", col = inks, data = data.frame(half)), style)
    for (marks in do.call(both_marks, style)) {
      points <- marks_at(marks$points, fit$x[, 1:2])
      expect_equal(points$pch, c(1, 6)[half])
      expect_identical(points$col, inks[iris$Species])
    }
    for (legend in do.call(both_legends, style)) {
      expect_identical(setdiff(legend$text, c("Species", "half")), levels(c(iris$Species, half)))
      expect_equal(legend$points$pch, c(1, 6))
      expect_identical(legend$swatches, inks)
    }
  }
  for (legend in both_legends(fit, "scores", pch = half, legend_title = c("Kind", "Half"))) {
    expect_true(all(c("Kind", "Half", "odd") %in% legend$text))
    expect_equal(legend$points$pch, 1:2)
  }
  for (legend in both_legends(fit, "scores", shape = "Species")) expect_length(legend$text, 4)
  expect_refusal(figure_of(fit, "scores", shape = 1:150), "`shape` has 150")
})

test_that("a legend moves below, and never takes a third of a narrow figure's width", {
  fit <- iris_fit()
  long <- paste("Iris", iris$Species, "Linnaeus")
  for (legend in both_legends(fit, "scores", colour = long)) expect_true(legend$is_below)
  for (colour in list("Species", iris$Petal.Width)) {
    for (legend in both_legends(fit, "scores", colour = colour, legend = "bottom")) {
      expect_true(legend$is_below)
    }
    for (legend in both_legends(fit, "scores", colour = colour, legend = "right")) {
      expect_false(legend$is_below)
      expect_lt(legend$share, 1 / 3)
    }
  }
  for (legend in both_legends(fit, "scores", legend = FALSE)) expect_length(legend$text, 0)
  expect_refusal(figure_of(fit, "scores", legend = "left"), "`legend`")
})

test_that("each facet outlines its own rows, with their weights", {
  skip_if_not_installed("ggplot2", "3.4.0")
  weights <- rep(c(1, 2, 5), 50)
  fit <- suppressMessages(pca(cbind(iris, half), weights = weights))
  for (colour in list("Species", FALSE, iris$Petal.Width)) {
    chart <- ggplot2::autoplot(fit, ellipse = 0.9, colour = colour) + ggplot2::facet_wrap(~half)
    outlines <- built_layers(chart, "GeomPath")[[1]]
    groups <- if (identical(colour, "Species")) iris$Species else 1
    members <- split(1:150, list(groups, half))
    outlines <- split(outlines[c("x", "y")], outlines[c("group", "PANEL")])
    expect_length(outlines, length(members))
    for (i in seq_along(members)) {
      own <- stats::cov.wt(fit$x[members[[i]], 1:2], weights[members[[i]]])
      distances <- stats::mahalanobis(outlines[[i]], own$center, own$cov)
      expect_equal(range(distances), rep(stats::qchisq(0.9, 2), 2))
    }
    panel <- ggplot2::ggplot_build(chart)$layout$panel_params[[1]]
    expect_true(all(findInterval(do.call(rbind, outlines)$y, panel$y.range) == 1))
  }
})

test_that("every mark of a row stands in that row's facet alone", {
  skip_if_not_installed("ggplot2", "3.4.0")
  states <- cbind(USArrests, region = state.region)
  fit <- suppressMessages(pca(states, scale = TRUE))
  facets <- ggplot2::facet_wrap(~region)
  chart <- ggplot2::autoplot(fit, "biplot", pch = 1:50 %% 7) + facets
  expect_equal(marks_at(built_layers(chart, "GeomPoint")[[1]], fit$x[, 1:2])$shape, 1:50 %% 7)
  text <- drawn_text(print(chart))
  expect_identical(anyDuplicated(text[text %in% state.name]), 0L)
  expect_gt(sum(text %in% state.name), 40)
  expect_identical(sum(text == "Murder"), 4L)

  for (type in list("scores", list("outliers", k = 2, labels = state.name[1:9]), "axes")) {
    chart <- do.call(ggplot2::autoplot, c(list(fit), type)) + facets
    for (marks in built_layers(chart, "GeomPlacedLabels")) {
      rows <- match(marks$label, state.name)
      if (!anyNA(rows)) expect_equal(as.integer(marks$PANEL), as.integer(state.region[rows]))
    }
    counts <- lapply(built_layers(chart, c("GeomPoint", "GeomSegment")), function(x) table(x$PANEL))
    for (count in Filter(function(count) sum(count) > 8, counts)) {
      expect_equal(c(count), c(table(state.region)), ignore_attr = TRUE)
    }
  }

  chart <- ggplot2::autoplot(pca(USArrests), data = states, newdata = states[1:3, ]) + facets
  new <- built_layers(chart, "GeomPoint")[[2]]
  expect_equal(as.integer(new$PANEL), as.integer(state.region[1:3]))
})

test_that("a column named like one of the figure's own makes the same facets as any other", {
  skip_if_not_installed("ggplot2", "3.4.0")
  fit <- pca(USArrests, scale = TRUE)
  built <- function(name) {
    data <- stats::setNames(data.frame(state.region), name)
    chart <- ggplot2::autoplot(fit, "biplot", colour = rep(c("a", "b"), 25), data = data)
    ggplot2::ggplot_build(chart + ggplot2::facet_wrap(ggplot2::vars(.data[[name]])))$data
  }
  expected <- built("region")
  for (name in c("x", "y", "x0", "key", "label", "weight")) expect_equal(built(name), expected)

  panels <- function(...) built_layers(ggplot2::autoplot(fit, "pairs", ...), "GeomPoint")
  expect_equal(panels(data = data.frame(down = 1:50, .down = 0)), panels())
})

test_that("groups too small for an ellipse get none, and no note", {
  expect_silent(figure <- figure_of(pca(case_b), "scores", colour = letters[1:4], ellipse = TRUE))
  expect_null(figure$note)
})
