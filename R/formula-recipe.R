# A new row must get the value that it would have had among the fitted rows. So
# whatever a term takes from whole columns or from the workspace is frozen, and
# the result is tried on a few of the fitted rows alone. A term that then gives
# other values, such as rank(a), is marked with the rows that it is good for.
new_recipe <- function(terms, columns, variables) {
  for (j in which(vapply(terms, is.call, NA))) {
    if (NROW(columns[[j]]) > 1L) terms[[j]] <- freeze_term(terms[[j]], columns[[j]], variables)
  }
  terms
}

# Terms made of these need no trial, which would take longer than a small fit.
cell_by_cell <- c("I", "(", "+", "-", "*", "/", "^", "log", "log1p", "log2", "log10", "sqrt", "abs")

freeze_term <- function(term, column, variables) {
  n <- NROW(column)
  inputs <- mget(variables_in(list(term)), variables, ifnotfound = list(NULL), inherits = TRUE)
  inputs <- inputs[vapply(inputs, NROW, 0) == n]
  used <- all.vars(term, unique = FALSE)
  others <- all.names(term)[!all.names(term) %in% cell_by_cell]
  if (identical(others, used) && all(used %in% names(inputs))) {
    return(term)
  }
  value <- column
  column <- comparable(column)
  trials <- lapply(trial_rows(column, inputs), function(rows) {
    list(rows = rows, variables = list2env(lapply(inputs, take_rows, rows), parent = variables))
  })
  frozen <- freeze(term, variables, trials, names(inputs), value)
  tried <- lapply(trials, function(trial) comparable(try_term(frozen, trial$variables)))
  fitted <- lapply(trials, function(trial) take_rows(column, trial$rows))
  if (is_same(unlist(tried, use.names = FALSE), unlist(fitted, use.names = FALSE))) {
    return(frozen)
  }
  structure(if (is.call(frozen)) frozen else term, only_for = checksum(inputs))
}

# The rows with the low values, those with the high ones in reverse, and one row
# twice. No mean, range or order of the whole column survives all three.
trial_rows <- function(column, inputs) {
  key <- if (is.matrix(column)) column[, 1L] else column
  n <- length(key)
  first_gap <- function(input) (which.max(is.na(input)) - 1L) %% n + 1L
  gaps <- vapply(Filter(anyNA, inputs), first_gap, 0L)
  extremes <- if (is.numeric(key)) c(which.min(key), which.max(key))
  rows <- unique(c(gaps, extremes, as.integer(seq.int(1L, n, length.out = min(n, 100L)))))
  sorted <- rows[order(key[rows], method = "radix")]
  low <- seq_len(length(rows) %/% 2L)
  list(sorted[low], rev(sorted[-low]), rows[c(1L, 1L)])
}

try_term <- function(part, variables) {
  tryCatch(suppressMessages(suppressWarnings(eval(part, variables))), error = function(error) NULL)
}

comparable <- function(values) {
  if (is_measurement_column(values)) as_plain_numbers(values) + 0 else as.character(values)
}

is_same <- function(new, fitted) {
  if (!is.numeric(new) || !is.numeric(fitted) || length(new) != length(fitted)) {
    return(identical(new, fitted))
  }
  tolerance <- 1e-9 * max(abs(fitted[is.finite(fitted)]), 0)
  all(is.na(new) == is.na(fitted)) && !any(abs(new - fitted) > tolerance, na.rm = TRUE)
}

# A part of a term with its summaries and constants replaced by their fitted values. `inputs` names
# the variables that have a value for each row.
freeze <- function(part, variables, trials, inputs, value = try_term(part, variables)) {
  if (is.name(part)) {
    return(if (as.character(part) %in% c("", inputs)) part else freeze_name(part, variables))
  }
  if (!is.call(part) || length(all.vars(part)) == 0L) {
    return(part)
  }
  if (operator(part) == "function") {
    constants <- lapply(stats::setNames(nm = setdiff(variables_in(list(part)), inputs)), as.name)
    return(do.call(substitute, list(part, lapply(constants, freeze_name, variables))))
  }
  if (is_summary(value, part, trials)) {
    return(value)
  }
  # These give names a meaning of their own.
  if (operator(part) %in% c("with", "local", "$", "::")) {
    return(part)
  }
  if (!is.null(attributes(value))) part <- prediction_call(value, part)
  as.call(c(part[[1L]], lapply(as.list(part)[-1L], freeze, variables, trials, inputs)))
}

freeze_name <- function(name, variables) {
  value <- get0(as.character(name), variables)
  if (is.function(value)) {
    call("get", as.character(name), mode = "function")
  } else if (is.atomic(value) && !is.null(value)) {
    value
  } else {
    name
  }
}

# A summary, such as mean(a) or range(a), has one size for any number of rows.
is_summary <- function(value, part, trials) {
  has_size <- function(trial) length(try_term(part, trial$variables)) == length(value)
  is.atomic(value) && length(value) > 0L && has_size(trials[[1L]]) && has_size(trials[[2L]])
}

# What model.frame() records as `predvars`: the call with the centre of scale(),
# the coefficients of poly() or the knots of ns(). Methods expect the bare name.
prediction_call <- function(value, call) {
  head <- call[[1L]]
  bare <- call
  if (operator(head) == "::") bare[[1L]] <- head[[3L]]
  if (operator(bare) == "scale") bare <- match.call(base::scale, bare)
  frozen <- tryCatch(stats::makepredictcall(value, bare), error = function(error) bare)
  if (identical(frozen, bare)) call else as.call(c(head, as.list(frozen)[-1L]))
}

# Tells the fitted rows, in their order, from any others.
checksum <- function(inputs) {
  vapply(inputs, function(values) {
    values <- unlist(values)
    values <- if (is.numeric(values)) as_plain_numbers(values) else match(values, values)
    sum((values * sqrt(seq_along(values)) + 1)[is.finite(values)])
  }, 0)
}

follow_recipe <- function(recipe, newdata, env, argument) {
  needed <- variables_in(recipe)
  if (is.matrix(newdata) && is.null(colnames(newdata))) {
    match_columns(NULL, length(needed), NULL, ncol(newdata), argument)
    colnames(newdata) <- needed
  }
  newdata <- formula_data(newdata, argument)
  variables <- formula_variables(newdata, env)
  for (j in which(lengths(lapply(recipe, attr, "only_for")) > 0L)) {
    check_fitted_rows(attr(recipe[[j]], "only_for"), names(recipe)[j], variables, argument)
  }
  # A variable that newdata lacks must not be found in the workspace instead.
  match_columns(needed, length(needed), c(names(newdata), " "), length(newdata) + 1L, argument)
  if (!"poly" %in% all.names(as.expression(recipe)) || NROW(newdata[[needed[1L]]]) != 1L) {
    return(as_frame(evaluate_terms(recipe, variables), newdata))
  }
  # poly(a, b) takes a single b for the degree, so a lone row is evaluated twice.
  twice <- list2env(lapply(mget(needed, variables), take_rows, c(1L, 1L)), parent = variables)
  as_frame(lapply(evaluate_terms(recipe, twice), take_rows, 1L), newdata)
}

check_fitted_rows <- function(fitted, label, variables, argument) {
  given <- checksum(mget(names(fitted), variables, ifnotfound = list(0)))
  if (!all(abs(given - fitted) <= 1e-14 * abs(fitted))) {
    abort(
      "The formula's term ", enumerate(label), " depends on other rows, so it has no value for ",
      "the rows of `", argument, "`. Write it with `scale()` or summaries such as `mean(a)`, ",
      "or make it a column of the data."
    )
  }
}
