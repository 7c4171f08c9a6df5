# A formula becomes a recipe: one named expression for each term. The recipe
# is plain language objects, so a fit can keep it without an environment.
fit_formula <- function(formula, data, request) {
  if (length(formula) != 2L) {
    abort("The formula must have no response. Write it as `~ a + b`.")
  }
  if (request$transpose) abort("A formula names columns, so it cannot go with `transpose = TRUE`.")
  data <- formula_data(data, "data")
  reserved <- unlist(Filter(is.character, request[c("weights", "condition")]))
  terms <- formula_terms(formula, names(data), reserved)
  used <- variables_in(unlist(terms, use.names = FALSE))
  check_unique_names(names(data)[names(data) %in% used], "data")
  if (is.character(request$weights)) {
    request$weights <- data[[locate_weights(request$weights, names(data))]]
  }

  variables <- formula_variables(data, environment(formula))
  terms <- multiply_out(terms, variables)
  frame <- as_frame(evaluate_terms(terms, variables), data)
  unused <- unused_columns(data, names(terms), used, request$condition)
  table <- measurement_table(frame, keep = all.vars(formula, unique = FALSE), request = request)
  is_fitted <- !names(terms) %in% setdiff(names(table$aside), names(table$levels))
  table$recipe <- new_recipe(terms[is_fitted], unclass(frame)[is_fitted], variables)
  if (length(unused) > 0L) table$aside <- new_frame(c(table$aside, unused))
  fit_table(table, request)
}

formula_data <- function(data, argument) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && !is.list(data)) {
    abort("`", argument, "` must be a data frame for a formula, not ", describe(data), ".")
  }
  if (is.data.frame(data)) as.data.frame(data) else data
}

# As all.vars(), but without the arguments of anonymous functions, and in linear time.
variables_in <- function(expressions) {
  free <- function(part) {
    if (!"function" %in% all.names(part)) {
      all.vars(part, unique = FALSE)
    } else if (operator(part) == "function") {
      setdiff(free(part[[3L]]), names(part[[2L]]))
    } else {
      unlist(lapply(if (operator(part) == "") as.list(part) else as.list(part)[-1L], free))
    }
  }
  unique(free(as.expression(expressions)))
}

# Terms see a column with its class, but integer64 would round their arithmetic,
# and few functions know a class's own codes for missing values.
formula_variables <- function(data, env) {
  columns <- .subset(as.list(data), !is_blank(names(data)))
  for (j in which(vapply(columns, is.object, NA))) {
    column <- columns[[j]]
    if (inherits(column, "integer64")) {
      columns[[j]] <- as_plain_numbers(column)
    } else if (is.numeric(column) && anyNA(numbers <- as_plain_numbers(column))) {
      columns[[j]][is.na(numbers)] <- NA
    }
  }
  list2env(as.list(columns), parent = env)
}

explain_formula_errors <- function(code) explain_errors(code, "The formula cannot be evaluated")

# Arithmetic on a factor only warns, and gives a column of NA.
evaluate_terms <- function(terms, variables) {
  stop_at_factor <- function(warning) {
    if (any(all.names(conditionCall(warning)[[1L]]) %in% c("Ops.factor", "Ops.ordered"))) {
      used <- enumerate(all.vars(conditionCall(warning)))
      stop(conditionMessage(warning), ", in a term of ", used, ". Leave the factor out.")
    }
  }
  call <- as.call(c(list, terms))
  explain_formula_errors(withCallingHandlers(eval(call, variables), warning = stop_at_factor))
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

# Labels that the formula leaves out can still colour a plot or be a condition.
# They may also name a summary row, which terms such as log(a) would disguise.
unused_columns <- function(data, terms, used, condition) {
  if (is.data.frame(data)) {
    is_label <- !vapply(data, is_measurement_column, NA)
    is_plain <- lengths(lapply(data, dim)) == 0L
    judge_table(as_table(data[is_plain & (is_label | names(data) %in% used)]))
    is_condition <- names(data) %in% if (is.character(condition)) condition
    unclass(data)[(is_label | is_condition) & !names(data) %in% terms]
  }
}
