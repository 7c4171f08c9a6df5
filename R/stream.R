# A stream hands over the rows of a source a chunk at a time:
#   each_chunk  a function that calls `visit(chunk, fraction, origin)` on every
#               chunk; `fraction` of the source is then done, and `origin` names
#               the file, where there is one
#   repeatable  whether each_chunk() can be called twice
#   ordered     whether the rows come in an order that the user knows
new_stream <- function(each_chunk, repeatable, ordered = TRUE) {
  list(each_chunk = each_chunk, repeatable = repeatable, ordered = ordered)
}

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
  each_chunk <- function(visit) {
    while (!is.null(chunk <- x())) visit(chunk)
  }
  stream_source(new_stream(each_chunk, repeatable = FALSE))
}

# About 20 MB of doubles: enough to hide the cost of a merge, which is d^3.
rows_per_chunk <- function(d) {
  ceiling(max(2.5e6 / max(d, 1), 4 * d))
}

# Calls `use(chunk, weights, rows_before)` on each chunk. It shows progress, cuts
# a vector of weights to the chunk, and says where in the stream an error arose.
walk_stream <- function(stream, weights, use) {
  by_position <- !is.null(weights) && !is.character(weights)
  if (by_position && !stream$ordered) abort_unordered_weights()
  progress <- new_progress("pca")
  on.exit(progress())
  seen <- 0
  seen_in_origin <- 0
  last_origin <- NULL
  stream$each_chunk(function(chunk, fraction = NA, origin = NULL) {
    if (!identical(origin, last_origin)) seen_in_origin <<- 0
    last_origin <<- origin
    rows <- NROW(chunk)
    if (by_position && seen + rows > length(weights)) abort_weight_count(weights, "more")
    withCallingHandlers(
      use(chunk, if (by_position) weights[seen + seq_len(rows)] else weights, seen),
      princax_error = function(error) abort_in_chunk(error, seen_in_origin, origin)
    )
    seen <<- seen + rows
    seen_in_origin <<- seen_in_origin + rows
    progress(fraction, count_of(seen, "row"))
  })
  if (by_position && seen < length(weights)) abort_weight_count(weights, format_count(seen))
}

abort_in_chunk <- function(error, rows_before, origin) {
  if (rows_before > 0 || !is.null(origin)) {
    place <- c(
      if (rows_before > 0) paste("the chunk after row", format_count(rows_before)),
      if (!is.null(origin)) describe(origin)
    )
    abort("In ", paste(place, collapse = " of "), ": ", conditionMessage(error))
  }
}

abort_unordered_weights <- function() {
  abort("The rows of this table have no fixed order, so `weights` must name one of its columns.")
}

abort_weight_count <- function(weights, rows) {
  abort(
    "`weights` has ", count_of(length(weights), "value"), ", but the data have ", rows,
    " rows. Give one for each row, or a column's name."
  )
}

add_stream <- function(moments, stream, weights, missing) {
  walk_stream(stream, weights, function(chunk, weights, rows_before) {
    moments <<- add_chunk(moments, chunk, weights, missing)
  })
  moments
}

# Another package's error, classed and put in context.
explain_reader_errors <- function(code, context) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "princax_error")) abort(context, ": ", trimws(conditionMessage(error)))
  })
}
