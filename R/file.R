#' Text files and workbooks
#'
#' `pca("table.csv")` reads one table into memory: a delimited text file, plain
#' or gzipped, through `data.table::fread()`, or the first sheet of an Excel
#' workbook through `readxl::read_excel()`. Its columns are then treated like
#' those of [a data frame][pca_columns]. For a file that needs options, read it
#' yourself and give `pca()` the data frame.
#'
#' Fields may be separated by commas, semicolons, tabs, bars or spaces, and the
#' decimal mark may be a point or a comma. Empty cells and `NA` are missing
#' values. Blank lines are skipped, and so are titles above a header. Text that is
#' not UTF-8 is read as Latin-1, with a message. An unnamed first column holds row
#' names. The six columns that begin PLINK's `.raw` files are labels.
#'
#' A line with too few or too many fields, a cut-off gzip file and a file of
#' another format are errors that give their place or the call to use.
#'
#' @section Names or data:
#' | The first line has | It is |
#' |---|---|
#' | Words above the numbers, or a blank corner above row names | the header |
#' | Numbers in quotes above numbers without | the header |
#' | A label and then years, wavelengths or other numbers unlike the rest | the header |
#' | Numbers like those below it | data |
#' | Anything between, such as `0,1,2` or `1.5,oops,5` | an error that shows the call for each |
#'
#' @seealso [pca_sources] for several files, Parquet and databases.
#' @examples
#' if (requireNamespace("data.table", quietly = TRUE) &&
#'   packageVersion("data.table") >= "1.16") {
#'   path <- tempfile(fileext = ".csv")
#'   write.csv2(USArrests, path)
#'   pca(path, scale = TRUE)
#' }
#' @name pca_files
NULL

read_table_file <- function(path) {
  plain <- normalizePath(path)
  if (identical(read_bytes(path, 2L), as.raw(c(0x1f, 0x8b)))) {
    plain <- tempfile()
    on.exit(unlink(plain))
    gunzip(path, plain)
  }
  start <- read_bytes(plain, 512L)
  if (length(grepRaw("^%%MatrixMarket", start)) > 0L) abort_format(path, "mtx")
  if (any(start == 0L)) read_binary(plain, path) else read_text(plain, path)
}

abort_file <- function(path, ...) abort("Cannot read ", describe(path), ": ", ...)

file_extension <- function(path) tolower(sub(".*\\.", "", basename(path)))

excerpt <- function(text, width) shorten(iconv(toString(text), "UTF-8", "UTF-8", sub = "?"), width)

read_bytes <- function(path, count, from = 0) {
  connection <- file(normalizePath(path), "rb")
  on.exit(close(connection))
  seek(connection, from)
  readBin(connection, raw(), count)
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

# The data frame of a file's columns, whose `names` are blank where it gives none.
file_frame <- function(columns, names, sep, dec = ".") {
  is_text <- vapply(columns, is.character, NA)
  text <- unlist(columns[is_text], use.names = FALSE)
  # The first decimal comma may come after the top lines.
  if (dec == "." && !any(vapply(columns, is.double, NA))) dec <- decimal_mark(text, sep)
  if (!all(validUTF8(c(names, text)))) {
    inform("The file is not UTF-8, so its text is read as Latin-1.")
    names <- iconv(names, "latin1", "UTF-8")
    columns[is_text] <- lapply(columns[is_text], iconv, "latin1", "UTF-8")
  }
  unnamed <- is_blank(names)
  made_up <- make.unique(c(names[!unnamed], paste0("V", which(unnamed))))
  names(columns) <- replace(names, unnamed, utils::tail(made_up, sum(unnamed)))
  is_plink <- identical(names[1:6], c("FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"))
  if (is_plink) columns[1:6] <- lapply(columns[1:6], factor)
  frame <- without_unnamed(without_blank_rows(columns), unnamed)
  for (j in which(vapply(frame$columns, is.character, NA))) {
    numbers <- numbers_in_text(frame$columns[[j]], names(frame$columns)[j], dec)
    if (!is.null(numbers)) frame$columns[[j]] <- numbers
  }
  new_frame(frame$columns, frame$row_names)
}

# An unnamed first column is row names; without a header, only if it counts the rows.
# Unnamed empty columns are spacers, or come from separators that end the lines.
without_unnamed <- function(columns, unnamed) {
  is_empty <- replace(unnamed, unnamed, vapply(columns[unnamed], function(x) all(is.na(x)), NA))
  dropped <- is_empty & (!all(unnamed) | rev(cumsum(rev(!is_empty)) == 0L))
  first <- columns[[1L]]
  counts <- is.numeric(first) && first[1L] %in% 0:1 && isTRUE(all(diff(first) == 1))
  is_names <- unnamed[1L] & !is_empty[1L] & (!all(unnamed) | counts & length(first) >= 10L)
  if (is_names && is.numeric(first) && (all(unnamed) || !counts)) {
    inform("The first column has no name, so it is taken for row names. Name it to fit it.")
  }
  row_names <- .set_row_names(length(first))
  if (is_names && !(counts && first[1L] == 1)) {
    row_names <- if (counts) as.character(first) else make.unique(paste(first))
  }
  list(columns = columns[!replace(dropped, 1L, dropped[1L] || is_names)], row_names = row_names)
}

# A spreadsheet writes a blank line as separators alone. Only an empty label
# tells it from an observation whose numbers are all missing.
without_blank_rows <- function(columns) {
  labels <- Find(is.character, columns)
  blank <- Reduce(function(rows, column) rows[is.na(column[rows])], columns, which(is.na(labels)))
  if (length(blank) > 0L) inform("Skipped ", count_of(length(blank), "line"), " without cells.")
  if (length(blank) > 0L) lapply(columns, `[`, -blank) else columns
}
