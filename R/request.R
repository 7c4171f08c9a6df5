# The arguments of pca(), checked as far as they can be without the data.
new_request <- function(k = NULL, variance = NULL, center = TRUE, scale = FALSE, weights = NULL,
                        missing = "fail", solver = "auto", scores = NULL) {
  if (!is.null(variance)) {
    if (!is.null(k)) abort("Give `k` or `variance`, not both.")
    check_share(variance, "variance", allow_one = TRUE)
  }
  check_flag_or_numbers(center, "center")
  check_flag_or_numbers(scale, "scale")
  check_choice(missing, c("fail", "omit", "impute"), "missing")
  check_choice(solver, c("auto", "covariance", "gram", "krylov", "svd"), "solver")
  if (!is.null(scores)) check_flag(scores, "scores")
  list(
    k = k, variance = variance, center = center, scale = scale, weights = weights,
    missing = missing, solver = solver, scores = scores
  )
}

check_flag_or_numbers <- function(value, name) {
  if (!is_flag(value) && !(is.numeric(value) && all(is.finite(value)))) {
    abort(
      "`", name, "` must be TRUE, FALSE or one finite number per column, not ",
      describe(value), "."
    )
  }
}

check_row_count <- function(n) {
  if (n < 2) {
    abort(
      "The data have ", if (n == 0) "no rows" else "only one row",
      " to fit, and a variance needs at least two rows."
    )
  }
}

# How many components n rows and d columns hold. Only the rows' own mean uses
# up a dimension; a given centre does not.
component_limit <- function(n, d, request) {
  limit <- min(n - isTRUE(request$center), d)
  if (!is.null(request$k)) check_count(request$k, "k", limit)
  limit
}
