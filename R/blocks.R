# Cells that are read a block at a time. `source` describes the whole matrix:
#   read(rows, cols)  gives cells in memory
#   chunk             the rows and columns that are stored together
#   cell_bytes        what a cell takes in memory, or NA for sparse cells
#   copies            how many times a block's size a read takes at its peak
#   read_cost         of a stored cell, in operations of the dense kernel
#   reads_whole       TRUE where one read of all the cells needs no room beyond them
# `rows` and `cols` are the part of it that these cells are. They are the stored ones, whether or
# not the table is transposed.
new_blocks <- function(source, rows, cols) {
  cells <- new_cells(
    "princax_blocks",
    source = source, rows = rows, cols = cols, size = as.double(c(length(rows), length(cols)))
  )
  cells$fetch <- block_fetcher(cells)
  # The layout of sparse cells costs a read, so it waits until a pass needs it.
  delayedAssign("layout", block_layout(cells), assign.env = cells)
  cells
}

# Reads blocks for the passes, reports their progress, and sees that each stays as it was.
block_fetcher <- function(cells) {
  checksums <- new.env(parent = emptyenv())
  progress <- new_progress("pca")
  passes <- 0L
  function(rows, cols) {
    last <- c(rows[length(rows)], cols[length(cols)])
    if (rows[1L] == 1L && cols[1L] == 1L) passes <<- passes + 1L
    progress(prod(last / cells$size), paste("pass", passes, "over the data"))
    block <- read_block(cells, rows, cols)
    if (all(last == cells$size)) progress()
    key <- paste(rows[1L], cols[1L], last[1L], last[2L])
    checksum <- cpp_checksum(stored_vectors(block))
    if (!is.null(checksums[[key]]) && checksums[[key]] != checksum) {
      abort("The data changed between two readings. Fit a copy that stays as it is.")
    }
    assign(key, checksum, checksums)
    block
  }
}

read_block <- function(cells, rows, cols) {
  cells$source$read(cells$rows[rows], cells$cols[cols])
}

stored_vectors <- function(block) {
  if (isS4(block)) {
    attributes(block)[intersect(c("i", "j", "p", "x"), names(attributes(block)))]
  } else {
    list(if (is.environment(block)) block$bytes else block)
  }
}

#' @export
take_cells.princax_blocks <- function(cells, rows = NULL, # nolint: object_name_linter.
                                      cols = NULL) {
  some <- function(all, positions) if (is.null(positions)) all else all[positions]
  new_blocks(cells$source, some(cells$rows, rows), some(cells$cols, cols))
}

#' @export
cell_values.princax_blocks <- function(cells) { # nolint: object_name_linter.
  if (8 * prod(cells$size) > max(memory_budget(), 64e6)) {
    abort(
      "This needs all of the cells in memory, and they take more than the option ",
      "`princax.memory` allows. Raise it, or give fewer rows or columns."
    )
  }
  cell_values(load_blocks(cells, Inf))
}

# Cells that fit in memory are read once and for all. Others form the cross-product in their first
# pass, if the fit is going to need it.
#' @export
cells_for_fit.princax_blocks <- function(cells, request, # nolint: object_name_linter.
                                         table, transposed = FALSE) {
  if (is.null(cells$loaded)) cells$loaded <- load_blocks(cells, memory_budget())
  if (!is.null(cells$loaded)) {
    return(cells$loaded)
  }
  # A copy, so that the cross-product serves this fit alone.
  ready <- do.call(new_cells, c(class(cells), as.list.environment(cells)))
  by_rows <- (cells$layout$side == 1L) != transposed
  if (wants_early_cross(cells$layout, cells$size, request, by_rows)) {
    ready$early <- cpp_new_early_cross(block_standardiser(request, table$names, table$n, table$d))
  }
  ready
}

# The cross-product costs as many operations a cell as it has columns, and Krylov about ten passes.
wants_early_cross <- function(layout, size, request, by_rows) {
  order <- size[3L - layout$side]
  is_direct <- request$solver == (if (by_rows) "covariance" else "gram")
  is_cheaper <- is.null(request$k) || order <= 10 * (layout$costs[layout$side] + 256)
  layout$cross_fits && order == min(size) && !request$robust && request$missing != "impute" &&
    (is_direct || (request$solver == "auto" && is_cheaper))
}

# The standard of a block of columns, as the whole table will get it.
block_standardiser <- function(request, names, n, d) {
  given <- Filter(is.numeric, request[c("center", "scale")])
  given <- Map(per_column, given, names(given), list(names), d)
  function(statistics, weights, columns) {
    request[names(given)] <- lapply(given, function(values) unname(values[columns]))
    totals <- weight_totals(if (length(weights) > 0L) weights, n)
    labels <- if (is.null(names)) as.character(columns) else names[columns]
    without_warnings(new_standard(statistics, totals, request, labels))
  }
}

# The cells in memory, or NULL if they would take more than `most` bytes.
load_blocks <- function(cells, most) {
  layout <- cells$layout
  if (layout$bytes * (if (is.na(cells$source$cell_bytes)) 2 else 1) > most) {
    return(NULL)
  }
  side <- layout$side
  all <- lapply(cells$size, seq_len)
  if (layout$lengths[side] >= cells$size[side] || isTRUE(cells$source$reads_whole)) {
    return(read_block(cells, all[[1L]], all[[2L]]))
  }
  parts <- split(all[[side]], (all[[side]] - 1L) %/% layout$lengths[side])
  fetch <- function(part) do.call(cells$fetch, replace(all, side, list(part)))
  if (is.na(cells$source$cell_bytes)) {
    return(load_sparse(parts, fetch, side, most))
  }
  loaded <- matrix(if (cells$source$cell_bytes == 4) 0L else 0, cells$size[1L], cells$size[2L])
  for (part in parts) {
    if (side == 1L) loaded[part, ] <- fetch(part) else loaded[, part] <- fetch(part)
    gc(full = FALSE)
  }
  loaded
}

# Joining the blocks takes as much memory again, and Matrix counts entries in 32 bits.
load_sparse <- function(parts, fetch, side, most) {
  blocks <- vector("list", length(parts))
  entries <- 0
  for (i in seq_along(parts)) {
    blocks[[i]] <- as_dgc(fetch(parts[[i]]))
    entries <- entries + length(blocks[[i]]@x)
    if (24 * entries > most || entries > .Machine$integer.max) {
      return(NULL)
    }
  }
  bind_sparse(blocks, side == 1L)
}
