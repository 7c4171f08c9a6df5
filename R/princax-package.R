#' @section Options:
#' * `princax.threads` (whole number): threads for the compiled code. The
#'   default is the number of cores that the process may use, at most 8 and at
#'   most `OMP_NUM_THREADS` or `OMP_THREAD_LIMIT` where those are set.
#' * `princax.progress` (logical): whether work that lasts over two seconds
#'   shows its progress. The default is `interactive()`.
#'
#' @section Conditions:
#' Errors have class `princax_error`, warnings `princax_warning` and messages
#' `princax_message`.
#'
#' @useDynLib princax, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @keywords internal
"_PACKAGE"
