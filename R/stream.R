# A stream hands over the rows of a source a chunk at a time:
#   each_chunk  a function that calls `visit(chunk, fraction, origin)` on every chunk; `fraction`
#               of the source is then done, and `origin` names the file, where there is one
#   repeatable  whether each_chunk() can be called twice
#   ordered     whether the rows come in an order that the user knows
#   context     what to say before another package's error, which then gets our class
stream_source <- function(each_chunk, repeatable = TRUE, ordered = TRUE, context = NULL) {
  stream <- list(each_chunk = each_chunk, repeatable = repeatable, ordered = ordered)
  if (!is.null(context)) {
    stream$each_chunk <- function(visit) explain_errors(each_chunk(visit), context)
  }
  new_source(
    fit = function(request) fit_stream(stream, request),
    add_to = function(moments, weights, missing) add_stream(moments, stream, weights, missing),
    predict = function(fit, how) predict_stream(fit, stream, how)
  )
}

# About 20 MB of doubles: enough to hide the cost of a merge, which is d^3.
rows_per_chunk <- function(d) {
  ceiling(max(2.5e6 / max(d, 1), 4 * d))
}

fit_stream <- function(stream, request) {
  once <- "This source can be read only once. Use `predict()` on each chunk afterwards."
  check_summary_request(request, if (!stream$repeatable) once)
  first <- if (isTRUE(request$scores)) new_fingerprints()
  moments <- add_stream(new_moments(), stream, request$weights, request$missing, first$add)
  if (moments$omitted > 0) announce_omitted(moments$omitted, moments$rows)
  fit <- fit_moments(moments, request)
  if (is.null(first)) fit else add_scores(fit, stream, request, first)
}

add_stream <- function(moments, stream, weights, missing, watch = NULL) {
  walk_stream(stream, weights, function(chunk, weights) {
    table <- chunk_table(chunk, weights)
    moments <<- add_chunk(moments, table, missing)
    if (!is.null(watch)) watch(table)
  })
  moments
}

# Calls `use(chunk, weights)` on each chunk that has rows. It shows progress, cuts a vector of
# weights to the chunk, and says where in the stream an error arose.
walk_stream <- function(stream, weights, use) {
  weights <- new_weight_cutter(weights, stream$ordered)
  progress <- new_progress("pca")
  on.exit(progress())
  seen <- 0
  seen_in_origin <- 0
  last_origin <- NULL
  stream$each_chunk(function(chunk, fraction = NA, origin = NULL) {
    if (!identical(origin, last_origin)) seen_in_origin <<- 0
    last_origin <<- origin
    if (NROW(chunk) == 0L) {
      return()
    }
    own_weights <- weights$cut(chunk, seen)
    withCallingHandlers(
      use(chunk, own_weights),
      princax_error = function(error) abort_in_chunk(error, seen_in_origin, origin)
    )
    seen <<- seen + NROW(chunk)
    seen_in_origin <<- seen_in_origin + NROW(chunk)
    progress(fraction, count_of(seen, "row"))
  })
  weights$check(seen)
}

abort_in_chunk <- function(error, rows_before, origin) {
  place <- c(
    if (rows_before > 0) paste("the chunk after row", format_count(rows_before)),
    if (!is.null(origin)) describe(origin)
  )
  if (!is.null(place)) abort("In ", paste(place, collapse = " of "), ": ", conditionMessage(error))
}
