# The terms of a formula, named: for each, a list of the variables that it
# multiplies. `.` stands for the columns that are not `reserved`.
formula_terms <- function(formula, column_names, reserved) {
  sum <- summands(formula[[2L]])
  dot <- column_names[!column_names %in% reserved]
  if ("." %in% variables_in(sum$parts) && (length(dot) == 0L || any(is_blank(dot)))) {
    abort("The formula's `.` needs `data` with a name for every column. Or list the terms.")
  }
  check_removed(sum, column_names)
  is_algebra <- any(vapply(sum$parts, operator, "") %in% c(formula_operators, "offset"))
  terms <- if (is_algebra) algebra_terms(formula, sum, dot) else listed_terms(sum, dot)
  if (length(terms) == 0L) abort("The formula names no variable. Write it as `~ a + b`.")
  terms
}

formula_operators <- c("+", "-", "(", ":", "*", "^", "/", "%in%")

operator <- function(part) {
  if (is.call(part) && is.name(part[[1L]])) as.character(part[[1L]]) else ""
}

# The `parts` of a + b - c, and which are `removed`. A loop, since a long sum is
# nested more deeply than R can recurse.
summands <- function(side) {
  parts <- list()
  removed <- logical()
  while (!is.null(side)) {
    sign <- operator(side)
    is_sum <- sign %in% c("+", "-")
    part <- if (is_sum) side[[length(side)]] else side
    side <- if (is_sum && length(side) == 3L) side[[2L]]
    inner <- if (operator(part) == "(") summands(part[[2L]])
    added <- if (!is.null(inner) && !any(inner$removed)) rev(inner$parts) else list(part)
    at <- length(parts) + seq_along(added)
    parts[at] <- added
    removed[at] <- sign == "-"
  }
  # A fit has no intercept for 0 and 1 to refer to.
  kept <- !vapply(parts, function(part) is.numeric(part) && part %in% 0:1, NA)
  list(parts = rev(parts[kept]), removed = rev(removed[kept]))
}

# The variables of some summands, such as a, b and log(c) in a + b:log(c).
summand_variables <- function(parts) {
  unlist(lapply(parts, function(part) {
    if (operator(part) %in% c("+", "-")) {
      summand_variables(summands(part)$parts)
    } else if (operator(part) %in% formula_operators) {
      summand_variables(as.list(part)[-1L])
    } else if (!is.numeric(part)) {
      part
    }
  }))
}

term_labels <- function(variables) {
  vapply(variables, function(part) if (is.name(part)) as.character(part) else deparse1(part), "")
}

# R lets a minus remove nothing, which would leave a misspelt column in the fit.
check_removed <- function(sum, column_names) {
  removed <- setdiff(term_labels(summand_variables(sum$parts[sum$removed])), c(".", column_names))
  if (length(removed) > 0L) {
    unknown <- setdiff(removed, term_labels(summand_variables(sum$parts[!sum$removed])))
    if (length(unknown) > 0L) {
      abort(
        "The formula leaves out ", enumerate(unknown), ", which is neither a column of `data` ",
        "nor a term. Check the name, and leave out several as `- a - b`."
      )
    }
  }
}

# A plain sum, in linear time. terms() needs the square, and overflows the stack.
listed_terms <- function(sum, dot) {
  parts <- lapply(sum$parts, function(part) {
    if (identical(part, quote(.))) lapply(dot, as.name) else list(part)
  })
  removed <- rep(sum$removed, lengths(parts))
  parts <- unlist(parts, recursive = FALSE)
  labels <- term_labels(parts)
  removals <- rev(which(removed))
  kept <- which(seq_along(parts) > c(0L, removals)[1L + match(labels, labels[removals], 0L)])
  kept <- kept[!duplicated(labels[kept])]
  stats::setNames(lapply(parts[kept], list), labels[kept])
}

algebra_terms <- function(formula, sum, dot) {
  count <- sum(vapply(sum$parts, most_terms, 0, length(dot)))
  named <- variables_in(sum$parts)
  # terms() fills a matrix of variables by terms.
  if (count * length(union(named, if ("." %in% named) dot)) > 5e7) {
    abort(
      "The formula has too many terms, about ", format_count(count), ", to have interactions. ",
      "Add the products to the data as columns."
    )
  }
  no_rows <- list2DF(lapply(stats::setNames(nm = dot), function(name) numeric()))
  terms <- explain_formula_errors(stats::terms(formula, data = no_rows))
  variables <- as.list(attr(terms, "variables"))[-1L]
  membership <- attr(terms, "factors")
  labels <- attr(terms, "term.labels")
  terms <- lapply(seq_along(labels), function(j) variables[membership[, j] > 0L])
  is_single <- lengths(terms) == 1L
  labels[is_single] <- term_labels(lapply(terms[is_single], `[[`, 1L))
  stats::setNames(terms, labels)
}

most_terms <- function(part, dot_count) {
  sign <- operator(part)
  if (!sign %in% formula_operators) {
    return(if (identical(part, quote(.))) dot_count else 1)
  }
  operands <- if (sign %in% c("+", "-")) summands(part)$parts else as.list(part)[-1L]
  counts <- vapply(operands, most_terms, 0, dot_count)
  power <- if (sign == "^" && is_number(part[[3L]])) min(max(part[[3L]], 1), counts[1L]) else 1
  switch(sign,
    ":" = prod(counts),
    "*" = prod(counts + 1) - 1,
    "^" = sum(choose(counts[1L], seq_len(power))),
    sum(counts)
  )
}

# One expression for each term. An interaction is a product and, as in
# model.matrix(), that of two matrices has a column for each pair of theirs.
multiply_out <- function(terms, variables) {
  product <- function(factors) Reduce(function(a, b) bquote(1 * .(a) * .(b)), factors)
  expressions <- lapply(terms, function(factors) list(factors[[1L]]))
  for (j in which(lengths(terms) > 1L)) {
    factors <- terms[[j]]
    widths <- vapply(evaluate_terms(factors, variables), NCOL, 0)
    wide <- which(widths > 1L)[-1L]
    columns <- as.matrix(expand.grid(lapply(widths[wide], seq_len)))
    expressions[[j]] <- lapply(seq_len(max(nrow(columns), 1L)), function(i) {
      for (m in seq_along(wide)) {
        factors[[wide[m]]] <- bquote(.(factors[[wide[m]]])[, .(as.double(columns[i, m]))])
      }
      product(factors)
    })
  }
  counts <- lengths(expressions)
  labels <- rep(names(terms), counts)
  is_split <- rep(counts > 1L, counts)
  labels[is_split] <- paste0(labels, ".", sequence(counts))[is_split]
  stats::setNames(unlist(expressions, recursive = FALSE, use.names = FALSE), labels)
}
