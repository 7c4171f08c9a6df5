# Makes the README's picture. Run from the package's top folder, with princax
# installed: Rscript data-raw/readme-biplot.R

fit <- princax::pca(iris, scale = TRUE)

grDevices::png("man/figures/README-biplot.png", width = 7, height = 4.8, units = "in", res = 110)
plot(fit, type = "biplot")
invisible(grDevices::dev.off())
