frame_table <- function(frame) {
  n <- .row_names_info(frame, 2L)
  row_names <- if (.row_names_info(frame) > 0L) as.character(attr(frame, "row.names"))
  columns <- unclass(frame)
  attributes(columns) <- list(names = names(frame))
  is_measurement <- cpp_is_bare_numeric(columns, n)
  aside <- NULL
  if (!all(is_measurement)) {
    others <- which(!is_measurement)
    is_measurement[others] <- vapply(columns[others], is_measurement_column, NA)
    if (!all(is_measurement)) aside <- new_frame(columns[!is_measurement], .set_row_names(n))
    columns <- columns[is_measurement]
    if (any(is_measurement[others])) {
      columns <- flatten_columns(lapply(columns, as_plain_numbers), n)
    }
  }
  new_table(columns, c(n, length(columns)), list(row_names, names(columns)), aside)
}

new_frame <- function(columns, row_names) {
  attributes(columns) <- list(names = names(columns), class = "data.frame", row.names = row_names)
  columns
}

is_measurement_column <- function(column) {
  is.numeric(column) || is.logical(column)
}

# A matrix column, such as a spectrum, counts as its columns.
flatten_columns <- function(columns, n) {
  split_column <- function(column, name) {
    if (NROW(column) != n || length(dim(column)) > 2L) {
      abort("Column ", enumerate(name), " must have one value, or one matrix row, for each row.")
    }
    if (NCOL(column) == 1L) {
      return(stats::setNames(list(column), name))
    }
    positions <- seq_len(ncol(column))
    suffix <- if (is.null(colnames(column))) positions else colnames(column)
    column <- unclass(column)
    stats::setNames(lapply(positions, function(j) column[, j]), sprintf("%s.%s", name, suffix))
  }
  do.call(c, unname(Map(split_column, columns, names(columns))))
}

# Setting a column aside must never hide a measurement.
check_aside <- function(aside) {
  for (j in seq_along(aside)) {
    column <- .subset2(aside, j)
    if (is.character(column)) {
      check_not_numbers(column, names(aside)[j])
    } else if (is.complex(column) || is.data.frame(column)) {
      abort(
        "Column ", enumerate(names(aside)[j]), " holds ",
        if (is.complex(column)) "complex numbers" else "a data frame",
        ". Split it into plain columns or remove it."
      )
    }
  }
}

reads_as_number <- function(text) {
  !is.na(suppressWarnings(as.numeric(iconv(text, to = "ASCII"))))
}

# The share of a column's filled cells that read as numbers. A long column is
# sampled, since parsing all of it would cost more than the fit.
number_share <- function(text) {
  if (length(text) > 2000L) text <- text[seq.int(1L, length(text), length.out = 2000L)]
  text <- text[!is.na(text) & text != ""]
  if (length(text) == 0L) 0 else mean(reads_as_number(text))
}

check_not_numbers <- function(text, name) {
  if (number_share(text) < 2 / 3) {
    return(invisible())
  }
  row <- match(FALSE, is.na(text) | reads_as_number(text))
  if (!is.na(row)) {
    abort(
      "Column ", enumerate(name), " is mostly numbers, but row ", format_count(row), " holds ",
      describe(text[[row]]), ". Correct that cell or make it NA; if the column is a label, ",
      "make it a factor."
    )
  }
}

announce_aside <- function(aside) {
  if (length(aside) == 0L) {
    return(invisible())
  }
  is_digits <- logical(length(aside))
  for (j in seq_along(aside)) {
    is_digits[j] <- is.character(.subset2(aside, j)) && number_share(.subset2(aside, j)) == 1
  }
  inform(
    "Set aside as not numeric: ", enumerate(names(aside), most = 10L), ".",
    if (any(is_digits)) {
      paste0(
        " To include ", enumerate(names(aside)[is_digits]),
        ", convert the text with `as.numeric()`."
      )
    }
  )
}
