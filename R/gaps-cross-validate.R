# The number of components that best predicts held-out cells. `cells` is a dense matrix, with or
# without gaps, and the request's weights are numbers.
cross_validated_k <- function(cells, request) {
  cpp_require_room_to_impute(nrow(cells), ncol(cells))
  request["k"] <- list(NULL)
  cross_validate(new_gap_problem(cells, request$weights, request))
}

cross_validate <- function(problem) {
  problem <- varying_part(problem)
  most <- min(most_automatic_rank, largest_model_rank(problem))
  if (most <= 1L) {
    return(1L)
  }
  progress <- new_progress("cross-validation")
  on.exit(progress())
  # Sorted rows fall into the same folds, in whatever order they came.
  rows <- do.call(order, c(unname(as.data.frame(problem$cells)), list(problem$weights)))
  problem[c("cells", "weights")] <- list(problem$cells[rows, ], problem$weights[rows])
  folds <- deal_folds(which(!is.na(problem$cells)))
  errors_up_to <- function(most) {
    do.call(rbind, lapply(seq_along(folds), function(fold) {
      report <- function(fraction, stage) progress((fold - 1) / length(folds), stage)
      held_out_errors(problem, folds[[fold]], most, report)
    }))
  }
  best <- simplest_good_rank(errors_up_to(most))
  # A model with over half as many components as columns can mimic any covariance. It predicts a
  # little better, but its order of components means little.
  half <- ncol(problem$cells) %/% 2L
  if (half >= 5L && best$rank > half) {
    smaller <- simplest_good_rank(errors_up_to(half))
    if (smaller$error <= best$error + 3 * best$margin) best <- smaller
  }
  k <- best$k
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
# (columns). One model serves for every number, once it is turned to its principal axes.
held_out_errors <- function(problem, held, most, progress) {
  truth <- problem$cells[held]
  problem$cells[held] <- NA
  model <- grow_model(problem, most, tolerance = 0.03, progress)
  at <- arrayInd(held, dim(problem$cells))
  sdev <- problem$sdev / max(problem$sdev)
  turn <- if (ncol(model$loadings) > 0L) svd(model$loadings * sdev, nu = 0L)$v else diag(0L)
  terms <- (model$scores %*% turn)[at[, 1L], , drop = FALSE] *
    (model$loadings %*% turn)[at[, 2L], , drop = FALSE]
  weights <- problem$weights[at[, 1L]] * sdev[at[, 2L]]^2
  residual <- truth - model$means[at[, 2L]]
  errors <- matrix(0, length(held), most)
  for (k in seq_len(most)) {
    if (k <= ncol(terms)) residual <- residual - terms[, k]
    errors[, k] <- weights * residual^2
  }
  errors
}

# The one-standard-error rule. Errors of rounding count as equal.
simplest_good_rank <- function(errors) {
  means <- colMeans(errors)
  rank <- which.min(means)
  margin <- stats::sd(errors[, rank]) / sqrt(nrow(errors)) + 1e-20
  k <- match(TRUE, means <= means[rank] + margin)
  list(k = k, rank = rank, error = means[rank], margin = margin)
}
