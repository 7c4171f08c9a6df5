# A table is the one form in which data in memory reach the compiled code:
#   cells      a matrix or another storage of cells.R; never a copy of
#              the user's numbers where their own memory will do
#   n, d       rows and numeric columns
#   names      column names, or NULL
#   row_names  or NULL
#   aside      a data frame of the columns that are not numbers, or NULL
#   levels     those of the factors whose indicators end the columns (mixed.R), or NULL
#
# On its way to a fit it may gain:
#   weights              one for each row                                    weights.R
#   recipe               how a formula made the columns                      formula-recipe.R
#   conditions, lacking  a data frame, and the rows where that has gaps      condition.R
#   model, design        the conditions as regressors                        condition-design.R
#   transposed           TRUE where the user's variables are in rows         cells-transposed.R
#   plink                the file and the variants of genotypes              plink.R
#   tally, empty, digits what a chunk shows of the roles of its columns      moments-chunk.R

as_table <- function(x, argument = "x") {
  if (is.data.frame(x)) {
    return(frame_table(x))
  }
  stored <- if (is.object(x) && !is.matrix(x)) stored_table(x, argument)
  if (!is.null(stored)) {
    return(stored)
  }
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x))) {
    abort(
      "`", argument, "` must be a numeric matrix or a data frame, not ", describe(x), ".",
      conversion_hint(x)
    )
  }
  new_table(as_plain_numbers(x), dim(x), dimnames(x))
}

conversion_hint <- function(x) {
  if (inherits(x, "dist")) {
    " For distances, use `cmdscale()`."
  } else if (is.numeric(x) && is.null(dim(x))) {
    " Use `cbind()` to make a vector a column."
  } else if (is.character(x) && is.matrix(x)) {
    " One text column makes `as.matrix()` turn all into text; give the data frame itself."
  } else if (is.list(x) && !is.object(x)) {
    " Use `as.data.frame()` on a list of columns."
  }
}

# The table of data to fit, which tells the user what it leaves out. Columns
# named in `keep` are not taken for row counters.
measurement_table <- function(x, argument = "x", keep = NULL, request = default_request) {
  table <- as_table(x, argument)
  if (!is.list(table$cells)) {
    if (!is.null(table$aside) && request$factors == "include") {
      abort("`factors = \"include\"` needs a data frame, not ", describe(x), ".")
    }
    check_fit_columns(table)
    return(table)
  }
  labels <- unclass(table$aside)
  digits <- check_aside(labels)
  if (!is.character(keep)) keep <- NULL
  counters <- if (request$transpose) own_counters(table, keep) else judge_table(table, keep)
  if (length(counters) > 0L) table <- set_aside(table, counters)
  if (request$factors == "include") {
    table <- include_levels(table, if (is.character(request$condition)) request$condition)
    labels <- labels[!names(labels) %in% names(table$levels)]
    digits <- setdiff(digits, names(table$levels))
  }
  check_fit_columns(table)
  announce_aside(labels, counters, digits)
  table
}

new_table <- function(cells, size, labels, aside = NULL) {
  list(
    cells = cells, n = size[1L], d = size[2L], names = labels[[2L]], row_names = labels[[1L]],
    aside = aside
  )
}

# A class can give numbers their meaning, as with SPSS's codes for missing values.
as_plain_numbers <- function(values) {
  if (!is.object(values) || !is_measurement_column(values)) {
    return(values)
  }
  if (identical(oldClass(values), "AsIs")) {
    return(unclass(values))
  }
  # A saved column can arrive before the package that has its methods.
  if (inherits(values, "integer64")) {
    return(integer64_to_double(values))
  }
  if (inherits(values, "haven_labelled")) requireNamespace("haven", quietly = TRUE)
  explain_errors(
    numbers <- replace(as.double(values), is.na(values), NA),
    paste("Cannot take numbers from", describe(values))
  )
  shape <- attributes(values)
  attributes(numbers) <- shape[names(shape) %in% c("dim", "dimnames", "names")]
  numbers
}

select_columns <- function(table, positions) {
  table$cells <- take_cells(table$cells, cols = positions)
  table$d <- length(positions)
  table["names"] <- list(table$names[positions])
  table
}

table_column <- function(table, position) {
  as.vector(cell_values(take_cells(table$cells, cols = position)))
}

# Some rows, or all, as a dense matrix of doubles.
table_matrix <- function(table, rows = NULL) {
  values <- cell_values(take_cells(table$cells, rows))
  row_names <- if (is.null(rows)) table$row_names else table$row_names[rows]
  labels <- if (!is.null(row_names) || !is.null(table$names)) list(row_names, table$names)
  shape <- list(dim = as.integer(c(length(values) / table$d, table$d)))
  shape$dimnames <- labels
  # Each of these would copy a matrix that needs no change.
  if (!is.double(values)) storage.mode(values) <- "double"
  if (!identical(attributes(values), shape)) attributes(values) <- shape
  values
}

check_fit_columns <- function(table) {
  if (table$d == 0L) {
    abort(
      "The data have no numeric column",
      if (!is.null(table$aside)) paste0(", only ", enumerate(names(table$aside))),
      ". Convert the measurements to numbers."
    )
  }
}
