# arrow's own reader of a data set runs ahead without bound. So Parquet and Feather files are read
# a row group at a time, and a query that treats each row alone is run on each group.

#' @export
as_source.arrow_dplyr_query <- function(x) { # nolint: object_name_linter.
  query <- dplyr::ungroup(x)
  row_wise <- c(".data", "selected_columns", "filtered_rows", "drop_empty_groups")
  is_row_wise <- all(names(Filter(length, unclass(query))) %in% row_wise)
  if (is_row_wise && inherits(query$.data, "Dataset")) {
    dataset_source(query$.data, query)
  } else {
    scanned_source(query)
  }
}

scanned_source <- function(x) {
  data <- x
  while (is.list(data)) data <- data$.data
  each_chunk <- function(visit) {
    reader <- arrow::as_record_batch_reader(x)
    on.exit(reader$Close())
    each_batch(reader, visit, data$schema$metadata)
  }
  is_once <- inherits(data, "RecordBatchReader")
  arrow_source(each_chunk, repeatable = !is_once, ordered = is_once)
}

dataset_source <- function(dataset, query = NULL) {
  check_installed("arrow", "Reading an arrow data set", "17.0.0")
  format <- if (inherits(dataset, "FileSystemDataset")) dataset$format$type
  if (!isTRUE(format %in% c("parquet", "ipc"))) {
    return(scanned_source(if (is.null(query)) dataset else query))
  }
  files <- dataset$files
  if (inherits(dataset$filesystem, "LocalFileSystem") && !all(is_live_file(files))) {
    abort("The data set has files of a Delta table's earlier versions. Give its folder's path.")
  }
  open_parts <- if (format == "parquet") parquet_parts else feather_parts
  arrow_source(
    function(visit) each_dataset_chunk(dataset, query, open_parts, visit),
    ordered = is.null(query) && has_known_order(files) && identical(files, natural_sort(files))
  )
}

feather_parts <- function(file, wanted) {
  reader <- arrow::RecordBatchFileReader$create(file)
  read <- function(i) arrow::as_arrow_table(reader$get_batch(i - 1L))
  list(schema = reader$schema, count = reader$num_record_batches, read = read)
}

each_dataset_chunk <- function(dataset, query, open_parts, visit) {
  schema <- dataset$schema
  wanted <- schema$names
  if (!is.null(query)) {
    terms <- Filter(is.environment, c(query$selected_columns, query$filtered_rows))
    used <- lapply(terms, function(term) term$field_names_in_expression())
    wanted <- intersect(wanted, unlist(used))
  }
  with_parts <- function(path, use) {
    file <- dataset$filesystem$OpenInputFile(path)
    on.exit(file$close())
    use(open_parts(file, wanted))
  }
  files <- dataset$files
  stored <- if (length(files) > 0L) with_parts(files[1L], function(parts) parts$schema$names)
  partitions <- partition_values(dataset, query, setdiff(wanted, stored))
  if (!is.null(partitions)) files <- intersect(files, partitions$files)
  types <- stats::setNames(arrow_types(schema), schema$names)[wanted]
  convert <- NULL
  each_file(files, visit, function(path, visit) {
    with_parts(path, function(parts) {
      each_part(parts, function(rows, done) {
        rows <- conform_rows(rows, schema, types, partitions$values, match(path, partitions$files))
        if (!is.null(query)) rows <- arrow::as_arrow_table(replace(query, ".data", list(rows)))
        if (is.null(convert)) convert <<- arrow_converter(rows$schema, schema$metadata)
        each_slice(rows, convert, visit, done)
      })
    })
  })
}

# The `values` of the columns that come from folder names, for each of the `files` in which the
# query's filter keeps a row. R has no access to a data set's partitioning, so a scan finds them.
partition_values <- function(dataset, query, names) {
  if (length(names) == 0L) {
    return(NULL)
  }
  check_installed("dplyr", "Reading a partitioned data set")
  # arrow's dplyr verbs fail on a data set that has an extension type anywhere.
  if (is.null(query)) dataset <- dataset$WithSchema(dataset$schema[names])
  scan <- dplyr::select(dataset, dplyr::all_of(names))
  if (!is.null(query)) scan$filtered_rows <- query$filtered_rows
  scan <- do.call(dplyr::mutate, list(scan, .file = quote(add_filename())))
  least <- lapply(stats::setNames(nm = names), function(name) call("min", as.name(name)))
  values <- arrow::as_arrow_table(do.call(dplyr::summarise, c(list(scan, .by = ".file"), least)))
  list(files = as.vector(values[[".file"]]), values = values)
}

# A file's rows with the data set's columns and `types`. Those that it lacks take the values in
# one `row` of `constants`, or else null.
conform_rows <- function(rows, schema, types, constants, row) {
  own <- stats::setNames(arrow_types(rows$schema), names(rows))[names(types)]
  for (name in names(types)[is.na(own) | own != types]) {
    type <- schema$GetFieldByName(name)$type
    rows[[name]] <- if (name %in% names(rows)) {
      rows[[name]]$cast(type)
    } else if (name %in% names(constants)) {
      constants[[name]]$Take(rep(row - 1L, rows$num_rows))$cast(type)
    } else {
      arrow::concat_arrays(type = type)$Take(rep(NA_integer_, rows$num_rows))
    }
  }
  rows$SelectColumns(match(names(types), names(rows)) - 1L)
}
