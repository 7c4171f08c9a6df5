# The low-rank model of a table with gaps, behind imputation and cross-validation.
# src/solvers/gaps_model.h describes the model itself.

# A round of fitting costs the cube of the rank for each row and column.
most_automatic_rank <- 100L

# A table as the model needs it:
#   cells         the `rows` of positive weight, centred and divided by each column's spread
#   sdev          each column's spread in the units of the fit; zero if it is constant
#   offset, unit  for each column, what turns such a cell back
#   gaps          the position in `cells` of each gap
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
  sdev <- unname(standardised_sdev(standard) * is_varying(standard))
  standard$scale <- unname(replace(standard$column_sdev, sdev == 0, 1))
  list(
    cells = unname(cpp_center_columns(as_table(cells), standard)), rows = rows, sdev = sdev,
    gaps = gaps, offset = rep_len(as.double(standard$center), ncol(cells)), unit = standard$scale,
    weights = weights * sum(weights) / sum(weights^2), has_means = isTRUE(request$center)
  )
}

varying_part <- function(problem) {
  if (any(problem$sdev == 0)) problem$cells <- problem$cells[, problem$sdev > 0, drop = FALSE]
  replace(problem, "sdev", list(problem$sdev[problem$sdev > 0]))
}

warn_never_together <- function(problem, names) {
  partners <- cpp_first_never_together(problem$cells)
  apart <- which(partners != seq_along(partners))
  if (length(apart) > 0L) {
    warn(
      "No row has both of ", name_columns(names, c(apart[1L], partners[apart[1L]])),
      if (length(apart) > 2L) paste(", and such pairs involve", name_columns(names, apart)),
      ". The fit can only guess how they covary. Fit them apart, or add rows that have both."
    )
  }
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

# The model of the rows that fills the gaps, in the form of fit_components(). What is unknown of
# the loadings counts as noise.
settled_model <- function(problem, rank) {
  progress <- new_progress("pca")
  on.exit(progress())
  varying <- varying_part(problem)
  # The gaps would weaken the covariances that the model leaves out, so it may exceed a small rank.
  most <- max(rank, min(10L, ceiling(ncol(varying$cells) / 2)))
  model <- exact_model(varying, grow_model(varying, most, 0.003, progress, enough = rank), most)
  if (!model$settled) {
    warn(
      "The imputed cells were still changing when the iteration stopped: the observed cells ",
      "hardly determine them. Try a smaller `k`."
    )
  }
  variances <- rowSums(model$loadings^2) + model$noise + model$loading_variance
  parts <- matrix(0, length(problem$sdev), ncol(model$loadings) + 2L)
  parts[problem$sdev > 0, ] <- cbind(model$means, sqrt(variances), model$loadings)
  list(
    axes = parts[, -(1:2), drop = FALSE], sdev = rep(1, ncol(model$loadings)),
    column_sdev = parts[, 2L], center = parts[, 1L], df = Inf
  )
}

# The model with at most `most` components. It is fitted again from the completed table, with more
# components, for as long as the cells support more: the errors of a rough filling hide weak ones.
grow_model <- function(problem, most, tolerance, progress, enough = most) {
  most <- min(most, largest_model_rank(problem))
  model <- list(noise = rep(1, ncol(problem$cells)))
  rank <- 0L
  repeat {
    tried <- min(most, max(16L, 2L * rank))
    start <- starting_model(problem, model, tried)
    # A rough fit shows whether a larger model is needed.
    is_rough <- tried < most
    model <- cpp_fit_observed_cells(problem, start, if (is_rough) 0.1 else tolerance, progress)
    found <- ncol(model$loadings)
    may_hide_more <- found == tried || sum(model$noise) < sum(start$noise) / 2
    if (found >= min(most, enough) || found <= rank || !may_hide_more) {
      return(if (is_rough) cpp_fit_observed_cells(problem, model, tolerance, progress) else model)
    }
    rank <- found
  }
}

# Least squares may fit every cell with another rank than the model's. In a small table a weak
# component can pass for noise, and without noise nothing makes a spare component fade.
exact_model <- function(problem, model, most) {
  is_exact <- max(model$noise) < 1e-12
  ranks <- ncol(model$loadings) + if (is_exact) -2:-1 else if (length(problem$cells) <= 2000) 0:2
  for (rank in ranks[ranks > 0L & ranks <= min(most, largest_model_rank(problem))]) {
    start <- starting_model(problem, replace(model, "noise", list(1)), rank)
    exact <- cpp_fit_observed_cells(problem, start, 0.003, NULL, only_exact = TRUE)
    if (!is.null(exact)) {
      return(exact)
    }
  }
  model
}

# The PCA of the table as the model so far completes it, in units of each column's noise.
starting_model <- function(problem, model, rank) {
  d <- ncol(problem$cells)
  noise <- rep_len(model$noise, d)
  if (rank == 0L) {
    return(list(loadings = matrix(0, d, 0L), noise = noise))
  }
  gaps <- which(is.na(problem$cells))
  problem$cells[gaps] <- if (is.null(model$scores)) {
    0
  } else {
    cpp_product(cbind(model$scores, 1), cbind(model$loadings, model$means), FALSE, TRUE)[gaps]
  }
  request <- new_request(k = rank, center = problem$has_means, scale = sqrt(noise), scores = FALSE)
  fit <- fit_cells(c(as_table(problem$cells), problem["weights"]), request)
  loadings <- scale_columns(fit$rotation, fit$sdev) * fit$scale
  list(
    loadings = loadings[, !is_null_component(fit), drop = FALSE], means = fit$center,
    noise = noise * max(fit$total_sdev^2 - sum(fit$sdev^2), 0) / (d - rank)
  )
}
