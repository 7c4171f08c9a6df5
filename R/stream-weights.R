# Deals a vector of weights out to the chunks: `cut(chunk, rows_before)` gives a chunk its own, and
# `check(rows)` confirms at the end that each row got the weight that it would get in memory.
new_weight_cutter <- function(weights, ordered) {
  if (is.null(weights) || is.character(weights)) {
    return(list(cut = function(...) weights, check = function(rows) NULL))
  }
  if (!ordered) abort_unordered_weights()
  names <- names(weights)
  row_names <- as.character(seq_along(names))
  has_row_names <- FALSE
  dealt <- seq_along(names)
  cut <- function(chunk, rows_before) {
    rows <- rows_before + seq_len(NROW(chunk))
    if (rows_before + NROW(chunk) > length(weights)) abort_weight_count(weights, "more")
    own <- if (!is.null(names)) given_row_names(chunk)
    if (is.null(own)) {
      return(unname(weights[rows]))
    }
    has_row_names <<- TRUE
    row_names[rows] <<- own
    if (!identical(own, names[rows]) && all(own %in% names)) dealt[rows] <<- match(own, names)
    unname(weights[dealt[rows]])
  }
  check <- function(rows) {
    if (rows < length(weights)) abort_weight_count(weights, format_count(rows))
    due <- match_weights(names, list(n = rows, row_names = if (has_row_names) row_names))
    if (any(dealt != if (is.null(due)) seq_along(names) else due)) {
      abort("`weights` is named after some rows only. Correct the names, or `unname()` it.")
    }
  }
  list(cut = cut, check = check)
}

abort_unordered_weights <- function() {
  abort(
    "The rows of this table have no fixed order, so `weights` must name one of its columns. ",
    "Files have an order if they are listed with part-2 before part-10."
  )
}

abort_weight_count <- function(weights, rows) {
  abort(
    "`weights` has ", count_of(length(weights), "value"), ", but the data have ", rows,
    " rows. Give one for each row, or a column's name."
  )
}
