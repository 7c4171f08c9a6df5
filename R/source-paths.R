# One file is dispatched again by its extension, so "g.bed" reaches
# as_source.bed_file(). Several files are one stream.
#' @export
as_source.character <- function(x) { # nolint: object_name_linter.
  if (!is.null(dim(x))) {
    return(memory_source(x))
  }
  files <- list_data_files(x)
  if (length(files) > 1L || is_parquet(files)) {
    return(stream_source(file_stream(files)))
  }
  extension <- tolower(sub(".*\\.", "", basename(files)))
  as_source(structure(list(path = files), class = c(paste0(extension, "_file"), "any_file")))
}

#' @export
as_source.any_file <- function(x) { # nolint: object_name_linter.
  memory_source(read_delimited(x$path))
}

file_stream <- function(paths) {
  files <- list_data_files(paths)
  each_chunk <- function(visit) {
    for (i in seq_along(files)) {
      visit_file <- function(chunk, fraction) {
        visit(chunk, (i - 1 + fraction) / length(files), files[i])
      }
      if (is_parquet(files[i])) {
        each_parquet_chunk(files[i], visit_file)
      } else {
        frame <- read_delimited(files[i])
        visit_file(frame, 1)
      }
    }
  }
  new_stream(each_chunk, repeatable = TRUE)
}

# Only what exists on disk goes on to a reader, which would also fetch a URL.
list_data_files <- function(paths) {
  if (length(paths) == 0L) abort("`x` names no file. Check the folder or pattern that gave it.")
  absent <- match(FALSE, file.exists(paths) & file.access(paths, 4L) == 0L)
  if (!is.na(absent)) {
    abort(
      "There is no readable file ", describe(paths[[absent]]), ". Text given as data is a path, ",
      "which starts from ", describe(getwd()), "."
    )
  }
  unlist(lapply(unname(paths), function(path) if (dir.exists(path)) parquet_files(path) else path))
}
