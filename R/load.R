.onLoad <- function(libname, pkgname) {
  # The choice of solver weighs LAPACK, whose speed follows the BLAS's.
  tuned <- "openblas|mkl|blis|atlas|flexiblas|accelerate|veclib|armpl"
  cpp_set_tuned_blas(grepl(tuned, extSoftVersion()[["BLAS"]], ignore.case = TRUE))
}
