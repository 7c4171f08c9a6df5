# The number of components that best predicts held-out cells. `cells` is a dense matrix, with or
# without gaps, and the request's weights are numbers.
cross_validated_k <- function(cells, request) {
  cpp_require_room_to_impute(nrow(cells), ncol(cells))
  request["k"] <- list(NULL)
  cross_validate(new_gap_problem(cells, request$weights, request))
}

cross_validate <- function(problem) {
  most <- min(most_automatic_rank, largest_model_rank(problem))
  if (most <= 1L) {
    return(1L)
  }
  progress <- new_progress("cross-validation")
  on.exit(progress())
  folds <- deal_folds(which(!is.na(problem$cells)))
  errors <- do.call(rbind, lapply(seq_along(folds), function(fold) {
    report <- function(fraction, stage) progress((fold - 1) / length(folds), stage)
    held_out_errors(problem, folds[[fold]], most, report)
  }))
  k <- simplest_good_rank(errors)
  if (k == most_automatic_rank && k < largest_model_rank(problem)) {
    warn("Cross-validation stops at ", k, " components, and more may help. Give `k` to use more.")
  }
  k
}

# Ten folds. Where the cells are many, the first folds alone measure the error well enough, and
# none needs more than `most` cells.
deal_folds <- function(cells, enough = 1e4, most = 5e4) {
  share <- min(0.1, most / length(cells))
  count <- min(10, ceiling(enough / (share * length(cells))))
  fold <- abs(cpp_fixed_draws(length(cells))) / share
  dealt <- fold < count
  split(cells[dealt], as.integer(fold[dealt]))
}

# The weighted squared error of each held-out cell (rows) after each number of components
# (columns). The model's components come strongest first, so one fit serves for every number.
held_out_errors <- function(problem, held, most, progress) {
  truth <- problem$cells[held]
  problem$cells[held] <- NA
  model <- grow_model(problem, most, tolerance = 0.03, progress)
  at <- arrayInd(held, dim(problem$cells))
  weights <- problem$weights[at[, 1L]]
  residual <- truth - model$means[at[, 2L]]
  errors <- matrix(0, length(held), most)
  for (k in seq_len(most)) {
    if (k <= ncol(model$scores)) {
      residual <- residual - model$scores[at[, 1L], k] * model$loadings[at[, 2L], k]
    }
    errors[, k] <- weights * residual^2
  }
  errors
}

# The smallest rank whose excess over the best one's error is within both a standard error and
# one percent, or is rounding.
simplest_good_rank <- function(errors) {
  best <- errors[, which.min(colSums(errors))]
  is_good <- function(k) {
    excess <- errors[, k] - best
    mean(excess) <= min(stats::sd(excess) / sqrt(length(excess)), 0.01 * mean(best)) + 1e-20
  }
  Position(is_good, seq_len(ncol(errors)))
}
