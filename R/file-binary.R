# Of the files that are not text, workbooks are read and others are named.
read_binary <- function(plain, path) {
  format <- file_extension(sub("\\.gz$", "", path))
  if (!format %in% c("xlsx", "xlsm", "xls")) abort_format(path, format)
  read_workbook(plain, path)
}

abort_format <- function(path, format) {
  opener <- switch(format,
    rds = "an RDS file. Open it with `readRDS()`",
    rda = ,
    rdata = "an RData file. Open it with `load()`",
    zip = "a zip archive. Open it with `unzip()`",
    h5 = ,
    hdf5 = "an HDF5 file. Open it with `HDF5Array::HDF5Array()` or `HDF5Array::TENxMatrix()`",
    h5ad = "an AnnData HDF5 file. Open it with `HDF5Array::H5ADMatrix()`",
    mtx = "a Matrix Market file. Open it with `Matrix::readMM()`",
    sav = "an SPSS file. Open it with `haven::read_sav()`",
    dta = "a Stata file. Open it with `haven::read_dta()`",
    feather = "a Feather file. Open it with `arrow::read_feather()`",
    abort_file(path, "it is UTF-16 or not text at all. Save it as CSV in UTF-8.")
  )
  abort_file(path, "it is ", opener, ", and give `pca()` the data.")
}

# Cells are read with their own types, so that readxl guesses and coerces nothing.
read_workbook <- function(plain, path) {
  check_installed("readxl", "Reading a workbook")
  sheet <- explain_errors(
    readxl::read_excel(
      plain,
      range = readxl::cell_rows(c(1L, NA)), col_names = FALSE, col_types = "list",
      na = c("", "NA"), progress = FALSE, .name_repair = "minimal"
    ),
    paste("Cannot read", describe(path))
  )
  if (length(sheet) == 0L) abort_file(path, "its first sheet is empty.")
  sheet <- rapply(as.list(sheet), format, "POSIXct", how = "replace")
  rows <- seq_along(sheet[[1L]])
  top <- utils::head(rows, 100L)
  cells <- do.call(cbind, lapply(unname(sheet), function(column) cell_text(column[top])))
  top <- top[rowSums(!is.na(cells)) > 0L]
  if (length(top) == 0L) abort_file(path, "its first sheet starts with 100 empty rows.")
  cells <- cells[top, , drop = FALSE]
  layout <- find_header(cells, top, path, "readxl::read_excel(%s, skip = %d, col_names")
  columns <- lapply(sheet, function(column) {
    column <- column[rows > layout$skip]
    values <- unlist(column)
    if (is.character(values)) cell_text(column) else c(logical(), values)
  })
  frame <- file_frame(columns, cells[layout$header, ], "\t")
  if (all(vapply(frame, function(column) is.character(column) || all(is.na(column)), NA))) {
    abort_file(path, "its first sheet has no numbers. Use `readxl::read_excel(sheet = )`.")
  }
  frame
}

cell_text <- function(cells) {
  replace(as.character(cells), is.na(cells), NA)
}
