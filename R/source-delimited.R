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
  for (j in which(vapply(frame, is.character, NA))) {
    numbers <- numbers_in_text(frame[[j]], names(frame)[j], if (layout$dec == ",") "," else ".")
    if (!is.null(numbers)) frame[[j]] <- numbers
  }
  check_first_line(frame, layout, path)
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
