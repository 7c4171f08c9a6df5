# Whatever can be given as data becomes a source, which is three functions:
#   fit(request)                          the fit, for pca()
#   add_to(moments, weights, missing)     the summary with these rows added, for
#                                         pca_moments() and update()
#   predict(fit, how)                     the scores; `how` has predict()'s arguments
#
# A new source is a method of as_source() in a file of its own. Most return
# memory_source() or stream_source(), which supply all three.
as_source <- function(x) {
  UseMethod("as_source")
}

new_source <- function(fit, add_to, predict) {
  list(fit = fit, add_to = add_to, predict = predict)
}

#' @export
as_source.default <- function(x) {
  memory_source(x)
}

# `rows` is anything that as_table() takes. R evaluates it on first use, so a
# file is not read for a call that is refused.
memory_source <- function(rows) {
  new_source(
    fit = function(request) fit_in_memory(rows, request),
    add_to = function(moments, weights, missing) add_chunk(moments, rows, weights, missing),
    predict = function(fit, how) predict_rows(fit, rows, how)
  )
}
