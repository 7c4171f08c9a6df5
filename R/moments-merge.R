# The summary of the rows of `a` and then those of `b`, which the user calls `argument`.
merge_moments <- function(a, b, argument) {
  if (a$rows == 0 || b$rows == 0) {
    return(compress(if (b$rows == 0) a else b))
  }
  if (!a$knows_mean || !b$knows_mean) {
    abort("A covariance without its means cannot be merged. Give `center` to `pca_moments()`.")
  }
  if (a$weighted != b$weighted) inform("Rows that came without weights count with weight 1.")
  merged <- settle_columns(a, b)
  b <- align_moments(settle_columns(b, a), merged, argument)
  for (count in c("n", "rows", "omitted")) merged[[count]] <- merged[[count]] + b[[count]]
  merged[c("aside", "counters", "weighted", "tally", "pooled", "pending")] <- list(
    union(merged$aside, b$aside), union(merged$counters, b$counters), a$weighted || b$weighted,
    merge_tallies(merged$tally, b$tally), pool(merged$pooled, b$pooled),
    Reduce(append_block, b$pending, merged$pending)
  )
  merged$empty[names(b$empty)[b$empty == "fail"]] <- "fail"
  if (is.null(a$names) || all(is_blank(a$names))) merged["names"] <- list(b$names)
  compress(merged)
}

compress <- function(moments) {
  if (sum(vapply(moments$pending, function(block) pooling_load(block$cells), 0)) > 1) {
    moments[c("pooled", "pending")] <- list(pool_pending(moments), list())
  }
  # If F = QR then R'R = F'F.
  if (NROW(moments$pooled$factor) > moments$d) {
    moments$pooled$factor <- cpp_triangular_factor(moments$pooled$factor)
  }
  moments
}

# Drops from `moments` the columns that the `other` summary shows to be no measurements: row
# counters that it lacks, and empty columns that are labels there. An empty column that has
# numbers there was a column of gaps.
settle_columns <- function(moments, other) {
  counters <- other$counters
  if (!is.null(other$names) || moments$d > other$d) {
    counters <- c(counters, setdiff(row_counters(moments$tally), other$names))
  }
  moments <- without_counters(moments, counters)
  empty <- names(moments$empty)
  if (length(empty) == 0L) {
    return(moments)
  }
  is_label <- empty %in% other$aside
  is_gap <- !is_label & !empty %in% names(other$empty)
  if (any(is_gap)) moments <- omit_all_rows(moments, empty[is_gap])
  moments$empty <- moments$empty[!is_label & !is_gap]
  pick_columns(moments, which(!moments$names %in% empty[is_label]))
}

# Every row has a gap in the `empty` columns.
omit_all_rows <- function(moments, empty) {
  fails <- empty[moments$empty[empty] == "fail"]
  if (length(fails) == 0L) {
    moments$omitted <- moments$rows
  } else if (moments$n > 0) {
    abort_missing(fails, seq_along(fails))
  }
  moments[c("n", "pooled", "pending")] <- list(0, NULL, list())
  moments
}

without_counters <- function(moments, counters) {
  if (length(counters) == 0L || !any(moments$names %in% counters)) {
    return(moments)
  }
  moments$counters <- union(moments$counters, intersect(moments$names, counters))
  if (!is.null(moments$tally)) moments$tally$ranges[counters] <- NULL
  pick_columns(moments, which(!moments$names %in% counters))
}

# `moments` with its columns in the order of `model`. Both must have the same columns.
align_moments <- function(moments, model, argument) {
  if (identical(moments$names, model$names) && moments$d == model$d) {
    return(moments)
  }
  changed <- c(intersect(moments$aside, model$names), intersect(moments$names, model$aside))
  if (length(changed) > 0L) {
    abort(
      "Column ", enumerate(changed), " is numeric in some rows and not in others. ",
      "Give it one type throughout, or remove it."
    )
  }
  positions <- match_columns(model$names, model$d, moments$names, moments$d, argument)
  if (moments$d > model$d) {
    abort(
      "`", argument, "` has the ", name_columns(moments$names, seq_len(moments$d)[-positions]),
      ", which the earlier rows lack. Give all rows the same numeric columns."
    )
  }
  if (is.null(positions)) moments else pick_columns(moments, positions)
}

pick_columns <- function(moments, positions) {
  moments[c("d", "names")] <- list(length(positions), moments$names[positions])
  pooled <- moments$pooled
  if (!is.null(pooled)) {
    moments$pooled[c("mean", "mean_low", "factor")] <- list(
      pooled$mean[positions], pooled$mean_low[positions], pooled$factor[, positions, drop = FALSE]
    )
  }
  moments$pending <- lapply(moments$pending, function(block) {
    list(cells = take_cells(block$cells, cols = positions), weights = block$weights)
  })
  moments
}
