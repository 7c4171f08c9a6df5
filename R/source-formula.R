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
  if ("." %in% all.vars(formula)) check_dot_columns(formula, names(data))
  expressions <- formula_expressions(formula, setdiff(names(data), weight_column))
  variables <- formula_variables(data, environment(formula))
  columns <- evaluate_terms(expressions, variables)
  table <- measurement_table(as_frame(columns, data), keep = all.vars(formula), request = request)
  table["aside"] <- list(add_unused_labels(table$aside, data, table$n))

  measured <- !names(columns) %in% setdiff(names(table$aside), names(table$levels))
  table$recipe <- Map(function(column, expression) {
    if (is.name(expression)) {
      return(expression)
    }
    freeze(stats::makepredictcall(column, expression), variables, table$n)
  }, columns[measured], expressions[measured])
  fit_table(table, request)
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

# A misspelt name after a minus would leave its column in the fit.
check_dot_columns <- function(formula, column_names) {
  if (length(column_names) == 0L || any(is_blank(column_names))) {
    abort("The formula's `.` needs `data` with a name for every column. Or list the terms.")
  }
  unknown <- setdiff(removed_names(formula[[2L]]), c(".", column_names))
  if (length(unknown) > 0L) {
    abort("The formula leaves out ", enumerate(unknown), ", which `data` lacks. Check the name.")
  }
}

removed_names <- function(side) {
  operator <- if (is.call(side)) deparse1(side[[1L]]) else ""
  if (operator %in% c("+", "-", "(")) {
    inner <- unlist(lapply(as.list(side)[-1L], removed_names))
    c(inner, if (operator == "-") all.vars(side[[length(side)]]))
  }
}

formula_expressions <- function(formula, column_names) {
  # terms() takes time and memory in the square of the number of columns.
  listed <- dot_minus_names(formula[[2L]], column_names)
  if (length(listed) > 0L) {
    return(lapply(stats::setNames(nm = listed), as.name))
  }
  no_rows <- list2DF(lapply(stats::setNames(nm = column_names), function(name) numeric()))
  term_expressions(explain_formula_errors(stats::terms(formula, data = no_rows)))
}

# The columns that `. - a - b` stands for; none for any other form.
dot_minus_names <- function(side, column_names) {
  if (identical(side, quote(.))) {
    column_names
  } else if (length(side) == 3L && identical(side[[1L]], quote(`-`)) && is.name(side[[3L]])) {
    setdiff(dot_minus_names(side[[2L]], column_names), as.character(side[[3L]]))
  }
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

# The arithmetic of integer64 would round, so terms see doubles.
formula_variables <- function(data, env) {
  list2env(lapply(.subset(as.list(data), !is_blank(names(data))), as_plain_numbers), parent = env)
}

# Arithmetic on a factor only warns, and gives a column of NA.
evaluate_terms <- function(expressions, variables) {
  stop_at_factor <- function(warning) {
    if (identical(conditionCall(warning)[[1L]], quote(Ops.factor))) stop(conditionMessage(warning))
  }
  terms <- as.call(c(list, expressions))
  explain_formula_errors(withCallingHandlers(eval(terms, variables), warning = stop_at_factor))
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

column_summaries <- c("mean", "median", "sd", "var", "mad", "IQR", "quantile", "min", "max", "sum")

# New rows must meet the values of the fit: `power` in I(a^power), the mean in
# I(a - mean(a)), and the centre and scale in I(2 * scale(a)).
freeze <- function(part, variables, n) {
  if (is.name(part)) {
    value <- if (nzchar(part)) get0(as.character(part), variables)
    return(if (is.atomic(value) && !is.null(value) && NROW(value) != n) value else part)
  }
  if (!is.call(part)) {
    return(part)
  }
  name <- deparse1(part[[1L]])
  # These give names a meaning of their own.
  if (name %in% c("function", "with", "local", "$")) {
    return(part)
  }
  if (sub("^(base|stats)::", "", name) %in% column_summaries) {
    return(eval(part, variables))
  }
  if (name %in% c("scale", "poly")) part <- stats::makepredictcall(eval(part, variables), part)
  as.call(c(part[[1L]], lapply(as.list(part)[-1L], freeze, variables, n)))
}

follow_recipe <- function(recipe, newdata, env, argument) {
  needed <- all.vars(as.expression(recipe))
  if (is.matrix(newdata) && is.null(colnames(newdata))) {
    match_columns(NULL, length(needed), NULL, ncol(newdata), argument)
    colnames(newdata) <- needed
  }
  newdata <- formula_data(newdata, argument)
  # A variable that newdata lacks must not be found in the workspace instead.
  match_columns(needed, length(needed), c(names(newdata), " "), length(newdata) + 1L, argument)
  as_frame(evaluate_terms(recipe, formula_variables(newdata, env)), newdata)
}
