#' @export
as_source.ArrowObject <- function(x) { # nolint: object_name_linter.
  if (inherits(x, "ArrowTabular")) {
    arrow_source(function(visit) each_slice(x, arrow_converter(x$schema), visit))
  } else if (inherits(x, "RecordBatchReader")) {
    arrow_source(function(visit) each_batch(x, visit), repeatable = FALSE)
  } else if (inherits(x, "Dataset")) {
    dataset_source(x)
  } else {
    memory_source(x)
  }
}

arrow_source <- function(each_chunk, ...) {
  stream_source(each_chunk, ..., context = "Cannot read the arrow data")
}

each_batch <- function(reader, visit, metadata = reader$schema$metadata) {
  convert <- arrow_converter(reader$schema, metadata)
  release <- new_arrow_collector()
  while (!is.null(batch <- reader$read_next_batch())) {
    each_slice(batch, convert, visit, function(fraction) NA)
    release(dim(batch))
  }
}

# An arrow table can be huge; only a slice of it becomes R vectors at once.
each_slice <- function(table, convert, visit, done = identity) {
  rows <- table$num_rows
  step <- rows_per_chunk(table$num_columns)
  for (offset in seq(0, by = step, length.out = ceiling(rows / step))) {
    count <- min(step, rows - offset)
    visit(convert(table$Slice(offset, count)), done((offset + count) / rows))
  }
}

# R does not see arrow's memory, so it would collect garbage too late.
arrow_cell_budget <- 1e7

new_arrow_collector <- function() {
  cells <- 0
  function(size) {
    cells <<- cells + prod(size)
    if (cells > arrow_cell_budget) {
      cells <<- 0
      gc()
    }
  }
}
