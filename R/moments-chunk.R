add_chunk <- function(moments, chunk, weights, missing) {
  merge_moments(moments, summarise_chunk(chunk, weights, missing, moments), "chunk")
}

# The summary of one chunk in memory. `earlier` summarises the chunks before it.
summarise_chunk <- function(chunk, weights, missing, earlier) {
  table <- chunk_table(chunk, weights, earlier$aside)
  if (table$n == 0L) {
    return(new_moments())
  }
  rows <- usable_rows(table, missing)
  totals <- weight_totals(rows$weights, table$n)
  moments <- new_moments(
    names = table$names, aside = as.character(names(table$aside)), rows = as.double(table$n),
    omitted = as.double(length(rows$omitted)), weighted = !is.null(weights),
    mean = numeric(table$d), mean_low = numeric(table$d), factor = matrix(0, 0L, table$d)
  )
  if (totals$n == 0) {
    return(moments)
  }
  moments[names(totals)] <- lapply(totals, as.double)
  if (!is.null(weights)) moments$weight_unit <- max(table$weights[rows$weights > 0])
  moments$mean <- unname(rows$statistics$mean)
  moments$mean_low <- unname(rows$statistics$mean_low)
  moments$factor <- chunk_factor(table, rows$statistics, rows$weights, totals)
  moments
}

# An empty chunk passes unchecked: readers give its columns arbitrary types.
chunk_table <- function(chunk, weights, known_aside) {
  if (is.data.frame(chunk)) chunk <- restore_empty_labels(chunk, known_aside)
  table <- as_table(chunk, "chunk")
  if (table$n == 0L) {
    return(table)
  }
  check_aside(table$aside)
  check_fit_columns(table)
  table <- attach_weights(table, weights)
  check_fit_columns(table)
  announce_aside(table$aside[setdiff(names(table$aside), known_aside)])
  table
}

# Readers type a column as logical in a chunk where all its cells are missing.
restore_empty_labels <- function(frame, known_aside) {
  for (name in intersect(known_aside, names(frame))) {
    if (is.logical(frame[[name]]) && all(is.na(frame[[name]]))) frame[[name]] <- NA_character_
  }
  frame
}

chunk_factor <- function(table, statistics, weights, totals) {
  spread <- statistics$spread
  if (all(spread == 0)) {
    return(matrix(0, 0L, table$d))
  }
  # Scaled, every column keeps its own precision whatever scale the fit asks for.
  standard <- list(
    center = statistics$mean, center_low = statistics$mean_low,
    scale = replace(spread, spread == 0, 1), constant = integer(), column_sdev = spread
  )
  if (totals$n > table$d) {
    solved <- solve_components(
      table, standard, weights, totals$weight, table$d, new_request(),
      scores = FALSE
    )
    return(component_factor(solved$sdev, solved$rotation, spread))
  }
  # The centred rows of a short chunk are already a factor.
  if (is.null(weights)) weights <- rep(1, table$n)
  kept <- which(weights > 0)
  centred <- t(t(table_matrix(table, kept)) - standard$center - standard$center_low)
  unname(centred * sqrt(weights[kept] / totals$weight))
}
