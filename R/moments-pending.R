# Pooling takes d^3 steps, however few rows it adds, and makes sparse rows dense. So rows wait in
# blocks, each a list of `cells` and `weights`, until there are enough to repay that.

is_sparse_cells <- function(cells) {
  isS4(cells) && inherits(cells, "sparseMatrix")
}

new_block <- function(table, rows) {
  cells <- table$cells
  if (is_sparse_cells(cells)) {
    cells <- methods::as(methods::as(cells, "CsparseMatrix"), "dMatrix")
    if (length(rows) < table$n) cells <- cells[rows, , drop = FALSE]
    cells@Dimnames <- list(NULL, NULL)
  } else {
    cells <- unname(table_matrix(table, if (length(rows) < table$n) rows))
  }
  weights <- if (is.null(table$weights)) rep(1, length(rows)) else table$weights[rows]
  list(cells = cells, weights = weights)
}

# Takes tables or blocks. Sparse rows may wait longer, since the solvers are quick on them.
is_worth_pooling <- function(blocks) {
  load <- vapply(blocks, function(block) {
    size <- as.double(if (is.null(block[["n"]])) dim(block$cells) else c(block$n, block$d))
    if (!is_sparse_cells(block$cells)) {
      return(size[1L] / size[2L])
    }
    (max(block$cells@p) + size[1L]) / (4 * size[2L]^2)
  }, 0)
  sum(load) > 1
}

# Each block stays at least twice as long as the next, so n rows stand in log(n) blocks and each
# is copied log(n) times: the logarithmic method.
append_block <- function(blocks, block) {
  last <- length(blocks)
  if (last == 0L || length(blocks[[last]]$weights) >= 2 * length(block$weights)) {
    return(c(blocks, list(block)))
  }
  append_block(blocks[-last], join_blocks(blocks[[last]], block))
}

join_blocks <- function(a, b) {
  list(cells = methods::rbind2(a$cells, b$cells), weights = c(a$weights, b$weights))
}

pending_table <- function(moments) {
  block <- Reduce(join_blocks, moments$pending, right = TRUE)
  table <- as_table(block$cells)
  table["names"] <- list(moments$names)
  if (moments$weighted) table$weights <- check_weights(block$weights, table$n)
  table
}

# The `pooled` part with the pending rows in it.
pool_pending <- function(moments) {
  if (length(moments$pending) == 0L) {
    return(moments$pooled)
  }
  table <- pending_table(moments)
  pool(moments$pooled, pool_table(table, usable_rows(table, "fail")))
}
