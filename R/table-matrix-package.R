# General compressed matrices, by column or by row, are read in place. The other
# sparse storages leave entries implied (symmetric, unit triangular, diagonal)
# or unordered (triplets), so Matrix writes those out, still sparse.
#' @export
stored_table.Matrix <- function(x, argument) { # nolint: object_name_linter.
  if (methods::is(x, "denseMatrix")) {
    return(as_table(as.matrix(check_valid(x))))
  }
  is_compressed <- methods::is(x, "CsparseMatrix") || methods::is(x, "RsparseMatrix")
  if (!is_compressed || !methods::is(x, "generalMatrix")) {
    x <- methods::as(methods::as(check_valid(x), "CsparseMatrix"), "generalMatrix")
  }
  if (length(x@Dim) != 2L || !isTRUE(all(x@Dim >= 0L)) || length(x@Dimnames) != 2L) check_valid(x)
  new_table(x, x@Dim, lapply(x@Dimnames, function(names) if (length(names)) as.character(names)))
}

# The compiled code checks the slots that it reads; Matrix's own code trusts them.
check_valid <- function(x) {
  problem <- methods::validObject(x, test = TRUE)
  if (is.character(problem)) abort("The matrix is malformed: ", problem[1L], ". Build it again.")
  x
}

as_dgc <- function(x) {
  steps <- if (!inherits(x, "dgCMatrix")) c("CsparseMatrix", "generalMatrix", "dMatrix")
  Reduce(methods::as, steps, x)
}

# rbind() or cbind() of any number of matrices, as a dgCMatrix without names.
bind_sparse <- function(blocks, by_rows) {
  slots <- cpp_bind_sparse(lapply(blocks, as_dgc), by_rows)
  bound <- methods::new("dgCMatrix")
  for (name in names(slots)) methods::slot(bound, name) <- slots[[name]]
  bound
}

#' @export
take_cells.Matrix <- function(cells, rows = NULL, cols = NULL) { # nolint: object_name_linter.
  # Some versions of Matrix return triplets for a part of a matrix that is compressed by row.
  stored_table(take_cells.default(check_valid(cells), rows, cols))$cells
}
