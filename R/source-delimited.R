# fread() guesses well, but it drops lines and takes names for data without a
# word. So the top of the file is looked at first, and the result checked after.
read_delimited <- function(path) {
  check_installed("data.table", "Reading a delimited file", "1.16.0")
  plain <- normalizePath(path)
  if (identical(read_bytes(path, 2L), as.raw(c(0x1f, 0x8b)))) {
    plain <- tempfile()
    on.exit(unlink(plain))
    gunzip(path, plain)
  }
  layout <- file_layout(plain, path)
  frame <- read_fields(
    path, layout,
    file = plain, skip = layout$skip, header = layout$header,
    blank.lines.skip = length(layout$names) > 1L
  )
  if (ncol(frame) != length(layout$names)) abort_shape(path, layout$skip + 1L)
  frame <- name_fields(drop_blank_rows(frame), layout$names)
  frame[] <- Map(as_file_column, frame, names(frame), list(path), layout$dec)
  check_first_line(frame, layout, path)
  check_last_row(frame, path)
  frame
}

abort_file <- function(path, ...) {
  abort("Cannot read ", describe(path), ": ", ...)
}

abort_shape <- function(path, line) {
  abort_file(
    path, "line ", format_count(line), " does not have the same number of fields as the lines ",
    "below it. Correct or remove that line."
  )
}

# Every option that fread() takes from the session is fixed here, and each of
# its warnings means that it dropped or guessed something.
read_fields <- function(path, dialect, ...) {
  complaint <- NULL
  frame <- withCallingHandlers(
    explain_reader_errors(
      data.table::fread(
        ...,
        sep = dialect$sep, dec = dialect$dec, na.strings = c("NA", ""), integer64 = "double",
        logical01 = FALSE, keepLeadingZeros = FALSE, data.table = FALSE, verbose = FALSE,
        showProgress = shows_progress(), nThread = reader_threads()
      ),
      paste("Cannot read", describe(path))
    ),
    # fread() must run to its end, where it releases the file.
    warning = function(warning) {
      complaint <<- c(complaint, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  )
  if (!is.null(complaint)) {
    abort_file(
      path, "it is not a regular table. `fread()` read ", count_of(nrow(frame), "row"),
      " and says: ", shorten(complaint[1L], 300L),
      "\nCorrect the file, or read it yourself and give `pca()` the data frame."
    )
  }
  frame
}

reader_threads <- function() {
  getOption("princax.threads", data.table::getDTthreads())
}

# gzfile() takes a cut-off file for a shorter one. A whole file ends with the
# size of its last member, where a cut-off one ends with arbitrary bytes.
gunzip <- function(path, target) {
  input <- gzfile(path, "rb")
  on.exit(close(input))
  output <- file(target, "wb")
  on.exit(close(output), add = TRUE)
  size <- 0
  damaged <- function(condition) {
    abort_file(path, "the gzip data break off after ", count_of(size, "byte"), ". Copy it again.")
  }
  while (length(bytes <- tryCatch(readBin(input, raw(), 2^22), warning = damaged)) > 0L) {
    writeBin(bytes, output)
    size <- size + length(bytes)
    ends_line <- bytes[length(bytes)] %in% charToRaw("\r\n")
  }
  stated <- sum(as.integer(read_bytes(path, 4L, from = file.size(path) - 4)) * 256^(0:3))
  if (stated > size || (stated > 0 && stated != size %% 2^32 && !ends_line)) damaged()
}

# A spreadsheet writes a blank line as separators alone. Only an empty label
# tells it from an observation whose numbers are all missing.
drop_blank_rows <- function(frame) {
  labels <- Find(is.character, frame)
  blank <- Reduce(function(rows, column) rows[is.na(column[rows])], frame, which(is.na(labels)))
  if (length(blank) == 0L) {
    return(frame)
  }
  inform("Skipped ", count_of(length(blank), "line"), " with nothing but separators.")
  list2DF(lapply(frame, `[`, -blank))
}

# An unnamed first column is row names. Unnamed empty columns are spacers under
# a header, or come from separators at the ends of lines.
name_fields <- function(frame, names) {
  unnamed <- is_blank(names)
  check_unique_names(names)
  made_up <- make.unique(c(names[!unnamed], paste0("V", which(unnamed))))
  names(frame) <- replace(names, unnamed, utils::tail(made_up, sum(unnamed)))
  is_empty <- vapply(frame, function(column) is.logical(column) && all(is.na(column)), NA)
  is_trailing <- rev(cumsum(rev(!is_empty)) == 0L)
  dropped <- unnamed & is_empty & (is_trailing | !all(unnamed))
  if (unnamed[1L] && !all(unnamed) && !is_empty[1L]) {
    dropped[1L] <- TRUE
    labels <- frame[[1L]]
    if (is.double(labels) && any(labels != trunc(labels), na.rm = TRUE)) {
      inform("The first column has no name, so it is taken for row names. Name it to fit it.")
    }
    if (!identical(labels, seq_along(labels))) {
      frame <- structure(frame, row.names = make.unique(paste(labels)))
    }
  }
  frame[!dropped]
}

# Numbers as people write them: 1,234.5  1 234,5  $12  (3.1)  5%  4.2-
written_number <- paste0(
  "^[-+(' ]*(\\$|\\xe2\\x82\\xac|\\xc2\\xa3|\\xc2\\xa5|\\xe2\\x88\\x92|\\xe2\\x80\\x93)*[- ]*",
  "(\\d{1,3}(([,.' ]|\\xc2?\\xa0|\\xe2\\x80[\\xaf\\x99\\x89])\\d{2,3})*",
  "([,.' ]|\\xc2?\\xa0|\\xe2\\x80[\\xaf\\x99\\x89])\\d{3}|\\d+|(?=[.,]\\d))([.,]\\d*)?",
  "([eE][-+]?\\d+)?([-%)$ ]|\\xe2\\x82\\xac|\\xc2?\\xa0)*$"
)

looks_like_number <- function(text) {
  grepl(written_number, text, perl = TRUE, useBytes = TRUE)
}

# A column that fread() left as text is labels, or numbers with a cell to correct.
as_file_column <- function(column, name, path, dec) {
  if (!is.character(column)) {
    return(column)
  }
  sampled <- column[unique(round(seq(1, length(column), length.out = 2000L)))]
  sampled <- sampled[!sampled %in% c(NA, "", "NA", "N/A", "n/a", "NULL", "null", "-", ".", "?")]
  if (length(sampled) == 0L || mean(looks_like_number(sampled)) < 2 / 3) {
    return(column)
  }
  text <- iconv(column, to = "ASCII", sub = "?")
  if (dec == ",") text <- chartr(",.", ".,", text)
  numbers <- suppressWarnings(as.numeric(text))
  row <- match(TRUE, is.na(numbers) & !column %in% c(NA, "", "NA", "NaN"))
  if (!is.na(row)) {
    abort_file(
      path, "column ", enumerate(name), " is mostly numbers, but its row ", format_count(row),
      " holds ", describe(column[row]), ". Make that cell empty or a plain number such as ",
      "1234", if (dec == ",") "," else ".", "5, or read the file yourself."
    )
  }
  numbers
}

# A spreadsheet's totals would pass for one huge observation.
check_last_row <- function(frame, path) {
  n <- nrow(frame)
  numeric <- Filter(is.numeric, frame)
  is_total <- function(column) {
    isTRUE(abs(sum(as.double(column)) - 2 * column[n]) < 1e-6 * abs(column[n]))
  }
  if (n > 3L && length(numeric) > 1L && is.na(Position(Negate(is_total), numeric))) {
    abort_file(path, "its last row is the total of the rows above. Remove that row.")
  }
}
