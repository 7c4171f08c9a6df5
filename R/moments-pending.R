# Pooling takes d^3 steps, however few rows it adds, and makes sparse rows dense. So rows wait in
# blocks, each a list of `cells` and `weights`, until there are enough to repay that.

is_sparse <- function(cells) {
  isS4(cells) && inherits(cells, "sparseMatrix")
}

new_block <- function(table, rows) {
  some <- if (length(rows) < table$n) rows
  if (is_sparse(table$cells)) {
    cells <- as_dgc(take_cells(table$cells, some))
    cells@Dimnames <- list(NULL, NULL)
  } else {
    cells <- unname(table_matrix(table, some))
  }
  weights <- if (is.null(table$weights)) rep(1, length(rows)) else table$weights[rows]
  list(cells = cells, weights = weights)
}

# How much of one pooling n rows of d columns repay. Sparse rows may wait longer, since the
# solvers are quick on them.
pooling_load <- function(cells, n = nrow(cells), d = ncol(cells)) {
  if (is_sparse(cells)) (as.double(n) + max(cells@p)) / (4 * d^2) else n / d
}

# The logarithmic method: a block is joined with the later ones once they are as long as it is.
# So n rows stand in log(n) blocks, and each is copied log(n) times. Keeping a block apart costs
# each update about as much as copying 2,000 cells, so larger chunks wait longer in proportion.
append_block <- function(blocks, block) {
  blocks <- c(blocks, list(block))
  rows <- lengths(lapply(blocks, `[[`, "weights"))
  size <- if (is_sparse(block$cells)) max(block$cells@p) else length(block$cells)
  first <- match(TRUE, sum(rows) - cumsum(rows) >= max(1, size / 2000) * rows)
  if (is.na(first)) {
    return(blocks)
  }
  c(blocks[seq_len(first - 1L)], list(join_blocks(blocks[first:length(blocks)])))
}

join_blocks <- function(blocks) {
  if (length(blocks) == 1L) {
    return(blocks[[1L]])
  }
  cells <- lapply(blocks, `[[`, "cells")
  is_dense <- !any(vapply(cells, is_sparse, NA))
  cells <- if (is_dense) do.call(rbind, cells) else bind_sparse(cells, by_rows = TRUE)
  list(cells = cells, weights = unlist(lapply(blocks, `[[`, "weights")))
}

pending_table <- function(moments) {
  block <- join_blocks(moments$pending)
  table <- as_table(block$cells)
  table["names"] <- list(moments$names)
  attach_weights(table, if (moments$weighted) block$weights)
}

# The `pooled` part with the pending rows in it.
pool_pending <- function(moments) {
  if (length(moments$pending) == 0L) {
    return(moments$pooled)
  }
  table <- pending_table(moments)
  pool(moments$pooled, pool_table(table, usable_rows(table, "fail")))
}
