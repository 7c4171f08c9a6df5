# The rows of a fit. "Fitted rows" are all that were not omitted, those of weight zero too.
# Beside the fields that ?pca documents:
#   count      how many fitted rows there are
#   effective  Kish's sum(w)^2 / sum(w^2): so many equal weights would give as precise a mean
#   weighted   whether the rows had weights, which a summary does not keep
#   dropped    how many rows were omitted
#   labels     the names of the set-aside columns
#   conditions those of the fitted rows, if the fit has any: see condition.R
new_rows <- function(n, weights = NULL, aside = NULL, omitted = integer(), imputed = NULL,
                     summarised = NULL) {
  rows <- list(
    n = n, weights = weights, aside = aside, omitted = omitted, imputed = imputed,
    summarised = summarised, count = n, effective = as.double(n), weighted = !is.null(weights),
    dropped = length(omitted), labels = as.character(names(aside))
  )
  if (!is.null(weights)) {
    relative <- relative_weights(weights)
    rows[c("count", "effective")] <- list(length(weights), sum(relative)^2 / sum(relative^2))
  }
  if (!is.null(summarised)) {
    rows[c("weighted", "dropped", "labels")] <- summarised[c("weighted", "omitted", "aside")]
    if (rows$weighted) rows$effective <- summarised$effective_rows
  }
  rows
}

effective_rows <- function(fit) {
  fit$rows$effective
}

# How much each fitted row counted, at most 1; NULL where all counted alike.
row_weights <- function(fit) {
  relative_weights(fit$weights)
}

# Where the fitted rows stood in the data.
row_numbers <- function(fit) {
  numbers <- seq_len(fit$rows$count + length(fit$omitted))
  if (length(fit$omitted) > 0L) numbers[-fit$omitted] else numbers
}

# The names of rows with these scores, or else their `numbers`.
row_ids <- function(scores, numbers = seq_len(nrow(scores))) {
  if (is.null(rownames(scores))) numbers else rownames(scores)
}

# Where the fitted rows stand among `count` given ones, which may still include the omitted rows.
# NULL if that many rows cannot be those of the fit.
find_fitted_rows <- function(fit, count) {
  if (count == fit$rows$count) {
    seq_len(count)
  } else if (count == fit$rows$count + length(fit$omitted)) {
    row_numbers(fit)
  }
}

# The same for a vector, matrix or data frame that must have an entry for each fitted row. Rows
# pair up by position, which their names can show to be wrong.
align_rows <- function(fit, rows, argument, count = NROW(rows)) {
  positions <- find_fitted_rows(fit, count)
  if (is.null(positions)) {
    abort(
      "`", argument, "` has ", count_of(count, "row"), ", but the fit was made from ",
      count_of(fit$rows$count + length(fit$omitted), "row"),
      ". Give the same rows, in the same order."
    )
  }
  fitted <- rownames(fit$x)
  given <- given_row_names(rows)
  is_named <- !is.null(fitted) && !is.null(given) && !identical(fitted, given)
  if (is_named && anyDuplicated(given) == 0L && isTRUE(is.unsorted(match(fitted, given)))) {
    abort(
      "The row names of `", argument, "` are in another order than those of the fit. ",
      "Give the rows in the order in which they were fitted."
    )
  }
  positions
}

# A data frame's automatic row numbers are no names.
given_row_names <- function(rows) {
  if (is.null(dim(rows))) {
    names(rows)
  } else if (!is.data.frame(rows) || .row_names_info(rows) > 0L) {
    rownames(rows)
  }
}

# Some rows of a table, without its set-aside columns.
select_rows <- function(table, rows) {
  if (length(rows) == table$n) {
    return(table)
  }
  table$cells <- take_cells(table$cells, rows)
  if (!is.null(table$design)) table$design <- design_of_rows(table$design, rows)
  table[c("n", "row_names", "aside")] <- list(length(rows), kept_row_names(table, rows), NULL)
  table
}

# As with na.omit(), the remaining rows of a data frame keep their numbers.
kept_row_names <- function(table, rows) {
  is_numbered <- is.list(table$cells) && is.null(table$row_names)
  if (is_numbered) as.character(rows) else table$row_names[rows]
}
