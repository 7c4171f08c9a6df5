locate_weights <- function(name, column_names) {
  position <- if (length(name) == 1L) which(column_names == name)
  if (length(position) != 1L) {
    abort("`weights` must name one numeric column of the data, not ", describe(name), ".")
  }
  position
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
  positions <- match_weights(names(weights), table)
  weights <- check_weights(as_plain_numbers(weights), table$n)
  table$weights <- if (is.null(positions)) weights else weights[positions]
  table
}

# Where each row's weight stands if the weights are named after the rows in another order;
# otherwise NULL. Names such as the groups in 1 / table(g)[g] say nothing of the order.
match_weights <- function(names, table) {
  rows <- table$row_names
  if (length(names) != table$n || identical(names, rows)) {
    return(NULL)
  }
  positions <- match(if (is.null(rows)) seq_len(table$n) else rows, names)
  if (is.null(rows) && isTRUE(is.unsorted(positions))) {
    abort(
      "`weights` is named by row numbers in another order, and the rows have no names. ",
      "Put the weights in the order of the rows, and `unname()` them."
    )
  }
  # Groups may be called 1, 2 and 3, as a few rows are.
  by_chance <- if (anyDuplicated(names) > 0L) table$n / 2 else 0
  if (is.null(rows) || sum(!is.na(positions)) <= by_chance) {
    return(NULL)
  }
  unclear <- is.na(positions) | duplicated(positions)
  if (any(unclear)) {
    abort(
      "`weights` is named after the rows, but lacks or would repeat the weight of ",
      enumerate(unique(rows[unclear])), ". Correct the names, or `unname()` it to go by position."
    )
  }
  positions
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
  if (min(weights, 0, na.rm = TRUE) < 0 || max(weights, 0, na.rm = TRUE) == Inf) {
    row <- match(TRUE, weights < 0 | weights == Inf)
    abort_weight(weights[row], paste("row", format_count(row)))
  }
  weights
}

abort_weight <- function(weight, row) {
  abort("`weights` must be finite and not negative, but ", row, " has ", describe(weight), ".")
}

# Weights of at most 1 cannot overflow a sum. A missing weight counts as zero.
relative_weights <- function(weights) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights[is.na(weights)] <- 0
  largest <- max(weights, 0)
  if (largest > 0) weights / largest else weights
}

# The rows that count, their total weight and the divisor of cov.wt().
weight_totals <- function(weights, n) {
  if (is.null(weights)) {
    return(list(n = n, weight = n, divisor = n - 1))
  }
  others <- replace(weights, which.max(weights), 0)
  c(n = sum(weights > 0), totals_of_sums(max(weights), sum(others), sum(others^2)))
}

# The divisor is sum(w) - sum(w^2) / sum(w), which cancels when one weight dominates. It does not
# if the `largest` weight is kept apart from the sum and the sum of `squares` of the `others`.
totals_of_sums <- function(largest, others, squares) {
  total <- largest + others
  list(weight = total, divisor = (2 * largest * others + (others^2 - squares)) / total)
}
