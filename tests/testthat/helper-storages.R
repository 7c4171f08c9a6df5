# A matrix that gives its cells only through `[`, and counts them.
as_blocks <- function(x, alter = function(block, passes) block) {
  state <- new.env()
  state$cells <- 0
  structure(list(x = x, state = state, alter = alter), class = "test_blocks")
}

passes_over <- function(blocks) blocks$state$cells / prod(dim(blocks$x))

registerS3method("dim", "test_blocks", function(x) dim(x$x))
registerS3method("dimnames", "test_blocks", function(x) dimnames(x$x))
registerS3method("[", "test_blocks", function(x, i, j) {
  state <- x$state
  state$cells <- state$cells + length(i) * length(j)
  x$alter(x$x[i, j, drop = FALSE], passes_over(x))
})

# Writes allele counts as a PLINK fileset, and gives the path of its .bed.
write_bed <- function(calls, first = "A", second = "G", family = "0", stem = tempfile()) {
  codes <- matrix(0L, 4 * ceiling(nrow(calls) / 4), ncol(calls))
  codes[seq_len(nrow(calls)), ] <- ifelse(is.na(calls), 1L, c(3L, 2L, 0L)[calls + 1L])
  bytes <- colSums(matrix(codes, 4) * 4^(0:3))
  writeBin(as.raw(c(0x6c, 0x1b, 1, bytes)), paste0(stem, ".bed"))
  variants <- if (is.null(colnames(calls))) paste0("rs", seq_len(ncol(calls))) else colnames(calls)
  samples <- if (is.null(rownames(calls))) paste0("s", seq_len(nrow(calls))) else rownames(calls)
  writeLines(paste(1, variants, 0, seq_along(variants), first, second), paste0(stem, ".bim"))
  writeLines(paste(family, samples, 0, 0, 0, -9), paste0(stem, ".fam"))
  paste0(stem, ".bed")
}
