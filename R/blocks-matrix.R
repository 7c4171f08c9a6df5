#' Matrices on disk
#'
#' [pca()] and [predict()][predict.princax_pca()] take any object that has two
#' dimensions and gives its numbers through `x[rows, columns]`: a `DelayedArray`
#' or `HDF5Array`, dense or sparse, or a matrix of bigmemory or bigstatsr. It may
#' have any shape. The fit is that of the same matrix in memory, with its scores,
#' and `transpose`, `condition`, `weights` and `missing = "mean"` copy nothing.
#'
#' @section Memory:
#' `options(princax.memory = bytes)` is the most data that a fit may hold. By
#' default it is a quarter of the machine's memory. A matrix
#' that fits is read once; a sparse one needs room for twice its size to be
#' joined. A larger one is read on each pass, in blocks that follow its stored
#' chunks. The axes, the scores and the solver's own vectors come on top.
#' `missing = "impute"` and the analyses that work on single cells need them all
#' in memory, and are errors otherwise.
#'
#' @section Passes:
#' Reading is the cost of a fit. With m the smaller of the two dimensions:
#'
#' | Case | Passes |
#' |---|---|
#' | `23 * m^2` bytes fit | 2, or 1 for a tall matrix with `scores = FALSE` |
#' | They do not, and `k` is given | about 10 to 25, with 64 vectors each |
#' | `condition`, or `missing = "mean"` with gaps in a tall matrix | 1 to 3 more |
#' | `missing = "omit"` with gaps | 2 or 3 more |
#' | `weights` in a wide matrix | 1 more |
#'
#' Chunks that run the whole length of the long side double the passes of an
#' iteration and rule out the first case; rewrite such a file if it is fitted
#' often. In an interactive session a line shows the progress, and an interrupt
#' stops the fit within a block.
#'
#' A block that differs from its last reading, one of the wrong size, a file whose
#' size changes and a failed read are errors.
#'
#' @seealso [pca_genotypes] for PLINK files, and [pca_sources] for tables.
#' @examples
#' if (requireNamespace("bigmemory", quietly = TRUE)) {
#'   x <- bigmemory::as.big.matrix(as.matrix(USArrests))
#'   old <- options(princax.memory = 1000)
#'   print(pca(x, k = 2, scale = TRUE))
#'   options(old)
#' }
#' @name pca_on_disk
NULL

#' @export
stored_table.default <- function(x, argument) { # nolint: object_name_linter.
  size <- dim(x)
  if (!is.numeric(size) || length(size) != 2L || !isTRUE(all(size >= 0, size < 2^31))) {
    return(NULL)
  }
  size <- as.integer(size)
  names <- explain_unreadable(dimnames(x), argument)
  labels <- lapply(1:2, function(side) {
    if (length(names[[side]]) == size[side]) as.character(names[[side]])
  })
  if (any(size == 0L)) {
    return(new_table(array(0, size), size, labels))
  }
  source <- if (inherits(x, "DelayedArray")) delayed_source(x) else subset_source(x)
  source$read <- checked_reader(source$read, backing_files(x), argument)
  # One cell tells how all are stored.
  first <- source$read(1L, 1L)
  if (isS4(first)) source[c("copies", "read_cost")] <- list(6, 2e4)
  source$cell_bytes <- if (isS4(first)) NA else if (is.double(first)) 8 else 4
  new_table(new_blocks(source, seq_len(size[1L]), seq_len(size[2L])), size, labels)
}

subset_source <- function(x) {
  list(read = function(rows, cols) x[rows, cols], chunk = c(1, 1), copies = 2, read_cost = 1000)
}

# `[` and as.matrix() would take three times as long as extract_array().
delayed_source <- function(x) {
  read <- if (DelayedArray::is_sparse(x)) {
    # as(x, "dgCMatrix") reads NA as zero in DelayedArray 0.24. A sparse block keeps it.
    function(rows, cols) {
      part <- x[rows, cols, drop = FALSE]
      whole <- DelayedArray::colAutoGrid(part, ncol = length(cols))
      DelayedArray::blockApply(
        part, methods::as, "dgCMatrix",
        grid = whole, as.sparse = TRUE, BPPARAM = NULL, verbose = FALSE
      )[[1L]]
    }
  } else {
    function(rows, cols) {
      index <- list(rows, cols)
      index[mapply(identical, index, lapply(dim(x), seq_len))] <- list(NULL)
      DelayedArray::extract_array(x, index)
    }
  }
  chunk <- DelayedArray::chunkdim(x)
  list(
    read = read, chunk = if (is.null(chunk)) c(1, 1) else pmax(chunk, 1),
    copies = if (DelayedArray::isPristine(x, ignore.dimnames = TRUE)) 1 else 3, read_cost = 2000
  )
}

# The files that these packages map into memory. Reading past the end of one would crash R.
backing_files <- function(x) {
  if (inherits(x, "FBM")) {
    x$backingfile
  } else if (inherits(x, "big.matrix") && bigmemory::is.filebacked(x)) {
    file.path(bigmemory::dir.name(x), bigmemory::file.name(x))
  }
}

# A reader that gives cells of the size that was asked for, or else an error.
checked_reader <- function(read, files, argument) {
  force(read)
  check_size <- new_size_check(as.character(files), paste0("behind `", argument, "`"))
  function(rows, cols) {
    check_size()
    size <- c(length(rows), length(cols))
    block <- explain_unreadable(as_block(read(rows, cols), size), argument)
    if (!identical(as.integer(dim(block)), size)) {
      abort(
        "`", argument, "` gave ", describe(block), " for ", size[1L], " x ", size[2L],
        " cells. Its file may end early."
      )
    }
    block
  }
}

explain_unreadable <- function(code, argument) {
  explain_errors(code, paste0("`", argument, "` cannot be read as a matrix of numbers"))
}

# Returns a function that stops if the files, which the user knows as `what`, have changed in size.
new_size_check <- function(files, what) {
  sizes <- file.size(files)
  function() {
    if (!identical(file.size(files), sizes)) {
      abort("The file ", what, " changed its size. Fit a copy that stays as it is.")
    }
  }
}

as_block <- function(block, size) {
  if (inherits(block, "sparseMatrix")) {
    return(stored_table(block)$cells)
  }
  if (!is.atomic(block)) block <- as.matrix(block)
  if (!is.numeric(block) && !is.logical(block)) stop("it holds ", typeof(block), " values.")
  if (is.null(dim(block)) && length(block) == prod(size)) dim(block) <- size
  as_plain_numbers(block)
}
