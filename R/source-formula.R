# A formula becomes a recipe: one named expression for each term. The recipe
# is plain language objects, so a fit can keep it without an environment.
fit_formula <- function(formula, data, request) {
  if (length(formula) != 2L) {
    abort("The formula must have no response. Write it as `~ a + b`.")
  }
  data <- formula_data(data, "data")
  weight_column <- if (is.character(request$weights)) request$weights
  if (!is.null(weight_column)) {
    request$weights <- data[[locate_weights(weight_column, names(data))]]
  }
  dot_columns <- data[setdiff(names(data), weight_column)]
  terms <- explain_formula_errors(stats::terms(formula, data = dot_columns))
  env <- environment(formula)
  expressions <- term_expressions(terms)
  columns <- evaluate_terms(expressions, data, env)
  table <- measurement_table(as_frame(columns, data))
  table["aside"] <- list(add_unused_labels(table$aside, data, table$n))

  fit <- fit_table(table, request)
  measured <- vapply(columns, is_measurement_column, NA)
  recipe <- Map(stats::makepredictcall, columns[measured], expressions[measured])
  fit$recipe <- lapply(recipe, inline_constants, names(data), env, table$n)
  fit
}

formula_data <- function(data, argument) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && !is.list(data)) {
    abort("`", argument, "` must be a data frame for a formula, not ", describe(data), ".")
  }
  check_unique_names(names(data), argument)
  if (is.data.frame(data)) as.data.frame(data) else data
}

explain_formula_errors <- function(code) {
  tryCatch(code, error = function(error) {
    abort("The formula cannot be evaluated: ", conditionMessage(error))
  })
}

# An interaction of numbers is their product.
term_expressions <- function(terms) {
  variables <- as.list(attr(terms, "variables"))[-1L]
  labels <- attr(terms, "term.labels")
  if (length(labels) == 0L) abort("The formula names no variable. Write it as `~ a + b`.")
  membership <- attr(terms, "factors")
  expressions <- lapply(seq_along(labels), function(j) {
    Reduce(function(left, right) bquote(1 * .(left) * .(right)), variables[membership[, j] > 0L])
  })
  is_name <- vapply(expressions, is.name, NA)
  labels[is_name] <- vapply(expressions[is_name], as.character, "")
  stats::setNames(expressions, labels)
}

evaluate_terms <- function(expressions, data, env) {
  # The arithmetic of integer64 would round, so terms see doubles.
  variables <- lapply(data, as_plain_numbers)
  explain_formula_errors(eval(as.call(c(list, expressions)), variables, env))
}

as_frame <- function(columns, data) {
  n <- if (is.data.frame(data)) nrow(data) else NROW(columns[[1L]])
  wrong <- vapply(columns, NROW, 0) != n
  if (any(wrong)) {
    abort(
      "The formula's term ", enumerate(names(columns)[wrong]), " must have one value for each of ",
      count_of(n, "row"), "."
    )
  }
  row_names <- if (is.data.frame(data)) .row_names_info(data, 0L) else .set_row_names(n)
  new_frame(columns, row_names)
}

# Labels that the formula leaves out can still colour a plot.
add_unused_labels <- function(aside, data, n) {
  if (!is.data.frame(data)) {
    return(aside)
  }
  labels <- Filter(Negate(is_measurement_column), unclass(data))
  labels <- c(aside, labels[setdiff(names(labels), names(aside))])
  if (length(labels) > 0L) new_frame(labels, .set_row_names(n))
}

# `power` in I(a^power) keeps the value that it had during the fit.
inline_constants <- function(expression, column_names, env, n) {
  outside <- setdiff(all.vars(expression), column_names)
  values <- mget(outside, env, inherits = TRUE, ifnotfound = list(NULL))
  is_constant <- function(value) is.atomic(value) && !is.null(value) && NROW(value) != n
  constants <- Filter(is_constant, values)
  inline <- function(part) {
    if (is.call(part)) {
      as.call(c(part[[1L]], lapply(as.list(part)[-1L], inline)))
    } else if (is.name(part) && as.character(part) %in% names(constants)) {
      constants[[as.character(part)]]
    } else {
      part
    }
  }
  if (length(constants) == 0L) expression else inline(expression)
}

follow_recipe <- function(recipe, newdata, env, argument) {
  needed <- unique(unlist(lapply(recipe, all.vars)))
  if (is.matrix(newdata) && is.null(colnames(newdata))) {
    match_columns(NULL, length(needed), NULL, ncol(newdata), argument)
    colnames(newdata) <- needed
  }
  newdata <- formula_data(newdata, argument)
  # A variable that newdata lacks must not be found in the workspace instead.
  match_columns(needed, length(needed), c(names(newdata), " "), length(newdata) + 1L, argument)
  as_frame(evaluate_terms(recipe, newdata, env), newdata)
}
