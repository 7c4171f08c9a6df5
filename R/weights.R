locate_weights <- function(name, column_names) {
  position <- if (length(name) == 1L) match(name, column_names) else NA
  if (is.na(position)) {
    abort("`weights` must name a numeric column of the data, not ", describe(name), ".")
  }
  position
}

# lm() looks for `weights` among the columns, so people expect that here too.
explain_weights_errors <- function(weights) {
  tryCatch(weights, error = function(error) {
    abort(
      "`weights` cannot be evaluated: ", conditionMessage(error),
      ". Give the numbers, or a column's name in quotes."
    )
  })
}

# Adds the rows' weights to a table. A column of weights is no measurement, so
# it leaves the cells.
attach_weights <- function(table, weights) {
  if (is.null(weights)) {
    return(table)
  }
  if (is.character(weights)) {
    position <- locate_weights(weights, table$names)
    weights <- table_column(table, position)
    table <- select_columns(table, seq_len(table$d)[-position])
  }
  table$weights <- check_weights(as_plain_numbers(weights), table$n)
  table
}

# NA passes here: `missing` decides what becomes of such a row.
check_weights <- function(weights, n) {
  if (!is_measurement_column(weights) || length(weights) != n) {
    abort(
      "`weights` must be a column's name or one number for each of ", count_of(n, "row"),
      ", not ", describe(weights), "."
    )
  }
  weights <- as.double(weights)
  row <- match(TRUE, weights < 0 | weights == Inf)
  if (!is.na(row)) {
    abort(
      "`weights` must be finite and not negative, but row ", format_count(row), " has ",
      describe(weights[row]), "."
    )
  }
  weights
}

# The rows that count, their total weight and the divisor of cov.wt(), which is
# sum(w) - sum(w^2) / sum(w). It is summed over pairs of rows here, because that
# difference cancels when one weight dominates.
weight_totals <- function(weights, n) {
  if (is.null(weights)) {
    return(list(n = n, weight = n, divisor = n - 1))
  }
  running <- cumsum(weights)
  total <- sum(weights)
  pairs <- sum(weights[-1L] * running[-length(running)])
  list(n = sum(weights > 0), weight = total, divisor = 2 * pairs / total)
}
