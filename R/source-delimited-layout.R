# What the first lines of a file say about it: `sep` and `dec`, the lines to
# `skip`, whether a `header` is then to be read, and the column `names`, which
# are blank where the file gives none.
file_layout <- function(plain, path) {
  top <- top_lines(plain, path)
  line_numbers <- which(grepl("[^ \t]", top, useBytes = TRUE))
  if (length(line_numbers) == 0L) abort_file(path, "it is empty.")
  lines <- top[line_numbers]
  dialect <- decimal_comma_dialect(lines, path)
  as_cells <- function(lines) {
    cells <- read_fields(
      path, dialect,
      text = paste0(lines, "\n", collapse = ""), header = FALSE, colClasses = "character",
      blank.lines.skip = TRUE
    )
    unname(as.matrix(cells))
  }
  cells <- as_cells(replace(top, -line_numbers, ""))

  # fread() passes over leading lines that do not have the table's shape.
  breaks <- nchar(gsub("[^\n]", "", cells, useBytes = TRUE), "bytes", keepNA = TRUE)
  above <- length(lines) - nrow(cells) - sum(breaks, na.rm = TRUE)
  padded <- padded_title_rows(cells)
  above <- above + padded
  cells <- cells[seq_len(nrow(cells)) > padded, , drop = FALSE]

  header <- has_header(cells)
  names <- if (header) cells[1L, ] else character(ncol(cells))
  skip <- line_numbers[above + 1L] - 1L
  if (!header && above > 0L) {
    names <- short_header(lines[above], cells, as_cells)
    if (is.null(names)) abort_shape(path, line_numbers[above])
    above <- above - 1L
  }
  if (above > 0L) {
    inform("Skipped ", count_of(above, "line"), " above the header.")
  }
  c(dialect, list(skip = skip, header = header, names = names))
}

top_lines <- function(plain, path) {
  start <- read_bytes(plain, 512L)
  if (any(start == 0L)) {
    abort_file(path, "it is UTF-16 or not text at all. Save it as CSV in UTF-8.")
  }
  lines <- readLines(plain, n = 100L, warn = FALSE)
  # A quoted cell may run on beyond the last line read.
  quotes <- cumsum(nchar(gsub("[^\"]", "", lines, useBytes = TRUE), "bytes"))
  if (length(lines) == 100L && any(quotes %% 2L == 0L)) {
    lines <- lines[seq_len(max(which(quotes %% 2L == 0L)))]
  }
  sub("^\\xef\\xbb\\xbf", "", lines, perl = TRUE, useBytes = TRUE)
}

# Left alone, fread() can split "1,5;2,5" at its commas, and it chooses the
# decimal mark by a vote that whole numbers win.
decimal_comma_dialect <- function(lines, path) {
  number <- "\"? *[-+]?\\d+,\\d+([eE][-+]?\\d+)? *\"?"
  for (sep in c(";", "\t", "|")) {
    pattern <- sprintf("(^|(?<=[%s]))%s(?=[%s]|$)", sep, number, sep)
    separated <- lines[grepl(sep, lines, fixed = TRUE, useBytes = TRUE)]
    matches <- gregexpr(pattern, separated, perl = TRUE, useBytes = TRUE)
    found <- unlist(regmatches(separated, matches))
    if (length(found) > 0L && length(separated) > length(lines) / 2) {
      if (sep != ";" && all(grepl("^\"? *[-+]?[1-9]\\d{0,2},\\d{3} *\"?$", found))) {
        abort_file(
          path, "the comma in ", found[1L], " could mark decimals or thousands. ",
          "Write plain numbers, or read the file yourself."
        )
      }
      return(list(sep = sep, dec = ","))
    }
  }
  list(sep = "auto", dec = "auto")
}

is_value <- function(cells) {
  looks_like_number(cells) | cells %in% c("TRUE", "FALSE", "True", "False", "true", "false") |
    grepl("^[-+]?(Inf|NaN)$", cells, ignore.case = TRUE, useBytes = TRUE)
}

# Whether the first row has a word above a column of values. A blank corner
# above row names marks a header too, even if the other names are numbers.
has_header <- function(cells) {
  first <- cells[1L, ]
  below <- cells[-1L, , drop = FALSE]
  values <- matrix(is_value(below), nrow(below), ncol(below))
  is_word <- !is_blank(first) & !is_value(first)
  if (!any(values)) {
    return(any(is_word))
  }
  is_corner <- is_blank(first[1L]) && !any(is_blank(first[-1L])) && is_row_names(below[, 1L])
  is_corner || any(is_word & colSums(values) > 0L)
}

is_row_names <- function(column) {
  counts_rows <- identical(column, paste(seq_along(column))) ||
    identical(column, paste(seq_along(column) - 1L))
  counts_rows || (!anyNA(column) && !anyDuplicated(column) && !any(is_value(column)))
}

# A spreadsheet pads its title rows with separators, so they have the table's
# shape. They fill at most one cell, and the header follows.
padded_title_rows <- function(cells) {
  filled <- matrix(!is_blank(cells), nrow(cells))
  first <- match(TRUE, rowSums(filled) > 1L, nomatch = 1L)
  if (first > 1L && has_header(cells[first:nrow(cells), , drop = FALSE])) first - 1L else 0L
}

# write.table() gives the row names no place in the header.
short_header <- function(line, cells, as_cells) {
  names <- as_cells(line)[1L, ]
  is_marked <- grepl("[\",;\t|]", line, useBytes = TRUE)
  labels <- cells[, 1L]
  is_labels <- !anyDuplicated(labels) && !any(grepl("^-?\\d*[.,]\\d+$", labels, useBytes = TRUE))
  if (is_marked && is_labels && length(names) == ncol(cells) - 1L && !any(is_value(names))) {
    c("", names)
  }
}

# Names that are numbers, such as years, look like data, and a first row with
# one bad cell looks like names.
check_first_line <- function(frame, layout, path) {
  numeric <- Filter(is.numeric, frame[seq_len(min(nrow(frame), 100L)), , drop = FALSE])
  if (nrow(frame) < 3L || length(numeric) == 0L) {
    return(invisible())
  }
  rows <- table_matrix(as_table(numeric))
  if (layout$header) {
    is_number <- looks_like_number(names(numeric))
    numbers <- suppressWarnings(as.numeric(chartr(",", ".", names(numeric)[is_number])))
    has_word <- !all(is_number) && sum(is_number) >= sum(!is_number)
    ambiguous <- has_word && !numbers_are_names(numbers, rows[, is_number, drop = FALSE])
  } else {
    ambiguous <- all(is_blank(layout$names)) && ncol(rows) > 1L &&
      numbers_are_names(rows[1L, ], rows[-1L, , drop = FALSE])
  }
  if (ambiguous) {
    abort_file(
      path, "line ", format_count(layout$skip + 1L), " could be column names or data",
      if (layout$header) paste(" with the bad cell", describe(names(numeric)[!is_number][1L])),
      ". Give the columns names that are not numbers, or read the file yourself with `header =`."
    )
  }
}

# Numbers that name columns run in order and are unlike the values below them:
# far outside their range, whole above fractions, or evenly spaced where no row is.
numbers_are_names <- function(numbers, rows) {
  steps <- diff(numbers)
  if (anyNA(numbers) || !(all(steps > 0) || all(steps < 0))) {
    return(FALSE)
  }
  is_unlike <- function(number, column) {
    column <- column[is.finite(column)]
    is_long <- length(column) > 3L
    reach <- if (is_long) 3 else 30
    length(column) > 1L && abs(number - mean(column)) > reach * diff(range(column)) ||
      is_long && number == trunc(number) && mean(column == trunc(column)) < 0.2
  }
  is_even <- function(row) isTRUE(all(diff(row) == row[2L] - row[1L]) && row[2L] > row[1L])
  mean(mapply(is_unlike, numbers, asplit(rows, 2L))) > 0.75 ||
    (length(numbers) > 3L && is_even(numbers) && !any(apply(rows, 1L, is_even)))
}
