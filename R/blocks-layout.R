# The most data that a fit may hold.
memory_budget <- function() {
  budget <- getOption("princax.memory")
  if (is.null(budget)) {
    return(cpp_memory_limit() / 4)
  }
  if (!is.numeric(budget) || length(budget) != 1L || !isTRUE(budget > 0)) {
    abort("The option `princax.memory` must be a number of bytes, not ", describe(budget), ".")
  }
  as.double(budget)
}

# A larger block is no quicker to read.
usual_block_bytes <- 32e6

# How passes go over some cells. For the stored rows and the stored columns:
#   lengths     how many make a block
#   costs       what a pass over such blocks costs for each cell
# and for the passes:
#   side        1 for blocks of rows, 2 for blocks of columns
#   held        how many blocks may be in memory together
#   bytes       of all the cells
#   density     the fraction of them that is stored
#   cross_fits  whether the smaller cross-product has room, with a block's own beside it
block_layout <- function(cells) {
  source <- cells$source
  size <- pmax(cells$size, 1)
  budget <- memory_budget()
  density <- if (is.na(source$cell_bytes)) sample_density(cells) else 1
  cell_bytes <- if (is.na(source$cell_bytes)) 12 * density else source$cell_bytes
  cross_bytes <- 16 * min(size)^2
  cross_fits <- cross_bytes <= 0.7 * budget
  room <- min(0.6 * budget, 0.9 * budget - cross_fits * cross_bytes) / source$copies

  line_bytes <- cell_bytes * rev(size)
  chunk <- pmin(source$chunk, size)
  most <- pmax(floor(room / line_bytes), 1)
  # A chunk is read whole, once for each block that cuts it.
  rereads <- ceiling(chunk / most)
  usual <- min(room / 4, max(usual_block_bytes, cross_fits * cross_bytes / 2)) / line_bytes
  lengths <- ifelse(rereads > 1, ceiling(chunk / rereads), chunk * pmax(usual %/% chunk, 1))
  # Blocks along the long side give the smaller cross-product in one pass. Across it, a fit takes
  # about ten times as many.
  long <- which.max(size)
  side <- if (rereads[long] <= 10 * rereads[3L - long]) long else 3L - long
  list(
    lengths = pmin(lengths, size), costs = source$read_cost * density * rereads, side = side,
    held = min(max(most[side] %/% lengths[side], 1), 8), bytes = cell_bytes * prod(size),
    density = density, cross_fits = cross_fits
  )
}

# From the first, middle and last lines along the stored chunks, since sorted data differ.
sample_density <- function(cells) {
  size <- cells$size
  side <- which.max(size / pmin(cells$source$chunk, size))
  count <- min(ceiling(size[side] / 200), ceiling(1e6 / size[3L - side]))
  starts <- round(c(0, 0.5, 1) * (size[side] - count))
  sample <- lapply(size, seq_len)
  sample[[side]] <- unique(c(outer(seq_len(count), starts, "+")))
  block <- read_block(cells, sample[[1L]], sample[[2L]])
  if (isS4(block)) (block@p[length(block@p)] + count) / max(prod(dim(block)), 1) else 1
}
