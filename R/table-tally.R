# A tally is what the rule in table-roles.R needs to know of a data frame's rows.
# The tallies of chunks merge, and Spark can fill one from aggregates.
#   n             rows
#   ranges        for each column with one of the `counter_names` and different
#                 whole numbers: the least, the greatest, and the pairs compared
#   rows          positions of the first and last few rows, where summaries stand
#   edges         a matrix of those rows, in the first few measurements
#   labels        a text matrix of those rows' names and labels
#   sums, counts  of the filled cells of those measurements, over all rows

probed_columns <- 12L

# NULL where the rule does not apply.
tally_rows <- function(table) {
  if (!has_tally(table)) {
    return(NULL)
  }
  rows <- edge_rows(table$n)
  first <- seq_len(min(table$d, probed_columns))
  columns <- table$cells[first[!is_counter_name(table$names)[first]]]
  text <- Filter(function(column) is.character(column) || is.factor(column), unclass(table$aside))
  labels <- lapply(text, function(column) as.character(column[rows]))
  labels <- c(character(), table$row_names[rows], unlist(labels, use.names = FALSE))
  edges <- as.double(unlist(lapply(columns, `[`, rows), use.names = FALSE))
  dim(edges) <- c(length(rows), length(columns))
  dim(labels) <- c(length(rows), length(labels) / length(rows))
  c(
    list(
      n = as.double(table$n), ranges = counter_ranges(table), rows = as.double(rows),
      edges = edges, labels = labels
    ),
    filled_sums(columns, table$n)
  )
}

# sum() reads arrow's lazy vectors slowly, so it serves only the columns with gaps.
filled_sums <- function(columns, n) {
  sums <- counts <- vapply(columns, length, 0)
  if (length(columns) > 0L) sums[] <- cpp_column_statistics(columns, NULL)$mean * n
  for (j in which(!is.finite(sums))) {
    sums[j] <- sum(columns[[j]], 0, na.rm = TRUE)
    counts[j] <- n - sum(is.na(columns[[j]]))
  }
  list(sums = sums, counts = counts)
}

has_tally <- function(table) {
  is.list(table$cells) && table$n > 0L && table$d > 0L
}

edge_rows <- function(n) {
  if (n > 10L) c(1:5, n - 4:0) else seq_len(n)
}

# The tally of the rows of `a` and then those of `b`.
merge_tallies <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(if (is.null(a)) b else a)
  }
  shared <- intersect(names(a$ranges), names(b$ranges))
  kept <- edge_rows(length(a$rows) + length(b$rows))
  # Chunks may order their columns differently, and some may lack a label.
  order <- match(make.unique(paste(names(a$sums))), make.unique(paste(names(b$sums))))
  width <- max(ncol(a$labels), ncol(b$labels))
  widen <- function(labels) cbind(labels, matrix("", nrow(labels), width - ncol(labels)))
  list(
    n = a$n + b$n, ranges = Map(merge_ranges, a$ranges[shared], b$ranges[shared], shared, a$n, b$n),
    rows = c(a$rows, a$n + b$rows)[kept],
    edges = rbind(a$edges, b$edges[, order, drop = FALSE])[kept, , drop = FALSE],
    labels = rbind(widen(a$labels), widen(b$labels))[kept, , drop = FALSE],
    sums = a$sums + b$sums[order], counts = a$counts + b$counts[order]
  )
}

merge_ranges <- function(a, b, name, a_rows, b_rows) {
  # The row numbers of each file start again.
  starts_again <- name %in% made_up_names && b_rows > 2 && b[1L] == a[1L] && b[1L] %in% 0:1 &&
    b[2L] - b[1L] == b_rows - 1
  if (starts_again) b[1:2] <- a[2L] + c(1, b_rows)
  is_apart <- a[2L] < b[1L] || b[2L] < a[1L]
  c(range(a[1:2], b[1:2]), a[3L] + b[3L] + 2 * is_apart * a_rows * b_rows)
}

# Refuses a summary row among all the rows, and gives the names of the counters.
judge_tally <- function(tally) {
  if (!is.null(tally)) {
    check_summary_rows(tally)
    row_counters(tally)
  }
}

# The same for a table that holds all the rows. Summing them takes a pass over
# the data, so it waits for a sign of a summary row.
judge_table <- function(table, keep = NULL) {
  is_suspect <- has_tally(table) && cpp_may_be_summary(
    table$cells, table$row_names, table$aside, edge_rows(table$n), summary_words, probed_columns
  )
  if (is_suspect) check_summary_rows(tally_rows(table))
  if (any(is_counter_name(table$names))) own_counters(table, keep)
}
