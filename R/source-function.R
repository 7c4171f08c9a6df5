#' @export
as_source.function <- function(x) { # nolint: object_name_linter.
  # pca(df) finds stats::df() when no data frame has that name.
  defaults <- as.list(formals(x))
  required <- setdiff(names(defaults)[!nzchar(vapply(defaults, deparse1, ""))], "...")
  if (length(required) > 0L) {
    abort(
      "`x` is a function that needs ", enumerate(required), ". Give the data, or a function ",
      "without arguments that returns the next chunk."
    )
  }
  stream_source(function(visit) while (!is.null(chunk <- x())) visit(chunk), repeatable = FALSE)
}
