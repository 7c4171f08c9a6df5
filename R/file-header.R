# Which row is the `header`, if any, and the lines to `skip`, from a text matrix of
# a file's top rows, which end on these `lines`. `reader` is the call that reads it.
find_header <- function(cells, lines, path, reader, above = 0L, is_quoted = FALSE) {
  rows_from <- function(row) cells[row:nrow(cells), seq_len(min(ncol(cells), 500L)), drop = FALSE]
  # A spreadsheet pads its titles with empty cells.
  row <- match(TRUE, rowSums(!is.na(cells)) > 1L, nomatch = 1L)
  role <- if (is_quoted && row == 1L) "names" else first_row_role(rows_from(row))
  if (role == "data" && row > 1L) role <- first_row_role(rows_from(row <- 1L))
  if (role == "data") {
    return(list(header = NA_integer_, skip = lines[1L] - 1L))
  }
  second <- if (row < nrow(cells)) first_numbers(rows_from(row + 1L))
  if (role == "either") {
    abort_file(
      path, "line ", lines[row], " could be column names or data: ", excerpt(cells[row, ], 60L),
      ". Call `pca(", sprintf(reader, describe(path), lines[row] - 1L), " = TRUE))` for names. ",
      "For data, correct any cell that is no number and say FALSE."
    )
  } else if (isTRUE(second$is_far_axis)) {
    abort_file(path, "line ", lines[row + 1L], " looks like a second header. Remove one of them.")
  }
  if (above + row > 1L) inform("Skipped ", count_of(above + row - 1L, "line"), " above the header.")
  if (role == "numbers") inform("The numbers in line ", lines[row], " are taken for column names.")
  list(header = row, skip = lines[row])
}

# "names", "numbers" that are names, "data", or "either". Names taken for data
# ruin a fit, so the first row is data only if it resembles the rows below.
first_row_role <- function(cells) {
  words <- is_word(cells[1L, ])
  strays <- sum(words_above_numbers(cells))
  first <- first_numbers(cells)
  if (strays > length(first$x) || length(first$x) == 0L && any(words) || has_corner(cells)) {
    return("names")
  }
  # "g1" above "g2" is a row's label. "gene" there, or any word above numbers, is a heading.
  shapes <- gsub("\\d+", "0", cells[, words, drop = FALSE], perl = TRUE, useBytes = TRUE)
  is_usual <- any(apply(shapes, 2L, function(shape) shape[1L] %in% shape[-1L]))
  is_heading <- strays > 0L || any(apply(shapes, 2L, function(shape) {
    identical(having("0", shape), shape[-1L]) || identical(having(heading_words, shape), shape[1L])
  }))
  is_label <- any(words) && !is_usual
  is_names <- is_heading & (first$is_unlike | first$is_lone_axis) |
    is_label & (first$is_far_axis | is_years(first$x))
  is_unsure <- strays > 0L | first$can_name & (is_heading | is_label & first$is_series) |
    (first$is_unlike | first$is_lone_axis) & !is_usual | first$is_far_axis |
    is_heading & first$is_far
  if (is_names) "numbers" else if (is_unsure) "either" else "data"
}

heading_words <- "(?i)^\\W*(.*[ ._]|gene)?(id|name|gene|symbol|probe|sample|country|time)s?\\W*$"

# The first row's numbers `x`, and the signs that they are names:
#   can_name      they differ, and are whole or in order
#   is_far        they lie far outside the range of most columns
#   is_unlike     they can name, and are far or else whole above fractions
#   is_far_axis   they are far, and an axis such as wavelengths
#   is_lone_axis  they are a rising axis, which few other rows are
#   is_series     they rise by growing steps, as hours do in 0, 2, 6, 24, and few other rows rise
first_numbers <- function(cells) {
  values <- array(cell_numbers(cells), dim(cells))
  x <- values[1L, is.finite(values[1L, ])]
  # A second header must not hide the first.
  rows <- values[-seq_len(1L + (nrow(values) > 5L)), is.finite(values[1L, ]), drop = FALSE]
  n <- colSums(is.finite(rows))
  width <- suppressWarnings(apply(rows, 2L, function(column) diff(range(column, finite = TRUE))))
  is_most <- function(flags) sum(flags, na.rm = TRUE) > 0.6 * length(x)
  is_far <- is_most(n > 1 & abs(x - colMeans(rows, na.rm = TRUE)) > ifelse(n > 3, 3, 30) * width)
  only_whole <- is_most(n > 3 & x == trunc(x) & colMeans(rows == trunc(rows), na.rm = TRUE) < 0.2)
  can_name <- length(x) > 1L && anyDuplicated(x) == 0L && (all(x == trunc(x)) || is_ordered(x))
  # Rows of data can rise too, but seldom as 0, 1, 2 does.
  usual <- if (length(x) > 2L && x[1L] %in% 0:1) 0.5 else 0.2
  rises <- function(row) isTRUE(all(diff(row) > 0))
  is_lone <- function(test) rises(x) && test(x) && isTRUE(mean(apply(rows, 1L, test)) < usual)
  list(
    x = x, can_name = can_name, is_far = is_far, is_unlike = can_name && (is_far || only_whole),
    is_far_axis = is_far && length(x) > 2L && is_axis(x), is_lone_axis = is_lone(is_axis),
    is_series = length(x) > 3L && !is.unsorted(diff(x)) && is_lone(rises)
  )
}

# Years, wavelengths or column numbers: in order, and too even or too many for chance.
is_axis <- function(x) {
  is_even <- isTRUE(all(abs(diff(x) / (x[2L] - x[1L]) - 1) < 1e-6))
  is_ordered(x) && (is_even || length(x) > 7L) || identical(x, c(0, 1)) || is_years(x)
}

is_ordered <- function(x) length(x) > 2L && isTRUE(abs(mean(sign(diff(x)))) == 1)

is_years <- function(x) length(x) > 1L && all(x %in% 1800:2100) && all(diff(x) %in% 1:10)

cell_numbers <- function(cells) text_to_numbers(sub(",", ".", cells, fixed = TRUE, useBytes = TRUE))

is_word <- function(cells) {
  is.na(cell_numbers(cells)) &
    !cells %in% c(NA, gap_marks, "TRUE", "FALSE", "True", "False", "true", "false")
}

words_above_numbers <- function(cells) {
  below <- cells[-1L, , drop = FALSE]
  is_filled <- array(!below %in% c(NA, gap_marks), dim(below))
  is_word(cells[1L, ]) & is_mostly_numbers(colSums(is_filled & !is_word(below)), colSums(is_filled))
}

# The blank that write.csv() and pandas leave above row names or row numbers.
has_corner <- function(cells) {
  labels <- cells[-1L, 1L]
  is.na(cells[1L, 1L]) && !anyNA(c(cells[1L, -1L], labels)) && anyDuplicated(labels) == 0L &&
    (all(is_word(labels)) || all(labels == seq_along(labels) - (labels[1L] == "0")))
}
