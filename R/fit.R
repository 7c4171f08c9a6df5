# The principal components of a table under a standard: a list of `sdev`,
# `total_sdev`, `rotation` (signed and named), `solver` and, with scores, `x` and
# `residual_norm`. Sums of squares are divided by `divisor`, and `limit` is the
# most components that the data hold.
solve_components <- function(table, standard, weights, divisor, limit, request, scores) {
  total <- total_sdev(standard)
  progress <- NULL
  if (shows_progress()) {
    progress <- new_progress("pca")
    on.exit(progress())
  }
  plan <- list(
    k = if (is.null(request$k)) limit else request$k, limit = limit,
    share = if (is.null(request$variance)) 0 else request$variance,
    solver = request$solver, divisor = divisor, total_sdev = total, scores = scores
  )
  c(cpp_fit(table, standard, weights, plan, progress), total_sdev = total)
}

fit_format_version <- 1L

new_fit <- function(solved, standard, n, limit) {
  fit <- list(
    sdev = solved$sdev, rotation = solved$rotation, center = standard$center,
    scale = standard$scale, x = solved$x, loadings = solved$rotation,
    total_sdev = solved$total_sdev, n = n, solver = solved$solver,
    column_sdev = standard$column_sdev, center_low = standard$center_low,
    constant = standard$constant, weights = NULL, aside = NULL,
    residual_norm = solved$residual_norm, omitted = integer(), recipe = NULL,
    format_version = fit_format_version
  )
  # Code for prcomp divides by sum(sdev^2), which only a whole fit makes right.
  class(fit) <- c("princax_pca", if (length(solved$sdev) == limit) "prcomp", "pca")
  fit
}

# Whether the fit holds every component of its data.
is_whole <- function(fit) {
  inherits(fit, "prcomp")
}

fit_scores <- function(fit) {
  if (is.null(fit$x)) {
    abort("The fit holds no scores. Fit with `scores = TRUE`, or give the rows to use.")
  }
  fit$x
}

#' @importFrom stats nobs
#' @export
nobs.princax_pca <- function(object, ...) {
  object$n
}
