is_parquet <- function(path) {
  endsWith(tolower(path), ".parquet") || identical(read_bytes(path, 5L), charToRaw("PAR1\x15"))
}

each_parquet_chunk <- function(path, visit) {
  check_installed("arrow", "Reading Parquet")
  file <- arrow::ReadableFile$create(normalizePath(path))
  on.exit(file$close())
  parts <- parquet_parts(file)
  convert <- arrow_converter(parts$schema)
  each_part(parts, function(part, done) each_slice(part, convert, visit, done))
}

# The row groups of an open file: its `schema`, their `count`, and `read(i)`. Where it can, it
# reads only the `wanted` columns. A mapped file would stay resident, so none is mapped.
parquet_parts <- function(file, wanted = NULL) {
  reader <- arrow::ParquetFileReader$create(file)
  schema <- reader$GetSchema()
  count <- reader$num_row_groups
  positions <- which(is.null(wanted) | schema$names %in% wanted) - 1L
  # arrow holds the encoded bytes of a read beside its result, so a large group is read in eighths.
  is_large <- as.double(reader$num_rows) * length(positions) > arrow_cell_budget * count
  blocks <- unname(split(positions, (8L * is_large * positions) %/% schema$num_fields))
  # A nested column takes up several positions, and R is not told how many.
  is_flat <- all(arrow_conversions(arrow_types(schema)) != "unread") && length(positions) > 0L
  read <- function(i) {
    if (!is_flat) {
      return(reader$ReadRowGroup(i - 1L))
    }
    tables <- lapply(blocks, function(columns) reader$ReadRowGroup(i - 1L, columns))
    if (length(tables) == 1L) tables[[1L]] else do.call(cbind, tables)
  }
  list(schema = schema, count = count, read = read)
}

# Calls `use(part, done)`, where `done` turns a fraction of the part into one of the file.
each_part <- function(parts, use) {
  release <- new_arrow_collector()
  for (i in seq_len(parts$count)) {
    part <- parts$read(i)
    use(part, function(fraction) (i - 1 + fraction) / parts$count)
    size <- dim(part)
    part <- NULL
    release(size)
  }
}
