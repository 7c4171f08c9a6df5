# Variants are a list of `chromosome`, `id`, `position` and their `first` and `second` alleles.

has_own_id <- function(variants) {
  id <- variants$id
  id != "." & !id %in% id[duplicated(id)]
}

# With its alleles in an order that swapping them does not change.
variant_places <- function(variants, positions) {
  variants <- lapply(variants, `[`, positions)
  alleles <- sort(unique(c(variants$first, variants$second)), method = "radix")
  ranks <- lapply(variants[c("first", "second")], match, alleles)
  paste(
    variants$chromosome, variants$position, alleles[do.call(pmin, ranks)],
    alleles[do.call(pmax, ranks)],
    sep = ":"
  )
}

variant_names <- function(variants) {
  unnamed <- which(!has_own_id(variants))
  replace(variants$id, unnamed, variant_places(variants, unnamed))
}

# What a fit keeps of a table's variants: the alleles, in the order of its columns.
fitted_alleles <- function(table) {
  variants <- table$plink$variants
  if (!is.null(variants)) {
    kept <- if (table$d < length(variants$id)) match(table$names, variant_names(variants)) else TRUE
    cbind(variants$first[kept], variants$second[kept])
  }
}

# The fitted variants of a PLINK table, each counting the allele that the fit counted.
match_variants <- function(table, names, alleles, argument) {
  variants <- table$plink$variants
  # An ID may repeat in one of the two files only.
  absent <- which(!names %in% table$names)
  if (length(absent) > 0L) {
    spare <- which(!table$names %in% names)
    by_place <- match(names[absent], variant_places(variants, spare))
    table$names[spare[by_place[!is.na(by_place)]]] <- names[absent[!is.na(by_place)]]
  }
  positions <- match_columns(names, length(names), table$names, table$d, argument)
  if (is.null(positions)) positions <- seq_len(table$d)
  unseen <- c("0", ".")
  agree <- function(fitted, given) fitted == given | fitted %in% unseen | given %in% unseen
  first <- variants$first[positions]
  second <- variants$second[positions]
  is_same <- agree(alleles[, 1L], first) & agree(alleles[, 2L], second)
  is_swapped <- agree(alleles[, 1L], second) & agree(alleles[, 2L], first)
  if (!all(is_same | is_swapped)) {
    abort(
      "In `", argument, "`, the alleles of ", enumerate(names[!is_same & !is_swapped]),
      " are not those of the fit. Flip their strand or leave them out of both files."
    )
  }
  file <- table$plink$file
  file$swapped[positions] <- !is_same
  new_table(
    bed_blocks(file, cols = positions), c(table$n, length(names)), list(table$row_names, names),
    table$aside
  )
}
