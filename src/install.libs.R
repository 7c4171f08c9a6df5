# Installs the shared library as R would, and the lesson's source for its vignette to print.
install_files <- function(files, folder) {
  folder <- file.path(R_PACKAGE_DIR, folder) # nolint: object_usage_linter.
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  stopifnot(file.copy(files, folder, overwrite = TRUE))
}

install_files(Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds")), paste0("libs", R_ARCH))
install_files("solvers/lesson.cpp", "src/solvers")
