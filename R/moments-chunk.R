# The table of one chunk, with its weights and its `tally`. A source can name numeric columns as
# labels, in the chunk's attribute "label_columns".
chunk_table <- function(chunk, weights) {
  table <- as_table(chunk, "chunk")
  # Readers give the columns of a chunk without rows arbitrary types.
  if (table$n == 0L) {
    return(table)
  }
  weight_column <- if (is.character(weights)) weights
  if (is.data.frame(chunk)) {
    table <- set_aside(table, setdiff(attr(chunk, "label_columns"), weight_column))
    table$digits <- check_aside(table$aside)
  }
  check_fit_columns(table)
  table <- attach_weights(table, weights)
  check_fit_columns(table)
  table$tally <- tally_rows(table)
  if (is.data.frame(chunk)) fill_empty_columns(table) else table
}

# A column without any value may prove to be a label in a later chunk. Until then it is zeros.
fill_empty_columns <- function(table) {
  starts_empty <- which(is.na(vapply(table$cells, .subset, 0, 1L, USE.NAMES = FALSE)))
  if (length(starts_empty) == 0L) {
    return(table)
  }
  empty <- starts_empty[vapply(table$cells[starts_empty], function(cells) all(is.na(cells)), NA)]
  empty <- empty[!table$names[empty] %in% c("", NA, table$names[duplicated(table$names)])]
  table$cells[empty] <- list(numeric(table$n))
  table$empty <- table$names[empty]
  table
}

add_chunk <- function(moments, table, missing) {
  if (table$n == 0L) {
    return(moments)
  }
  labels <- as.character(names(table$aside))
  is_new <- !labels %in% moments$aside
  if (any(is_new)) announce_aside(table$aside[is_new], NULL, setdiff(table$digits, moments$aside))
  used <- usable_rows(table, missing)
  kept <- if (is.null(used$weights)) seq_len(table$n) else which(used$weights > 0)
  added <- new_moments(
    n = as.double(length(kept)), rows = as.double(table$n),
    omitted = as.double(length(used$omitted)), d = table$d, names = table$names, aside = labels,
    empty = vapply(table$empty, function(name) missing, ""), tally = table$tally,
    weighted = !is.null(table$weights)
  )
  if (added$n > 0) {
    if (pooling_load(table$cells, table$n, table$d) > 1) {
      added$pooled <- pool_table(table, used)
    } else {
      added$pending <- list(new_block(table, kept))
    }
  }
  merge_moments(moments, added, "chunk")
}
