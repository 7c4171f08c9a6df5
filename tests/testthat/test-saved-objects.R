# The files in saved/ come from released versions, and are never written again.

saved_files <- function(name) list.files(test_path("saved"), paste0("^", name), full.names = TRUE)

test_that("there is a saved file for every format version", {
  expect_length(saved_files("fits"), pca(case_b)$format_version)
  expect_length(saved_files("summary"), pca_moments(case_b)$format_version)
})

test_that("saved fits open whole and can be used", {
  withr::local_pdf(NULL)
  peer <- prcomp(iris[1:4], scale. = TRUE)
  air <- na.omit(with(airquality, cbind(Ozone, log(Wind), Temp, Day)))
  for (path in saved_files("fits")) {
    fits <- readRDS(path)
    expect_equal(abs(predict(fits$whole, iris)), abs(peer$x))
    expect_equal(fits$whole$aside$Species, iris$Species)
    expect_equal(fitted(fits$whole), as.matrix(iris[1:4]))
    expect_equal(fits$formula$sdev^2, eigen(cov.wt(air[, 1:3], air[, 4])$cov)$values[1:2])
    expect_equal(predict(fits$formula, airquality[-fits$formula$omitted, ]), fits$formula$x)
    expect_equal(fitted(fits$imputed)[[5, "b"]], 10, tolerance = 1e-6)
    expect_equal(predict(fits$rotated, iris), fits$rotated$x)
    expect_equal(sum(fits$rotated$sdev^2), sum(peer$sdev[1:2]^2))
    expect_equal(abs(predict(fits$summarised, iris[1:100, ])), abs(prcomp(iris[1:100, 1:4])$x))
    for (fit in fits) {
      expect_output(print(fit), "PCA of")
      expect_no_error(plot(fit))
      expect_equal(nrow(variables(fit)), length(fit$rotation))
    }
    expect_equal(nrow(outliers(fits$formula)), 116)
  }
})

test_that("every kind of saved fit gives the answers that it gave, and keeps its fields", {
  for (path in saved_files("answers")) {
    for (saved in readRDS(path)) {
      answers <- list(now = fit_answers(saved$fit), then = saved$answers)
      # Version 1 judged a row with gaps as if it were complete, which NEWS.md lists as a fault.
      filled <- saved$fit$imputed$row
      for (when in names(answers)[length(filled) > 0L && saved$fit$format_version == 1L]) {
        answers[[when]]$distances <- lapply(answers[[when]]$distances, `[`, -filled)
      }
      expect_equal(answers$now, answers$then)
      fields <- setdiff(names(saved$fit), c("format_version", "loadings"))
      expect_equal(unclass(open_fit(saved$fit))[fields], unclass(saved$fit)[fields])
      expect_output(print(saved$fit), "PCA of")
      expect_output(print(saved$summary), "Eigenvalue")
    }
  }
})

test_that("a version 1 fit is fitted again by the method that made it", {
  saved <- readRDS(test_path("saved", "answers-1.rds"))
  for (kind in c("given", "uncentred", "weighted", "formula")) {
    fit <- open_fit(saved[[kind]]$fit)
    again <- refit(fit, fitted_table(fit, saved_cars, environment()))
    expect_equal(again$sdev[seq_along(fit$sdev)], fit$sdev)
  }
  expect_true(is_self_scaled(open_fit(saved$weighted$fit)))
  expect_false(is_self_scaled(open_fit(saved$given$fit)))
})

test_that("a saved summary takes more rows and gives the fit of them all", {
  for (path in saved_files("summary")) {
    summary <- readRDS(path)
    expect_output(print(summary), "100 rows")
    expect_equal(pca(update(summary, iris[101:150, ]))$sdev, prcomp(iris[1:4])$sdev)
    expect_equal(pca(merge(pca_moments(iris[101:150, 4:1]), summary))$sdev, prcomp(iris[1:4])$sdev)
  }
})

test_that("an object from a later version is refused", {
  expect_refusal(predict(replace(pca(case_b), "format_version", 99L)), "Update princax")
  expect_refusal(pca(replace(pca_moments(case_b), "format_version", 99L)), "Update princax")
})

damages <- list(
  removed = function(value) NULL,
  text = function(value) "text",
  listed = function(value) list(value),
  short = function(value) if (length(dim(value)) == 2) value[, -1, drop = FALSE] else value[-1],
  long = function(value) if (length(dim(value)) == 2) rbind(value, value) else c(value, value, 99L),
  missing = function(value) if (is.numeric(value)) value * NA else NA
)

# The uses that end in an error of another class, for each field damaged in each way.
unclassed_errors <- function(object, uses) {
  grid <- expand.grid(field = names(object), damage = names(damages), use = names(uses))
  # Finding NA among the scores would cost each call a pass over them.
  grid <- grid[!(grid$field %in% c("x", "residual_norm") & grid$damage == "missing"), ]
  is_unclassed <- mapply(function(field, damage, use) {
    object[[field]] <- damages[[damage]](object[[field]])
    error <- tryCatch(suppressWarnings(suppressMessages(uses[[use]](object))), error = identity)
    inherits(error, "error") && !inherits(error, "princax_error")
  }, as.character(grid$field), as.character(grid$damage), as.character(grid$use))
  do.call(paste, grid[is_unclassed, ])
}

test_that("an edited fit gives a classed error or a result, never a crash", {
  withr::local_pdf(NULL)
  data <- cbind(USArrests, region = state.region)
  gappy <- replace(data, cbind(1, 2), NA)
  uses <- list(
    print = function(fit) capture.output(fit, summary(fit)),
    predict = function(fit) predict(fit, gappy, whiten = TRUE),
    residuals = function(fit) residuals(fit, data),
    fitted = fitted, outliers = outliers, observations = observations, rotate = rotate_axes,
    choose_k = function(fit) choose_k(fit, data = data),
    plot = function(fit) plot(fit, type = "scores")
  )
  fit <- suppressMessages(pca(data, 2, scale = TRUE, weights = 1:50))
  imputed <- suppressMessages(pca(gappy, 2, missing = "impute"))
  for (object in list(fit, rotate_axes(imputed))) {
    expect_equal(unclassed_errors(object, uses), character())
  }
  fit$rotation <- fit$rotation[-1, ]
  expect_refusal(predict(fit, data), "instead of editing")
})

test_that("an edited summary gives a classed error or a result, never a crash", {
  uses <- list(
    print = function(summary) capture.output(print(summary)),
    pca = pca, update = function(summary) update(summary, case_c),
    merge = function(summary) merge(summary, summary)
  )
  expect_equal(unclassed_errors(pca_moments(case_c), uses), character())
})
