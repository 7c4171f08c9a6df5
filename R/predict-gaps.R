# Replaces, in a projection of the whole table, the results of these rows, which have gaps.
project_partial_rows <- function(fit, table, rows, projected) {
  if (length(rows) == 0L) {
    return(projected)
  }
  sdev <- replace(fit$sdev, is_null_component(fit), 0) / fit$total_sdev
  noise <- leftover_sdev(fit) / fit$total_sdev
  empty <- integer()
  # A block at a time, since the table may be sparse.
  for (block in split(rows, (seq_along(rows) - 1L) %/% ceiling(4e6 / table$d))) {
    cells <- table_matrix(table, block)
    empty <- c(empty, block[rowSums(is.na(cells)) == table$d])
    cells <- cpp_center_columns(as_table(cells), fit_standard(fit))
    partial <- cpp_project_partial_rows(cells, fit$rotation, sdev, noise, ncol(projected$x))
    projected$x[block, ] <- partial$x
    if (!is.null(projected$residual_norm)) projected$residual_norm[block] <- partial$residual_norm
  }
  if (length(empty) > 0L) {
    inform("Every cell is missing in ", name_rows(empty), ", so the scores there are zero.")
  }
  projected
}

# The standard deviation in each direction that the fit's axes do not span, were they all alike.
leftover_sdev <- function(fit) {
  if (is_whole(fit)) {
    return(0)
  }
  share <- max(1 - sum((fit$sdev / fit$total_sdev)^2), 0)
  fit$total_sdev * sqrt(share / (nrow(fit$rotation) - length(fit$sdev)))
}
