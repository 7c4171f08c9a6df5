# The arguments of pca(), checked as far as they can be without the data.
new_request <- function(k = NULL, variance = NULL, center = TRUE, scale = FALSE, weights = NULL,
                        missing = "fail", solver = "auto", scores = NULL, transpose = FALSE,
                        condition = NULL, factors = "aside", robust = FALSE) {
  if (!is.null(variance)) {
    if (!is.null(k)) abort("Give `k` or `variance`, not both.")
    check_share(variance, "variance", allow_one = TRUE)
  }
  check_flag_or_numbers(center, "center")
  if (!identical(scale, "binomial")) check_flag_or_numbers(scale, "scale")
  check_choice(missing, c("fail", "omit", "impute", "mean"), "missing")
  check_choice(solver, c("auto", "covariance", "gram", "krylov", "svd"), "solver")
  if (!is.null(scores)) check_flag(scores, "scores")
  check_flag(transpose, "transpose")
  if (!is.null(condition)) check_condition_request(center, missing, robust)

  check_choice(factors, c("aside", "include"), "factors")
  if (factors == "include" && transpose) abort("Transposed data have no factors to include.")
  if (factors == "include") check_mixed_request(center, scale, missing)

  check_flag(robust, "robust")

  list(
    k = k, variance = variance, center = center, scale = scale, weights = weights,
    missing = missing, solver = solver, scores = scores, transpose = transpose,
    condition = condition, factors = factors, robust = robust
  )
}

check_flag_or_numbers <- function(value, name) {
  if (!is_flag(value) && !(is.numeric(value) && all(is.finite(value)))) {
    abort(
      "`", name, "` must be TRUE, FALSE", if (name == "scale") ", \"binomial\"",
      " or one finite number per column, not ", describe(value), "."
    )
  }
}

# Checking the defaults on every call would take a sixth of the time of a small fit.
default_request <- new_request()

check_row_count <- function(n) {
  if (n < 2) {
    abort(
      "The data have ", if (n == 0) "no rows" else "only one row",
      " to fit, and a variance needs at least two rows."
    )
  }
}

# The rows' own mean uses up a degree of freedom; a given centre does not. Conditions use up
# their `rank`, which is known once their design is.
spent_rows <- function(request) {
  if (is.null(request$rank)) as.integer(isTRUE(request$center)) else request$rank
}

# How many components n rows and d columns hold.
component_limit <- function(n, d, request) {
  limit <- min(n - spent_rows(request), d)
  if (limit < 1L && !is.null(request$rank)) {
    abort("`condition` has as many regressors as there are rows, so nothing is left to analyse.")
  }
  if (!is.null(request$k)) check_count(request$k, "k", limit)
  limit
}
