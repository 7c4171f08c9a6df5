# Saves one object of each kind in the current format, for tests/testthat/test-saved-objects.R.
# Run it once for each new format version. The files of earlier versions stay as they are.
library(princax)
source("tests/testthat/helper-saved.R")

save_once <- function(object, name, version) {
  path <- sprintf("tests/testthat/saved/%s-%d.rds", name, version)
  if (!file.exists(path)) saveRDS(object, path, compress = "xz")
}

fit <- pca(iris, scale = TRUE)
summary <- pca_moments(iris[1:100, ])
fits <- list(
  whole = fit,
  formula = pca(~ Ozone + log(Wind) + Temp, airquality, k = 2, weights = "Day", missing = "omit"),
  imputed = pca(cbind(a = 1:5, b = c(2, 4, 6, 8, NA), c = 3 * (1:5)), 1, missing = "impute"),
  rotated = rotate_axes(fit, 2),
  summarised = pca(summary)
)
save_once(fits, "fits", fit$format_version)
save_once(summary, "summary", summary$format_version)

# Every kind of fit, with the answers that this version gives for it.
cars <- saved_cars
gappy <- replace(cars, cbind(c(2L, 9L, 20L), c(1L, 3L, 4L)), NA)
weights <- rep(0:3, 8L)
files <- file.path(tempdir(), c("cars-1.csv", "cars-2.csv"))
utils::write.csv(gappy[1:16, ], files[1L])
utils::write.csv(gappy[17:32, ], files[2L])
kinds <- list(
  given = pca(cars, center = 1:7, scale = 7:1),
  uncentred = pca(cars, 3, center = FALSE, scores = FALSE),
  weighted = pca(cars, scale = TRUE, weights = weights),
  omitted = pca(gappy, 3, missing = "omit"),
  imputed = pca(gappy, 2, scale = TRUE, missing = "impute"),
  rotated = rotate_axes(pca(gappy, scale = TRUE, weights = weights, missing = "omit"), 2),
  formula = pca(~ I(mpg - mean(mpg)) + poly(hp, 2) + scale(wt) + disp:drat, cars, scale = TRUE),
  summarised = pca(pca_moments(gappy, weights = weights, missing = "omit")),
  streamed = pca(files, 3, missing = "omit", scores = TRUE),
  published = pca(pca_moments(covariance = stats::cov.wt(cars[1:7])))
)
if (fit$format_version >= 2L) {
  kinds <- c(kinds, list(
    oblique = rotate_axes(pca(cars, scale = TRUE), 2, "promax"),
    mixed = pca(cars, scale = TRUE, factors = "include"),
    robust = pca(cars, 2, robust = TRUE),
    conditioned = pca(cars, scale = TRUE, condition = "gearbox"),
    filled = pca(gappy, 3, missing = "mean")
  ))
}
answered <- lapply(kinds, function(fit) {
  list(fit = fit, summary = summary(fit), answers = fit_answers(fit))
})
save_once(answered, "answers", fit$format_version)
