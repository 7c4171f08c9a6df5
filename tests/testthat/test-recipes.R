skip_if_not_installed("recipes")

car_recipe <- function(step, ..., data = mtcars) {
  step(recipes::recipe(mpg ~ ., data), recipes::all_numeric_predictors(), ..., id = "step")
}

test_that("the step gives step_pca()'s columns and tables", {
  options <- list(center = TRUE, scale. = TRUE)
  sizes <- list(list(num_comp = 3), list(threshold = 0.9), list(num_comp = 99), list(num_comp = 0))
  for (size in c(sizes, list(list(prefix = "axis", keep_original_cols = TRUE)))) {
    prepare <- function(step) {
      recipes::prep(do.call(car_recipe, c(step, size, options = list(options))), mtcars[1:24, ])
    }
    ours <- prepare(step_princax)
    theirs <- prepare(recipes::step_pca)
    baked <- lapply(list(ours, theirs), recipes::bake, mtcars[25:32, ])
    expect_equal(abs(baked[[1L]]), abs(baked[[2L]]))
    for (type in c("coef", "variance")) {
      tables <- lapply(list(ours, theirs), recipes::tidy, 1L, type = type)
      both <- merge(tables[[1L]], tables[[2L]], by = c("terms", "component", "id"))
      expect_identical(nrow(both), nrow(tables[[1L]]))
      expect_equal(abs(both$value.x), abs(both$value.y))
    }
  }
})

test_that("inside resampling each fold is fitted on its own rows", {
  skip_if_not_installed("rsample")
  recipe <- car_recipe(step_princax, num_comp = 2)
  for (split in withr::with_seed(1, rsample::vfold_cv(mtcars, 3L))$splits) {
    peer <- prcomp(rsample::analysis(split)[-1L])
    baked <- recipes::bake(recipes::prepper(split, recipe), rsample::assessment(split))
    expected <- predict(peer, rsample::assessment(split))[, 1:2]
    expect_equal(abs(as.matrix(baked[-1L])), abs(expected), ignore_attr = TRUE)
  }
})

test_that("the step can be tuned, printed and weighted", {
  recipe <- car_recipe(step_princax, num_comp = quote(tune()))
  expect_identical(generics::tunable(recipe)$name, c("num_comp", "threshold"))
  expect_true("princax" %in% generics::required_pkgs(recipe))
  expect_identical(recipes::tidy(recipe, 1L)$terms, "recipes::all_numeric_predictors()")
  printed <- capture.output(messages <- capture_messages(print(recipe)))
  expect_match(c(printed, messages), "Principal components", all = FALSE)
  recipe$steps[[1L]] <- update(recipe$steps[[1L]], num_comp = 1)
  expect_named(recipes::bake(recipes::prep(recipe), mtcars[0L, ]), c("mpg", "PC1"))

  weighted <- mtcars
  weighted$count <- recipes::frequency_weights(rep(1:4, 8L))
  fit <- recipes::prep(car_recipe(step_princax, data = weighted))$steps[[1L]]$res
  expect_equal(fit$sdev^2, eigen(cov.wt(mtcars[-1L], rep(1:4, 8L))$cov)$values[1:5])
})

test_that("the step refuses what it cannot do", {
  expect_refusal(step_princax(mtcars), "`recipe`")
  expect_refusal(car_recipe(step_princax, options = list(k = 2)), "`k`")
  expect_error(recipes::prep(car_recipe(step_princax, threshold = 2)), "`threshold`")
  expect_error(recipes::prep(step_princax(recipes::recipe(~., iris), 1:5)), "`Species`")
})
