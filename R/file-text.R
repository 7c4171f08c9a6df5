# fread() passes over odd first lines and takes numeric names for data without a
# word. So it reads the top of the file as text first, and is then told the layout.
read_text <- function(plain, path) {
  check_installed("data.table", "Reading a delimited file", "1.16.0")
  top <- top_lines(plain)
  at <- grep("[^ \t]", top, useBytes = TRUE)
  if (length(at) == 0L) abort_file(path, "it is empty.")
  sep <- choose_separator(utils::tail(top[at], 20L))
  is_aligned <- length(having(" \t", top)) > 0L && !grepl("\t", top[at[1L]], useBytes = TRUE)
  if (sep == "\t" && is_aligned && length(unique(count_words(top[at]))) == 1L) sep <- " "
  layout <- text_layout(tidy_lines(top, sep), at, sep, path)
  d <- length(layout$names)
  read_rows <- function(...) {
    fread_columns(path, sep, ..., dec = layout$dec, skip = layout$skip, skips_blanks = d > 1L)
  }
  # Only a file that needs tidying takes the slow way, through R's strings.
  columns <- if (layout$skip >= max(at)) {
    rep(list(logical()), d)
  } else if (identical(tidy_lines(top, sep), top)) {
    tryCatch(read_rows(file = plain), princax_error = function(error) NULL)
  }
  if (is.null(columns)) {
    columns <- read_rows(lines = tidy_lines(readLines(plain, warn = FALSE), sep))
  }
  if (length(columns) != d) abort_shape(path, layout$skip + 1L)
  file_frame(columns, layout$names, sep, layout$dec)
}

# Up to 100 lines, fewer if they are long, that do not end inside a quoted cell.
top_lines <- function(plain) {
  lines <- readLines(plain, n = 100L, warn = FALSE)
  bytes <- nchar(lines, "bytes")
  kept <- cumsum(bytes) <= 1e5 + 5 * max(bytes, 0)
  closed <- which(cumsum(count_quotes(lines[kept])) %% 2L == 0L)
  if (length(closed) > 0L && (length(lines) == 100L || !all(kept))) lines <- lines[1:max(closed)]
  sub("^\\xef\\xbb\\xbf", "", lines, perl = TRUE, useBytes = TRUE)
}

count_quotes <- function(lines) nchar(gsub("[^\"]+", "", lines, perl = TRUE, useBytes = TRUE))

count_words <- function(lines) lengths(gregexpr("[^ \t]+", lines, useBytes = TRUE))

having <- function(pattern, text) grep(pattern, text, value = TRUE, perl = TRUE, useBytes = TRUE)

# fread() takes a line of spaces for a row, and a tab among spaces for text.
tidy_lines <- function(lines, sep) {
  if (sep == " ") lines <- gsub("\t", " ", lines, fixed = TRUE, useBytes = TRUE)
  sub(if (sep == "\t") "^\t* [ \t]*$" else "^[ \t]+$", "", lines, perl = TRUE, useBytes = TRUE)
}

# The separator that puts the most digits into fields that are numbers. fread()
# prefers the one that gives the most fields, and so splits "1,5;2,5" at its commas.
choose_separator <- function(lines) {
  lines <- gsub("^ +| +$", "", lines, perl = TRUE, useBytes = TRUE)
  digits <- vapply(c("\t", ";", "|", ",", " "), function(sep) {
    split <- grep(sep, lines, value = TRUE, fixed = TRUE, useBytes = TRUE)
    number <- sprintf("[-+]?\\d*[.%s]?\\d+([eE][-+]?\\d+)?", if (sep == ",") "" else ",")
    field <- sprintf("(?<![^%s]) *\"?%s\"? *(?![^%s])", sep, number, sep)
    rest <- gsub(field, "", split, perl = TRUE, useBytes = TRUE)
    is_used <- length(split) >= length(lines) / 3 || lines[length(lines)] %in% split
    if (is_used) sum(nchar(split, "bytes") - nchar(rest, "bytes")) else -1
  }, 0)
  sep <- if (max(digits) < 0) "," else names(which.max(digits))
  spaced <- having("(^|\t)[-\\d.]+ +(?!\\d{3}\\b(?!\\.))[-\\d.]+(\\s|$)", lines)
  if (sep == "\t" && length(spaced) > length(lines) / 2) " " else sep
}

# Unless the separator is a semicolon, cells like 12,000 are no evidence of a decimal comma.
decimal_mark <- function(cells, sep) {
  commas <- if (sep != ",") having("^[-+]?\\d*,\\d+([eE][-+]?\\d+)?$", cells)
  is_open <- sep != ";" && identical(having("^[-+]?[1-9]\\d{0,2},\\d{3}$", commas), commas)
  if (!is_open && length(commas) > length(having("^[-+]?\\d*\\.\\d+$", cells))) "," else "."
}

# A column with both 12.500 and 987 may mark thousands: a writer that pads decimals pads them all.
check_thousands <- function(cells, path) {
  for (j in unique(col(cells)[cells %in% having("^-?[1-9]\\d{0,2}[.,]\\d\\d0$", cells)])) {
    grouped <- having("^-?[1-9]\\d{0,2}[.,]\\d{3}$", cells[, j])
    if (any(cells[, j] %in% 100:999) && identical(having("\\d[.,]\\d", cells[, j]), grouped)) {
      abort_file(path, grouped[1L], " could have decimals or thousands. Write plain numbers.")
    }
  }
}

# The column `names`, the lines to `skip` before the data, and the decimal mark
# `dec`, from the top `lines`, of which those `at` some positions are not blank.
text_layout <- function(lines, at, sep, path) {
  as_cells <- function(lines) {
    columns <- fread_columns(path, sep, lines = lines, colClasses = "character", skip = 0L)
    matrix(unlist(columns, use.names = FALSE), ncol = length(columns))
  }
  cells <- as_cells(replace(lines, -at, ""))
  dec <- decimal_mark(cells, sep)
  if (sep != ",") check_thousands(cells, path)
  # Quoted cells may hold line breaks.
  broken <- grep("\n", cells, fixed = TRUE, useBytes = TRUE)
  breaks <- rep(row(cells)[broken], lengths(gregexpr("\n+", cells[broken], useBytes = TRUE)))
  above <- length(at) - nrow(cells) - length(breaks)
  quotes <- c(0L, count_quotes(lines[at]), 0L)[above + 1:3]
  short <- if (above > 0L) short_header(as_cells(lines[at[above]]), cells, quotes[1L] > 0L)
  is_named <- !is.null(short) || quotes[2L] == 2L * ncol(cells) && quotes[3L] < quotes[2L] - 2L
  ends <- at[above + cumsum(c(if (!is.null(short)) 0L, 1L + tabulate(breaks, nrow(cells))))]
  cells <- rbind(short, cells)
  reader <- paste0("data.table::fread(%s, skip = %d, dec = \"", dec, "\", header")
  layout <- find_header(cells, ends, path, reader, above - !is.null(short), is_named)
  if (is.na(layout$header) && above > 0L) abort_shape(path, at[above])
  list(names = cells[layout$header, ], skip = layout$skip, dec = dec)
}

# write.table() gives the row names no place in the header.
short_header <- function(names, cells, is_quoted) {
  is_names <- (is_quoted || all(is_word(names))) && !any(words_above_numbers(cells))
  is_labels <- !anyDuplicated(cells[, 1L]) && !length(having("^-?\\d*[.,]\\d+$", cells[, 1L]))
  if (is_names && length(names) == ncol(cells) - 1L) {
    if (all(is.na(cells[, ncol(cells)]))) c(names, "") else if (is_labels) c("", names)
  }
}

abort_shape <- function(path, line) {
  abort_file(path, "line ", line, " does not have as many fields as the next. Correct it.")
}

# Every option that fread() takes from the session is fixed here, and each of its
# warnings means that it dropped or guessed something. It must run to its end even
# so, to release the file.
fread_columns <- function(path, sep, ..., lines = NULL, dec = ".", skips_blanks = TRUE) {
  before <- options(datatable.logicalYN = FALSE) # No argument before data.table 1.17.
  on.exit(options(before))
  complaints <- NULL
  note <- function(warning) {
    complaints <<- c(complaints, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  frame <- explain_errors(withCallingHandlers(warning = note, data.table::fread(
    ...,
    # One line alone would be taken for a file's name.
    text = if (length(lines) == 1L) c(lines, "") else lines,
    sep = sep, dec = dec, header = FALSE, blank.lines.skip = skips_blanks, encoding = "UTF-8",
    na.strings = c("NA", ""), integer64 = "double", logical01 = FALSE, keepLeadingZeros = FALSE,
    data.table = FALSE, verbose = FALSE, showProgress = shows_progress(),
    nThread = getOption("princax.threads", data.table::getDTthreads())
  )), paste("Cannot read", describe(path)))
  if (!is.null(complaints)) {
    abort_file(
      path, "it is not a regular table. `fread()` read ", count_of(nrow(frame), "row"),
      " and says: ", excerpt(complaints[1L], 300L),
      "\nCorrect the file, or read it yourself and give `pca()` the data frame."
    )
  }
  as.list(frame)
}
