# Writers keep metadata and unfinished parts under names that start with "_".
parquet_files <- function(folder) {
  files <- list.files(folder, "\\.parquet$", recursive = TRUE, ignore.case = TRUE)
  files <- file.path(folder, natural_sort(files[!grepl("(^|/)_", files)]))
  files <- files[is_live_file(files)]
  if (length(files) == 0L) {
    abort("The folder ", describe(folder), " holds no Parquet file. Give the paths of the files.")
  }
  files
}

# "part-2" before "part-10", in any locale.
natural_sort <- function(names) {
  padded <- gsub("([0-9]+)", paste0(strrep("0", 20L), "\\1"), tolower(names))
  names[order(gsub("0*([0-9]{20})", "\\1", padded), method = "radix")]
}

# Partitioning regroups the rows, and files with random names have no order at all.
has_known_order <- function(files) {
  names <- basename(files)
  random <- regmatches(names, regexpr("[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}", names))
  length(unique(dirname(files))) <= 1L && length(unique(random)) <= 1L
}

# Delta Lake, Iceberg and Hudi keep the files of a table's earlier versions beside the current ones.
is_live_file <- function(files) {
  files <- normalizePath(files, "/")
  folders <- unique(dirname(files))
  while (!all(dirname(folders) %in% folders)) folders <- union(folders, dirname(folders))
  snapshots <- lapply(file.path(folders, "metadata"), dir, "\\.metadata\\.json$")
  others <- folders[lengths(snapshots) > 0L | dir.exists(file.path(folders, ".hoodie"))]
  if (length(others) > 0L) abort_versioned_table(others[1L], "an Iceberg or Hudi table")
  is_live <- rep(TRUE, length(files))
  for (table in folders[dir.exists(file.path(folders, "_delta_log"))]) {
    live <- explain_errors(delta_files(table), paste("Cannot read", describe(table)))
    is_live <- is_live & (!startsWith(files, file.path(table, "")) | files %in% live)
  }
  is_live
}

# Replays the log, in which each line adds or removes a file (the Delta Transaction Protocol).
delta_files <- function(table) {
  check_installed("jsonlite", "Reading a Delta table")
  commits <- dir(file.path(table, "_delta_log"), "^[0-9]{20}\\.json$", full.names = TRUE)
  versions <- seq_len(max(1L, length(commits))) - 1L
  if (!identical(basename(commits), sprintf("%020d.json", versions))) {
    abort_versioned_table(table, "a Delta table whose log does not reach back to its start")
  }
  lines <- unlist(lapply(commits, readLines, warn = FALSE, encoding = "UTF-8"))
  actions <- do.call(c, lapply(lines[nzchar(lines)], jsonlite::parse_json))
  for (protocol in actions[names(actions) == "protocol"]) {
    features <- setdiff(unlist(protocol$readerFeatures), c("timestampNtz", "vacuumProtocolCheck"))
    if (protocol$minReaderVersion == 2L || length(features) > 0L) {
      abort_versioned_table(table, "a Delta table with features such as deletion vectors")
    }
  }
  changes <- actions[names(actions) %in% c("add", "remove")]
  paths <- vapply(changes, function(change) utils::URLdecode(change$path), "")
  live <- file.path(table, paths[!duplicated(paths, fromLast = TRUE) & names(changes) == "add"])
  if (!all(file.exists(live))) abort_versioned_table(table, "a Delta table that lacks some files")
  normalizePath(live, "/")
}

abort_versioned_table <- function(folder, kind) {
  abort(
    describe(folder), " is ", kind, ", so its Parquet files are not its current rows. ",
    "Open it in Spark or DuckDB, and give that table."
  )
}
