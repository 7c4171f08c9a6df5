# New rows as a table with the fit's columns and, if the fit has conditions, their design. A
# formula's functions are looked up from `env`, since the fit keeps no environment.
newdata_table <- function(fit, newdata, env, argument = "newdata", condition = NULL) {
  given <- given_table(fit, newdata, env, argument)
  table <- with_fit_columns(fit, given, argument)
  model <- fit$standard$condition
  if (is.null(model)) {
    if (!is.null(condition)) abort("The fit has no `condition`, so new rows take none.")
    return(table)
  }
  data <- if (!is.null(fit$recipe)) formula_data(newdata, argument)
  table$design <- apply_model(model, new_conditions(model, condition, given, data, argument))
  table
}

# Data with their observations as rows, and with any columns.
given_table <- function(fit, newdata, env, argument) {
  check_known_mean(fit$standard)
  newdata <- file_rows(newdata)
  is_one_row <- is_measurement_column(newdata) && length(newdata) > 0L && length(dim(newdata)) < 2L
  if (is_one_row) {
    newdata <- matrix(as_plain_numbers(newdata), nrow = 1L, dimnames = list(NULL, names(newdata)))
  }
  if (!is.null(fit$recipe)) newdata <- follow_recipe(fit$recipe, newdata, env, argument)
  if (is_one_row) as_table(newdata, argument) else oriented_table(fit, newdata, argument)
}

# The rows of one file, which is read into memory; anything else as it is.
file_rows <- function(x) {
  rows <- if (is.character(x) && length(x) == 1L && is.null(dim(x))) as_source(x)$rows
  if (is.null(rows)) x else rows()
}

oriented_table <- function(fit, x, argument) {
  table <- as_table(x, argument)
  if (is.null(fit$standard$transposed)) {
    return(table)
  }
  transposed_table(if (is.list(table$cells)) set_aside(table, own_counters(table)) else table)
}

with_fit_columns <- function(fit, table, argument) {
  if (!is.null(fit$standard$levels)) table <- with_indicators(table, fit$standard$levels, argument)
  axes <- fit$rotation
  if (!is.null(table$plink) && !is.null(fit$standard$alleles)) {
    return(match_variants(table, dimnames(axes)[[1L]], fit$standard$alleles, argument))
  }
  align_table(table, dimnames(axes)[[1L]], dim(axes)[1L], argument)
}
