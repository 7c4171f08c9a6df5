#' Removing batches and covariates
#'
#' `pca(x, condition = z)` is the PCA of what least squares on `z` and an
#' intercept leaves of each column. Ecologists know it as a partial PCA
#' (`Condition()` in vegan), and biologists as blocking on a batch. The residuals
#' are not stored, so sparse data stay sparse and data on disk stay there.
#'
#' `z` is a factor or a vector, a matrix or data frame of several, or names of
#' columns of `x`, which then are not fitted. Text and logical values are
#' factors, and dates are numbers. Rows pair up by name where `z` has the names
#' of all the rows, and otherwise by position. For interactions give
#' `interaction()` or a `model.matrix()`.
#'
#' @section What the fit means:
#' * `center`, `scale` and `weights` apply first. `center` must be `TRUE`.
#' * The divisor stays `n - 1`. There are `min(n - q, d)` components, where `q`
#'   counts the intercept and the independent regressors.
#' * `total_sdev`, `column_sdev` and every share are of the variance that remains,
#'   and the correlations of [variables()] are partial ones. `print()` gives the
#'   share that was removed.
#' * Constant conditions, and those that depend on others to within `1e-7`, add
#'   nothing, as in [stats::lm()]. The only row of a level has scores of zero.
#' * A missing value in `z` is an error unless `missing = "omit"`.
#'   `missing = "impute"` and `robust = TRUE` are errors.
#'
#' The accuracy promise of [pca()] holds for the residuals. Where the conditions
#' dwarf what remains, each cell is corrected singly in extended precision, which
#' takes as long for sparse data as for dense.
#'
#' @section New rows:
#' [predict()][predict.princax_pca()] subtracts the fitted effects of the new
#' rows' own conditions, and a level that the fit has not seen is an error.
#' [outliers()] and the other functions of new rows find the conditions among
#' those rows' columns, so fit with names or a data frame to use them.
#'
#' `fitted()` and `reconstruct()` add the effects back, so that a whole fit gives
#' the data. `reconstruct(fit, condition = "a")` moves every row to batch `"a"`.
#'
#' @examples
#' # The variation within species
#' fit <- pca(iris, condition = "Species")
#' fit
#' predict(fit, iris[c(1, 51), ])
#'
#' fit <- pca(mtcars[c("mpg", "disp", "hp")], scale = TRUE, condition = mtcars$wt)
#' predict(fit, c(mpg = 20, disp = 200, hp = 120), condition = 3)
#' @name pca_conditions
NULL

# The conditions of a table's rows: a data frame of factors and doubles. A vector has a blank name.
# condition-design.R turns them into regressors, and condition-effects.R removes those.

check_condition_request <- function(center, missing, robust) {
  if (!isTRUE(center)) {
    abort("`condition` always removes an intercept, so `center` must be TRUE.")
  }
  if (missing == "impute" || isTRUE(robust)) {
    abort(
      "`condition` cannot be combined with ",
      if (isTRUE(robust)) "`robust = TRUE`" else "`missing = \"impute\"`",
      ". Fit the residuals of your own regression instead."
    )
  }
}

# Adds `condition` to a table. A column that it names is no measurement, so it leaves the cells.
attach_condition <- function(table, request) {
  conditions <- read_conditions(request$condition, table)
  named <- if (is_column_names(request$condition, table)) names(conditions)
  if (any(table$names %in% named)) table <- select_columns(table, which(!table$names %in% named))
  table$lacking <- which(!stats::complete.cases(conditions))
  if (length(table$lacking) >= max(table$n - 1L, 1L)) abort("`condition` has next to no values.")
  if (length(table$lacking) > 0L && request$missing != "omit") {
    abort(
      "`condition` has a missing value in row ", format_count(table$lacking[1L]),
      ". Fill it in, or use `missing = \"omit\"` to drop such rows."
    )
  }
  table$conditions <- conditions
  table
}

is_column_names <- function(condition, table, data = NULL) {
  is.character(condition) && is.null(dim(condition)) && length(condition) > 0L &&
    anyDuplicated(condition) == 0L &&
    all(condition %in% c(names(table$aside), table$names, names(data)))
}

# `data` is the data frame behind a formula's new rows.
read_conditions <- function(condition, table, data = NULL) {
  if (is_column_names(condition, table, data)) {
    columns <- lapply(stats::setNames(nm = condition), function(name) {
      found <- if (is.null(data[[name]])) table$aside[[name]] else data[[name]]
      if (is.null(found)) table_column(table, match(name, table$names)) else found
    })
    return(as_conditions(columns, table$n))
  }
  if (is.character(condition) && is.null(dim(condition)) && length(condition) != table$n) {
    abort(
      "`condition` must name columns of the data, or have a value for each of ",
      count_of(table$n, "row"), ". It has ", enumerate(condition), "."
    )
  }
  if (inherits(condition, "Matrix")) condition <- as.matrix(condition)
  if (isS4(condition) && length(dim(condition)) == 2L) condition <- as.data.frame(condition)
  conditions <- as_conditions(condition_columns(condition), table$n)
  given <- given_row_names(condition)
  by_name <- if (!is.null(given) && anyDuplicated(given) == 0L) match(table$row_names, given)
  if (length(by_name) == table$n && !anyNA(by_name) && anyDuplicated(by_name) == 0L) {
    conditions <- conditions_of_rows(conditions, by_name)
  }
  conditions
}

condition_columns <- function(condition) {
  if (is.data.frame(condition)) {
    return(as.list(condition))
  }
  if (!is.atomic(condition) || length(dim(condition)) > 2L) {
    abort(
      "`condition` must be a factor, a vector, a matrix, a data frame or names of columns, not ",
      describe(condition), "."
    )
  }
  if (!is.matrix(condition)) {
    return(stats::setNames(list(condition), ""))
  }
  columns <- lapply(seq_len(ncol(condition)), function(j) condition[, j])
  names <- colnames(condition)
  stats::setNames(columns, if (is.null(names)) character(length(columns)) else names)
}

as_conditions <- function(columns, n) {
  if (length(columns) == 0L) abort("`condition` has no column. Leave it out.")
  wrong <- match(TRUE, vapply(columns, NROW, 0) != n)
  if (!is.na(wrong)) {
    abort(
      "`condition` has ", count_of(NROW(columns[[wrong]]), "row"), ", but the data have ",
      count_of(n, "observation"), "."
    )
  }
  columns <- lapply(flatten_columns(columns, n), function(column) {
    if (is.character(column) || is.logical(column)) column <- factor(column)
    if (is.factor(column)) {
      return(unname(column))
    }
    if (!is.numeric(unclass(column)) && !inherits(column, "POSIXlt")) {
      abort("`condition` must hold numbers, text or factors, not ", describe(column), ".")
    }
    # Times count in seconds, so that new rows may have them in another class or unit.
    if (inherits(column, "Date")) column <- 86400 * as.double(column)
    if (inherits(column, "difftime")) column <- as.double(column, units = "secs")
    column <- as.double(as_plain_numbers(column))
    if (any(is.infinite(column))) abort("`condition` has an infinite value. Correct it.")
    column
  })
  new_frame(columns)
}

conditions_of_rows <- function(conditions, rows) {
  frame_rows(conditions, rows, .set_row_names(length(rows)))
}

# The conditions of new rows, in the order of the fit. Without `condition`, the rows must have
# columns of the names that the fit's conditions had.
new_conditions <- function(model, condition, table, data, argument) {
  known <- names(model$levels)
  if (is.null(condition)) {
    if (!is_column_names(known, table, data)) {
      abort(
        "The fit has a `condition`, so the rows of `", argument, "` need theirs. Give it in ",
        if (any(is_blank(known))) "named columns, in the fit too" else "columns named ",
        if (!any(is_blank(known))) enumerate(known), ". `predict()` also takes it as `condition`."
      )
    }
    condition <- known
  }
  conditions <- read_conditions(condition, table, data)
  positions <- match_columns(known, length(known), names(conditions), ncol(conditions), "condition")
  if (is.null(positions)) conditions else unclass(conditions)[positions]
}

# The design for a table of scores that are to be turned into data.
scores_design <- function(model, condition, scores) {
  if (is.null(model)) {
    if (!is.null(condition)) abort("The fit has no `condition`. Leave it out.")
    return(NULL)
  }
  if (is.null(condition)) abort("The fit has a `condition`, so give that of these scores too.")
  given <- list(n = if (NROW(condition) == 1L) 1L else scores$n, row_names = scores$row_names)
  design <- apply_model(model, new_conditions(model, condition, given, NULL, "scores"))
  design_of_rows(design, rep_len(seq_len(given$n), scores$n))
}

print_conditions <- function(model) {
  if (is.null(model)) {
    return(invisible())
  }
  known <- names(model$levels)
  print_lines(
    "Conditioned", if (!any(is_blank(known))) paste(" on", enumerate(shorten(known), 3L)), " (",
    count_of(model$rank - 1L, "regressor"), "): ", format_percent(model$removed),
    " of the variance is removed, and shares are of the rest"
  )
}
