# Tables with gaps, made ready for the model in src/solvers/gaps_model.h.

# A table as the model needs it:
#   cells         the `rows` of positive weight, centred and divided by each column's spread
#   sdev          each column's spread in the units of the fit; zero if it is constant
#   offset, unit  for each column; a raw cell is offset + unit * cell
#   scale         what the request's `scale` comes to on the observed cells
#   gaps          the position in `cells` of each gap
#   weights       summing to the effective number of rows
#   has_means     whether the model estimates the centre
new_gap_problem <- function(cells, weights, request) {
  weights <- if (is.null(weights)) rep(1, nrow(cells)) else relative_weights(weights)
  rows <- which(weights > 0)
  check_row_count(length(rows))
  component_limit(length(rows), ncol(cells), request) # stops where `k` is too large
  if (length(rows) < nrow(cells)) cells <- cells[rows, , drop = FALSE]
  weights <- weights[rows]
  gaps <- arrayInd(which(is.na(cells)), dim(cells))
  check_no_empty_line(gaps, rows, cells)

  observed <- cpp_observed_statistics(cells, weights)
  totals <- weight_totals(weights, length(rows))
  standard <- without_warnings(new_standard(observed, totals, request, colnames(cells)))
  total_sdev(standard) # stops where no column varies
  sdev <- unname(standardised_sdev(standard) * is_varying(standard))
  scale <- unname(standard$scale)
  standard$scale <- unname(replace(standard$column_sdev, sdev == 0, 1))
  list(
    cells = unname(cpp_center_columns(as_table(cells), standard)), rows = rows, sdev = sdev,
    gaps = gaps, offset = rep_len(as.double(standard$center), ncol(cells)), unit = standard$scale,
    weights = weights * sum(weights) / sum(weights^2), has_means = isTRUE(request$center),
    scale = scale
  )
}

# The number of components that best predicts held-out cells. `cells` is a dense matrix, with or
# without gaps, and the request's weights are numbers.
cross_validated_k <- function(cells, request) {
  if (!is.null(request$condition)) {
    abort("Cross-validation does not allow for a `condition`. Use another `method`.")
  }
  cpp_require_room_to_impute(nrow(cells), ncol(cells))
  cross_validate(new_gap_problem(cells, request$weights, replace(request, "k", list(NULL))))
}

cross_validate <- function(problem) {
  progress <- new_progress("cross-validation")
  on.exit(progress())
  chosen <- cpp_cross_validate(problem, progress)
  if (chosen$is_capped) {
    warn("Cross-validation stops at ", chosen$k, " components. Give `k` to use more.")
  }
  chosen$k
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
  refuse <- function(lines, remedy) {
    abort("There is nothing to impute from in ", lines, ": every cell is missing. ", remedy)
  }
  empty <- which(tabulate(gaps[, 2L], ncol(cells)) == nrow(cells))
  if (length(empty) > 0L) refuse(name_columns(colnames(cells), empty), "Remove empty columns.")
  empty <- rows[tabulate(gaps[, 1L], nrow(cells)) == ncol(cells)]
  remedy <- "Remove empty rows, or give them a weight of zero."
  if (length(empty) > 0L) refuse(name_rows(empty), remedy)
}
