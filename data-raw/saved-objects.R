# Saves one object of each kind in the current format, for tests/testthat/test-saved-objects.R.
# Run it once for each new format version. The files of earlier versions stay as they are.
library(princax)

fit <- pca(iris, scale = TRUE)
summary <- pca_moments(iris[1:100, ])
fits <- list(
  whole = fit,
  formula = pca(~ Ozone + log(Wind) + Temp, airquality, k = 2, weights = "Day", missing = "omit"),
  imputed = pca(cbind(a = 1:5, b = c(2, 4, 6, 8, NA), c = 3 * (1:5)), 1, missing = "impute"),
  rotated = rotate_axes(fit, 2),
  summarised = pca(summary)
)

save_once <- function(object, name, version) {
  path <- sprintf("tests/testthat/saved/%s-%d.rds", name, version)
  if (!file.exists(path)) saveRDS(object, path)
}
save_once(fits, "fits", fit$format_version)
save_once(summary, "summary", summary$format_version)
