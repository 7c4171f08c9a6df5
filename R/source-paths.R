# One file is dispatched again by its extension, so "g.bed" reaches
# as_source.bed_file(). Several files are one stream.
#' @export
as_source.character <- function(x) { # nolint: object_name_linter.
  if (!is.null(dim(x))) {
    return(memory_source(x))
  }
  files <- list_data_files(x)
  if (length(files) > 1L || is_parquet(files)) {
    each_chunk <- function(visit) each_file(files, visit, each_file_chunk)
    ordered <- !any(dir.exists(x)) || length(x) == 1L && has_known_order(files)
    # list.files() puts part-10 before part-2, which is seldom the order of the rows.
    ordered <- ordered && (is.unsorted(files) || identical(files, natural_sort(files)))
    return(stream_source(each_chunk, ordered = ordered))
  }
  class <- c(paste0(file_extension(files), "_file"), "any_file")
  as_source(structure(list(path = files), class = class))
}

#' @export
as_source.any_file <- function(x) { # nolint: object_name_linter.
  memory_source(read_table_file(x$path))
}

# `read(path, visit)` calls `visit(chunk, fraction)` on the chunks of one file.
each_file <- function(files, visit, read) {
  for (i in seq_along(files)) {
    visit_file <- function(chunk, done) visit(chunk, (i - 1 + done) / length(files), files[i])
    explain_errors(read(files[i], visit_file), paste("Cannot read", describe(files[i])))
  }
}

each_file_chunk <- function(path, visit) {
  if (is_parquet(path)) {
    return(each_parquet_chunk(path, visit))
  }
  frame <- read_table_file(path)
  # Each file may end in its own totals.
  withCallingHandlers(
    judge_table(as_table(frame)),
    princax_error = function(error) abort_in_chunk(error, 0, path)
  )
  visit(frame, 1)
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
