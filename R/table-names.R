# Blank names, as cbind() leaves them, name nothing and so may repeat.
is_blank <- function(names) {
  is.na(names) | !nzchar(names)
}

check_unique_names <- function(names, argument = "x") {
  repeated <- unique(names[duplicated(names) & !is_blank(names)])
  if (length(repeated) > 0L) {
    abort(
      "`", argument, "` repeats the column name ", enumerate(repeated),
      ". Give each column its own name, for example with `make.unique()`."
    )
  }
}

# Where each of d wanted columns stands among those offered: by name, and by
# position only when one side has no names. NULL means "as they stand".
match_columns <- function(wanted, d, offered, offered_count, argument) {
  if (identical(wanted, offered) && d == offered_count) {
    return(NULL)
  }
  if (all(is_blank(wanted)) || all(is_blank(offered))) {
    if (d != offered_count) {
      abort(
        "`", argument, "` has ", count_of(offered_count, "numeric column"), " where ",
        format_count(d), if (d == 1L) " is" else " are",
        " needed. Without names on both sides, columns match by position."
      )
    }
    return(NULL)
  }
  is_wanted <- offered %in% wanted
  if (identical(offered[is_wanted], wanted)) {
    return(which(is_wanted))
  }
  if (anyDuplicated(wanted[!is_blank(wanted)]) > 0L && all(wanted %in% offered)) {
    abort(
      "The column name ", enumerate(unique(wanted[duplicated(wanted)])), " repeats, so `", argument,
      "` must have the same names in the same order."
    )
  }
  check_unique_names(offered[is_wanted], argument)
  positions <- match(wanted, offered)
  blanks <- is_blank(wanted)
  if (any(blanks)) {
    positions[blanks] <- if (sum(blanks) == sum(is_blank(offered))) which(is_blank(offered)) else NA
  }
  if (anyNA(positions)) {
    abort(
      "`", argument, "` lacks the ", name_columns(wanted, which(is.na(positions))),
      ". Columns match by name; add or rename them."
    )
  }
  positions
}

# The table's columns in the wanted order, and no others.
align_table <- function(table, wanted, d, argument) {
  if (!is.null(table$aside)) {
    not_numbers <- setdiff(intersect(wanted, names(table$aside)), table$names)
    if (length(not_numbers) > 0L) {
      abort("In `", argument, "`, ", enumerate(not_numbers), " must be numeric. Convert it first.")
    }
  }
  positions <- match_columns(wanted, d, table$names, table$d, argument)
  if (is.null(positions)) table else select_columns(table, positions)
}
