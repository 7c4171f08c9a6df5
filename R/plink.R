#' Genotypes in PLINK files
#'
#' `pca("g.bed")` fits the genotypes of a PLINK 1 fileset, with the samples of
#' `g.fam` as rows and the variants of `g.bim` as columns. A cell counts the
#' variant's first allele in `g.bim`. The calls stay at two bits each, and a file
#' beyond the option `princax.memory` is read in blocks: see [pca_on_disk].
#'
#' The usual call is `pca("g.bed", k = 10, missing = "mean", scale = "binomial")`.
#' Its `sdev^2 * (n - 1) / d` are the eigenvalues of `plink2 --pca meanimpute`,
#' for d autosomal variants. Every variant of the file is fitted, so prune and
#' filter with PLINK first.
#'
#' * `missing = "mean"` reads a missing call as its variant's mean, in the fit and
#'   in new samples.
#' * `scale = "binomial"` divides by `sqrt(2 * p * (1 - p))`, where `p` is half
#'   of the variant's mean. A variant that is monomorphic, or has no call,
#'   contributes nothing. Both options work for matrices too.
#'
#' @section Names:
#' Rows are named by individual ID, or as `family:individual` where those repeat.
#' Family IDs that form groups are set aside as `family`, so that plots can colour
#' by them. Columns are named by variant ID; a variant without one, or whose ID
#' repeats, is named by its chromosome, position and alleles, as `1:7040:A:G`.
#'
#' @section New samples:
#' `predict(fit, "new.bed")` reads only the fitted variants, in any order, and
#' counts the fitted allele where the two are swapped. A fitted variant that is
#' absent or has other alleles is an error; strands are not flipped. An allele of
#' `0` or `.`, as PLINK writes for one that it did not see, matches any.
#'
#' @section Damaged files:
#' A cut-off file, a `.bim` or `.fam` of the wrong length and the old sample-major
#' layout are errors. Four samples share a byte, so in a file of fewer than 20
#' variants a `.fam` that is out by up to three lines can go unnoticed.
#'
#' @examples
#' # Four samples and three variants
#' stem <- tempfile()
#' writeBin(as.raw(c(0x6c, 0x1b, 0x01, 0xf8, 0xac, 0x37)), paste0(stem, ".bed"))
#' writeLines(sprintf("1 rs%d 0 %d A G", 1:3, 1:3), paste0(stem, ".bim"))
#' writeLines(sprintf("0 s%d 0 0 0 -9", 1:4), paste0(stem, ".fam"))
#' pca(paste0(stem, ".bed"), missing = "mean", scale = "binomial")$x
#' @name pca_genotypes
NULL

#' @export
as_source.bed_file <- function(x) { # nolint: object_name_linter.
  memory_source(x)
}

#' @export
stored_table.bed_file <- function(x, argument) { # nolint: object_name_linter.
  check_bed_header(x$path)
  fam <- read_plink_table(x$path, "fam")
  bim <- read_plink_table(x$path, "bim")
  size <- c(length(fam[[1L]]), length(bim[[1L]]))
  file <- list(path = enc2native(normalizePath(x$path)), size = size, swapped = logical(size[2L]))
  check_bed_size(file)
  samples <- if (anyDuplicated(fam[[2L]]) > 0L) paste0(fam[[1L]], ":", fam[[2L]]) else fam[[2L]]
  families <- length(unique(fam[[1L]]))
  aside <- if (families > 1L && families < size[1L]) list2DF(list(family = fam[[1L]]))
  variants <- stats::setNames(bim[-3L], c("chromosome", "id", "position", "first", "second"))
  table <- new_table(bed_blocks(file), size, list(samples, variant_names(variants)), aside)
  table$plink <- list(file = file, variants = variants)
  table
}

bed_blocks <- function(file, rows = seq_len(file$size[1L]), cols = seq_len(file$size[2L])) {
  check_size <- new_size_check(file$path, describe(file$path))
  read <- function(rows, cols) {
    check_size()
    new_cells(
      "princax_calls",
      bytes = cpp_read_calls(file$path, file$size[1L], rows, cols, file$swapped[cols]),
      size = as.double(c(length(rows), length(cols))), file = file, rows = rows, cols = cols
    )
  }
  source <- list(
    read = read, chunk = c(file$size[1L], 1), cell_bytes = 0.25, copies = 1, read_cost = 30,
    reads_whole = TRUE
  )
  new_blocks(source, rows, cols)
}

#' @export
take_cells.princax_calls <- function(cells, rows = NULL, # nolint: object_name_linter.
                                     cols = NULL) {
  load_blocks(take_cells(bed_blocks(cells$file, cells$rows, cells$cols), rows, cols), Inf)
}

#' @export
cell_values.princax_calls <- function(cells) { # nolint: object_name_linter.
  codes <- outer(0:3, 0:255, function(place, byte) byte %/% 4L^place %% 4L)
  counts <- matrix(c(2L, NA, 1L, 0L)[codes + 1L], 4L)[, as.integer(cells$bytes) + 1L]
  matrix(counts, ncol = cells$size[2L])[seq_len(cells$size[1L]), , drop = FALSE]
}

# The six columns of a .fam or .bim, as text.
read_plink_table <- function(bed, extension) {
  path <- paste0(sub("[^.]*$", "", bed), extension)
  if (!file.exists(path)) abort("The genotypes need ", describe(path), ", which does not exist.")
  columns <- tryCatch(
    scan(path, rep(list(""), 6L), quote = "", na.strings = NULL, quiet = TRUE, multi.line = FALSE),
    error = identity, warning = identity
  )
  if (inherits(columns, "condition")) {
    abort(describe(path), " must have six columns: ", conditionMessage(columns), ".")
  }
  if (length(columns[[1L]]) == 0L) abort(describe(path), " is empty.")
  columns
}

check_bed_header <- function(path) {
  header <- as.integer(read_bytes(path, 3L))
  if (identical(header, c(0x6cL, 0x1bL, 0L))) {
    abort(describe(path), " has the sample-major layout. Convert it with `plink --make-bed`.")
  }
  if (!identical(header, c(0x6cL, 0x1bL, 1L))) {
    abort(describe(path), " lacks the header of a PLINK .bed: it is cut off, or another format.")
  }
}

check_bed_size <- function(file) {
  n <- file$size[1L]
  d <- file$size[2L]
  stride <- ceiling(n / 4)
  bytes <- file.size(file$path) - 3
  if (bytes != stride * d) {
    abort(
      describe(file$path), " has ", count_of(bytes, "byte"), " of calls, but the ",
      count_of(n, "sample"), " of its .fam and the ", count_of(d, "variant"), " of its .bim need ",
      format_count(stride * d), ". Either the .bim or the .fam has the wrong length",
      if (bytes < stride * d) ", or the file is cut off", "."
    )
  }
  # A variant's last byte is padded with zeros, which would read as two copies of its first allele.
  last <- as.integer(4 * stride - 3:0)
  some <- unique(as.integer(round(seq(1, d, length.out = 1000L))))
  bytes <- as.integer(cpp_read_calls(file$path, 4 * stride, last, some, logical(length(some))))
  used <- n - 4 * (stride - 1)
  is_short <- length(unique(bytes %/% 4^used)) > 1L
  is_long <- d >= 20L && used > 1L && all(bytes %/% 4^(used - 1) == 0)
  if (is_short || is_long) {
    abort(
      describe(file$path), " holds calls of ", if (is_short) "more" else "fewer", " than the ",
      count_of(n, "sample"), " of its .fam, which has the wrong length."
    )
  }
}
