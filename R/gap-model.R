# The low-rank model of a table with gaps, behind imputation and cross-validation.
# src/solvers/completion.h describes the model itself.

# A round of fitting costs the cube of the rank for each row and column.
most_automatic_rank <- 100L

# A table as the model needs it:
#   cells         the `rows` of positive weight and the `varying` columns, centred, scaled and
#                 divided so that the widest column has a spread of one
#   offset, unit  for each of the table's columns, what turns such a cell back
#   gaps          the row among `rows`, and the table's column, of each gap
#   weights       summing to the effective number of rows
new_gap_problem <- function(cells, weights, request) {
  weights <- if (is.null(weights)) rep(1, nrow(cells)) else relative_weights(weights)
  rows <- which(weights > 0)
  check_row_count(length(rows))
  component_limit(length(rows), ncol(cells), request)
  if (length(rows) < nrow(cells)) cells <- cells[rows, , drop = FALSE]
  weights <- weights[rows]
  gaps <- arrayInd(which(is.na(cells)), dim(cells))
  check_no_empty_line(gaps, rows, cells)

  standard <- observed_standard(cells, gaps, weights, request)
  total_sdev(standard) # stops where no column varies
  sdev <- standardised_sdev(standard)
  varying <- which(sdev > 0, useNames = FALSE)
  scale <- if (is.numeric(standard$scale)) standard$scale else 1
  standard$scale <- unname(scale * pmax(sdev, widest_spread(sdev[varying])))
  scaled <- cpp_center_columns(as_table(cells), standard)
  if (length(varying) < ncol(cells)) scaled <- scaled[, varying, drop = FALSE]
  dimnames(scaled) <- NULL
  list(
    cells = scaled, rows = rows, varying = varying, gaps = gaps,
    offset = rep_len(as.double(standard$center), ncol(cells)), unit = standard$scale,
    weights = weights * sum(weights) / sum(weights^2), has_means = isTRUE(request$center)
  )
}

# Columns that dwarf all but a few others are narrowed to this. Each would otherwise get a
# component to itself, which chance correlations would fill with wild values.
widest_spread <- function(sdev) {
  sorted <- sort(sdev, decreasing = TRUE)
  min(sorted[1L], 2 * sorted[min(5L, length(sorted) %/% 2L + 1L)])
}

check_no_empty_line <- function(gaps, rows, cells) {
  empty <- which(tabulate(gaps[, 2L], ncol(cells)) == nrow(cells))
  if (length(empty) > 0L) {
    abort(
      "There is nothing to impute from in ", name_columns(colnames(cells), empty),
      ": every cell is missing. Remove empty columns."
    )
  }
  empty <- rows[tabulate(gaps[, 1L], nrow(cells)) == ncol(cells)]
  if (length(empty) > 0L) {
    abort(
      "There is nothing to impute from in ", name_rows(empty),
      ": every cell is missing. Remove empty rows, or give them a weight of zero."
    )
  }
}

name_rows <- function(positions) {
  sub("column", "row", name_columns(NULL, positions), fixed = TRUE)
}

# The centre and scale of the observed cells.
observed_standard <- function(cells, gaps, weights, request) {
  observed <- cpp_observed_means(cells, weights)
  cells[gaps] <- observed$mean[gaps[, 2L]]
  statistics <- cpp_column_statistics(cells, weights)
  statistics$spread <- statistics$spread / sqrt(observed$share)
  # The fit of the completed table warns of constant columns.
  suppressWarnings(
    new_standard(statistics, weight_totals(weights, nrow(cells)), request, colnames(cells)),
    classes = "princax_warning"
  )
}

# With every component there would be no residual to learn from.
largest_model_rank <- function(problem) {
  min(dim(problem$cells) - c(problem$has_means, 0L)) - 1L
}

# The model with at most `most` components. It is fitted again from the completed table, with more
# components, for as long as the cells support more: the errors of a rough filling hide weak ones.
grow_model <- function(problem, most, tolerance, progress) {
  most <- min(most, largest_model_rank(problem))
  gaps <- which(is.na(problem$cells))
  completed <- replace(problem$cells, gaps, 0)
  rank <- 0L
  repeat {
    tried <- min(most, max(16L, 2L * rank))
    start <- starting_model(problem, completed, tried)
    # A rough fit shows whether a larger model is needed.
    is_rough <- tried < most
    model <- cpp_fit_observed_cells(problem, start, if (is_rough) 0.1 else tolerance, progress)
    found <- ncol(model$loadings)
    may_hide_more <- found == tried || model$noise < start$noise / 2
    if (found == most || found <= rank || !may_hide_more) {
      return(if (is_rough) cpp_fit_observed_cells(problem, model, tolerance, progress) else model)
    }
    rank <- found
    completed[gaps] <- model_table(model)[gaps]
  }
}

starting_model <- function(problem, completed, rank) {
  d <- ncol(completed)
  if (rank == 0L) {
    return(list(loadings = matrix(0, d, 0L), noise = 1))
  }
  fit <- fit_table(
    as_table(completed),
    new_request(k = rank, center = problem$has_means, weights = problem$weights, scores = FALSE)
  )
  loadings <- scale_columns(fit$rotation, fit$sdev)
  list(
    loadings = loadings[, !is_null_component(fit), drop = FALSE],
    means = fit$center, noise = leftover_sdev(fit)^2
  )
}

model_table <- function(model) {
  cpp_product(cbind(model$scores, 1), cbind(model$loadings, model$means), FALSE, TRUE)
}
