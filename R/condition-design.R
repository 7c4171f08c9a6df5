# Conditions as regressors. The factor with the most levels is absorbed, as fixed effects are in
# econometrics: its indicators are orthogonal already, and are never formed. The other conditions
# are covariates, which are centred within those levels and whitened.
#
# A model says how, and is kept in the standard:
#   levels        for each condition its levels, or NULL for numbers
#   absorbed      the position of the absorbed factor, or 0
#   level_values  for each absorbed level, one over the root of its weight
#   origin        what is first taken from each covariate
#   steps         rounds of centring (`means`) and whitening (`transform`)
#   rank          the number of independent regressors, with the intercept
# A table's `design` has its rows' `level`, `covariates` and whitened `basis`.

model_fields <- c("levels", "absorbed", "level_values", "origin", "steps", "rank")

# lm() drops a regressor at the same bound.
dependence_tolerance <- 1e-7

# Gives a table with `conditions` its `model` and `design`. Rows that are `excused` get no scores,
# so their conditions may be unknown.
fit_design <- function(table, weights, excused) {
  counts <- if (is.null(weights)) TRUE else weights > 0
  levels <- lapply(table$conditions, function(column) {
    if (is.factor(column)) levels(column)[tabulate(column[counts], nlevels(column)) > 0L]
  })
  model <- list(levels = levels, absorbed = max(0L, which.max(lengths(levels))))
  if (all(lengths(levels) == 0L)) model$absorbed <- 0L
  design <- code_conditions(model, table$conditions, excused, "only rows of weight zero have")
  level_weights <- if (is.null(weights)) tabulate(design$level) else rowsum(weights, design$level)
  level_weights <- as.vector(level_weights)
  model$level_values <- 1 / sqrt(level_weights)
  statistics <- cpp_column_statistics(design$covariates, weights)
  model$origin <- covariate_origins(design$covariates, statistics)
  design$covariates <- shift_columns(design$covariates, model$origin)
  whitened <- fit_whitening(design, statistics, weights, level_weights)
  model$steps <- whitened$steps
  table$design <- c(design, whitened["basis"])
  model$rank <- length(level_weights) + ncol(table$design$basis)
  table$model <- model
  table
}

# The design of rows with these conditions under a fitted model.
apply_model <- function(model, conditions) {
  design <- code_conditions(model, conditions)
  design$covariates <- shift_columns(design$covariates, model$origin)
  design$basis <- Reduce(function(values, step) {
    cpp_product(values - step$means[design$level, , drop = FALSE], step$transform)
  }, model$steps, design$covariates)
  design
}

design_of_rows <- function(design, rows) {
  lapply(design, take_rows, rows)
}

code_conditions <- function(model, conditions, excused = NULL, unseen = "the fit has not seen") {
  n <- length(conditions[[1L]])
  columns <- Map(code_condition, conditions, model$levels, list(excused), unseen)
  others <- setdiff(seq_along(columns), model$absorbed)
  width <- sum(pmax(lengths(model$levels[others]) - 1, 1))
  if (width > 2000 || width * n > 5e8) {
    abort(
      "Beside its largest factor, `condition` needs ", count_of(width, "column"), " of ",
      count_of(n, "row"), ". Merge rare levels, or join the factors with `interaction()`."
    )
  }
  covariates <- Map(function(column, levels) {
    if (is.null(levels)) column else lapply(seq_along(levels)[-1L], `==`, column)
  }, columns[others], model$levels[others])
  covariates <- as.double(unlist(covariates, use.names = FALSE))
  dim(covariates) <- c(n, length(covariates) / max(n, 1))
  level <- if (model$absorbed > 0L) columns[[model$absorbed]] else rep(1L, n)
  list(level = level, covariates = covariates)
}

# One condition as numbers, or as positions among `levels`.
code_condition <- function(column, levels, excused, unseen) {
  if (is.null(levels) && is.factor(column)) {
    abort("`condition` has text or a factor where the fit had numbers.")
  }
  if (!is.null(levels) && !is.factor(column)) column <- factor(column)
  coded <- if (is.null(levels)) column else match(levels(column), levels)[column]
  unknown <- which(is.na(coded))
  row <- setdiff(unknown, excused)[1L]
  if (!is.na(row) && is.na(column[row])) {
    abort("`condition` has a missing value in row ", format_count(row), ". Fill it in.")
  }
  if (!is.na(row)) {
    abort(
      "Row ", format_count(row), " of `condition` has the level ", enumerate(column[row]),
      ", which ", unseen, ". Its effect is unknown; the fitted levels are ", enumerate(levels), "."
    )
  }
  replace(coded, unknown, if (is.null(levels)) coded[match(FALSE, is.na(coded))] else 1L)
}

# The mean of each covariate that lies within a factor of two of it, since subtracting that is
# exact (Sterbenz's lemma). Zero for the others.
covariate_origins <- function(values, statistics) {
  mean <- statistics$mean
  is_near <- function(j) all(abs(values[, j] - mean[j]) <= abs(mean[j]) / 2)
  near <- Filter(is_near, which(statistics$spread <= abs(mean)))
  mean * seq_along(mean) %in% near
}

# The `steps` that lead from the covariates to their `basis`. The second removes the rounding of
# the first, as in Cholesky QR done twice.
fit_whitening <- function(design, statistics, weights, level_weights) {
  values <- design$covariates
  norms <- statistics$spread * sqrt(sum(level_weights))
  norms[statistics$spread <= 2 * .Machine$double.eps * abs(statistics$mean)] <- Inf
  steps <- list()
  while (length(steps) < 2L && ncol(values) > 0L) {
    sums <- rowsum(if (is.null(weights)) values else values * weights, design$level)
    step <- list(means = unname(sums) / level_weights)
    values <- values - step$means[design$level, , drop = FALSE]
    step$transform <- whitening(values, weights, norms)
    values <- cpp_product(values, step$transform)
    norms <- rep(1, ncol(values))
    steps <- c(steps, list(step))
  }
  list(steps = steps, basis = values)
}

# The matrix that makes these columns orthonormal under the weights. It drops the directions that
# are dependent, judged beside the `norms` that the columns had at first.
whitening <- function(values, weights, norms) {
  if (!is.null(weights)) values <- values * sqrt(weights)
  spectrum <- svd(cpp_triangular_factor(scale_columns(values, 1 / norms)), nu = 0L)
  kept <- spectrum$d > dependence_tolerance
  scale_columns(spectrum$v[, kept, drop = FALSE], 1 / spectrum$d[kept]) / norms
}
