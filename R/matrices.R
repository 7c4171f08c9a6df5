first_columns <- function(matrix, k) {
  if (k == dim(matrix)[2L]) matrix else matrix[, seq_len(k), drop = FALSE]
}

# Each value `times` times in a row; several times quicker than rep(each = ).
repeat_each <- function(values, times) {
  rep.int(values, rep.int(times, length(values)))
}

scale_columns <- function(matrix, factors) {
  matrix * repeat_each(factors, nrow(matrix))
}
