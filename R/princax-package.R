#' @section From a job to its call:
#' | To | Call |
#' |---|---|
#' | Fit a matrix, data frame, formula or sparse matrix | [pca()] |
#' | See which columns are fitted | [pca_columns] |
#' | Fit a text file or workbook | [pca_files] |
#' | Fit Parquet files, databases or Spark tables | [pca_sources] |
#' | Fit HDF5 matrices or PLINK genotypes | [pca_on_disk], [pca_genotypes] |
#' | Fit a single-cell experiment, or run scater on princax | [pca_param()] |
#' | Remove batches or covariates first | [pca_conditions] |
#' | Fit chunks as they come, or a published covariance | [pca_moments()] |
#' | Keep rows with gaps | [missing_values] |
#' | Fit factors beside numbers | [mixed_columns] |
#' | Print a fit | [print()][print.princax_pca()], [summary()][summary.princax_pca()] |
#' | Choose the number of components | [choose_k()], [explained_variance()] |
#' | Read the components | [variables()], [observations()], [confint()][confint.princax_pca()] |
#' | Relate them to batches, groups or covariates | [associations()] |
#' | Report a questionnaire | [adequacy()], [rotate_axes()] |
#' | Find unusual rows | [outliers()], [robust_pca] |
#' | Score new rows, and go back | [predict()][predict.princax_pca()], [reconstruct()] |
#' | Draw a figure | [plot()][plot.princax_pca()] |
#' | Go on in broom, recipes or vegan | [tidiers], [step_princax()], [vegan_methods] |
#' | Learn the algorithm | [steps], `vignette("lesson", package = "princax")` |
#'
#' @section Options:
#' * `princax.threads` (whole number): threads for the compiled code. The
#'   default is the number of cores that the process may use, within its
#'   container's CPU limit, at most 16, and at most `OMP_NUM_THREADS` or
#'   `OMP_THREAD_LIMIT` where those are set.
#' * `princax.memory` (number): the most bytes of a matrix on disk that a fit may
#'   hold; see [pca_on_disk].
#' * `princax.progress` (logical): whether work that lasts over two seconds
#'   shows its progress. The default is `interactive()`.
#'
#' @section Conditions:
#' Errors have class `princax_error`, warnings `princax_warning` and messages
#' `princax_message`.
#'
#' @useDynLib princax, .registration = TRUE
#' @importFrom Rcpp sourceCpp
"_PACKAGE"
