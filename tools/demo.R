# Fits and plots an example and knits the lesson, into the folder given as the argument.
library(princax)

folder <- commandArgs(trailingOnly = TRUE)
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

fit <- pca(iris, scale = TRUE)
print(fit)

picture <- file.path(folder, "iris.png")
png(picture, width = 1800, height = 850, res = 150)
par(mfrow = c(1, 2))
plot(fit)
plot(fit, type = "biplot")
invisible(dev.off())

# Knitting writes beside its source, so it gets a copy of the installed one.
lesson <- file.path(folder, "lesson.Rmd")
installed <- system.file("doc", "lesson.Rmd", package = "princax", mustWork = TRUE)
stopifnot(file.copy(installed, lesson, overwrite = TRUE))
page <- rmarkdown::render(lesson, envir = new.env(), quiet = TRUE)

cat("\nPlot:   ", picture, "\nLesson: ", page, "\n", sep = "")
