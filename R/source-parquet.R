parquet_cell_budget <- 1e7

is_parquet <- function(path) {
  endsWith(tolower(path), ".parquet") || identical(read_bytes(path, 5L), charToRaw("PAR1\x15"))
}

# Writers keep metadata and unfinished parts under names that start with "_".
parquet_files <- function(folder) {
  files <- list.files(folder, "\\.parquet$", recursive = TRUE, ignore.case = TRUE)
  files <- files[!grepl("(^|/)_", files)]
  if (length(files) == 0L) {
    abort("The folder ", describe(folder), " holds no Parquet file. Give the paths of the files.")
  }
  file.path(folder, files)
}

# arrow's dataset reader runs ahead without bound, and a mapped file stays
# resident, so row groups are read one by one into memory.
each_parquet_chunk <- function(path, visit) {
  check_installed("arrow", "Reading Parquet")
  reading <- function(code) explain_reader_errors(code, paste("Cannot read", describe(path)))
  file <- reading(arrow::ReadableFile$create(normalizePath(path)))
  on.exit(file$close())
  reader <- reading(arrow::ParquetFileReader$create(file))
  groups <- reader$num_row_groups
  blocks <- reading(column_blocks(reader))
  cells_held <- 0
  for (i in seq_len(groups)) {
    group <- reading(read_row_group(reader, i - 1L, blocks))
    each_slice(group, function(chunk, fraction) visit(chunk, (i - 1 + fraction) / groups))
    cells_held <- cells_held + as.double(group$num_rows) * group$num_columns
    # R does not see arrow's memory, so it would collect too late.
    if (cells_held > parquet_cell_budget) {
      group <- NULL
      gc()
      cells_held <- 0
    }
  }
}

# arrow holds the encoded bytes of a read beside its result, so large row groups
# are read an eighth of the columns at a time. NULL reads all at once, as nested
# columns need: they take up several positions each.
column_blocks <- function(reader) {
  fields <- reader$GetSchema()$fields
  is_flat <- all(vapply(fields, function(field) field$type$num_fields == 0L, NA))
  cells <- as.double(reader$num_rows) * length(fields)
  if (is_flat && cells > parquet_cell_budget * reader$num_row_groups) {
    positions <- seq_along(fields) - 1L
    unname(split(positions, (8L * positions) %/% length(fields)))
  }
}

read_row_group <- function(reader, index, blocks) {
  if (is.null(blocks)) {
    return(reader$ReadRowGroup(index))
  }
  do.call(cbind, lapply(blocks, function(columns) reader$ReadRowGroup(index, columns)))
}

# A row group can be huge; only a slice of it becomes R vectors at once.
each_slice <- function(group, visit) {
  rows <- group$num_rows
  step <- rows_per_chunk(group$num_columns)
  for (offset in seq(0, by = step, length.out = ceiling(rows / step))) {
    chunk <- as.data.frame(group$Slice(offset, min(step, rows - offset)))
    chunk[grep("^__index_level_[0-9]+__$", names(chunk))] <- NULL
    visit(chunk, min(1, (offset + step) / rows))
  }
}
