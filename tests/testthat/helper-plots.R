plot_types <- c(
  "scree", "cumulative", "scores", "loadings", "biplot", "circle", "axes", "outliers"
)

iris_fit <- function(...) suppressMessages(pca(iris, ...))

# A device that writes no file, and closes when the calling test ends.
local_device <- function(..., env = parent.frame()) {
  grDevices::pdf(NULL, ...)
  withr::defer(grDevices::dev.off(), env)
}

figure_of <- function(fit, type, ...) {
  princax:::make_figure(fit, princax:::figure_maker(type), list(...), parent.frame())
}

# The lines of an uncompressed PDF of what `code` draws.
drawn_pdf <- function(code) {
  path <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(path, force(code), compress = FALSE, useKerning = FALSE)
  iconv(readLines(path, warn = FALSE), "latin1", "UTF-8")
}

drawn_text <- function(code) {
  shown <- grep("\\) Tj$", drawn_pdf(code), value = TRUE)
  gsub("\\\\(.)", "\\1", sub("^[^(]*\\((.*)\\) Tj$", "\\1", shown))
}
