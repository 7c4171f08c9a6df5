first_columns <- function(matrix, k) {
  if (k == dim(matrix)[2L]) matrix else matrix[, seq_len(k), drop = FALSE]
}

# Some elements of a vector, or some rows of an array or data frame.
take_rows <- function(values, rows) {
  if (length(dim(values)) < 2L) {
    return(values[rows])
  }
  do.call(`[`, c(list(values, rows), lapply(dim(values)[-1L], seq_len), drop = FALSE))
}

# Each value `times` times in a row; several times quicker than rep(each = ).
repeat_each <- function(values, times) {
  rep.int(values, rep.int(times, length(values)))
}

scale_columns <- function(matrix, factors) {
  matrix * repeat_each(factors, nrow(matrix))
}

# Subtracts one number from each column.
shift_columns <- function(matrix, origins) {
  if (isTRUE(all(origins == 0))) matrix else matrix - repeat_each(origins, nrow(matrix))
}
