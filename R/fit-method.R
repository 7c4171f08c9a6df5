# The method records how a fit was made:
#   options   the part of the request that does not depend on the rows or on k. A centre or
#             scale in numbers is "given", and stands in the standard
#   spent     degrees of freedom that the centre uses up
#   rotation  the method of rotate_axes(), or NULL
#   nested    whether the first principal components stay the same when more are asked for
#   outlying  for a robust fit, how many rows it gave weight zero. A refit keeps those weights
new_method <- function(request) {
  options <- request[c("center", "scale", "missing", "factors", "robust")]
  if (is.numeric(options$center)) options$center <- "given"
  if (is.numeric(options$scale)) options$scale <- "given"
  list(
    options = options, spent = spent_rows(request), rotation = NULL,
    nested = request$missing != "impute"
  )
}

rotated_method <- function(method, rotation) {
  replace(method, "rotation", list(rotation))
}

# How many components a refit needs to reproduce the fit's first k. Rotated and imputed components
# change with their number.
refit_components <- function(fit, k) {
  if (fit$method$nested && is.null(fit$method$rotation)) k else length(fit$sdev)
}

# The degrees of freedom that the centre and any conditions use up.
centre_cost <- function(fit) {
  fit$method$spent
}

# Whether each column was divided by its own standard deviation.
is_self_scaled <- function(fit) {
  isTRUE(fit$method$options$scale)
}

# The request that fits a table of the fitted rows as `fit` was fitted.
request_like <- function(fit, k = NULL) {
  options <- fit$method$options
  for (name in c("center", "scale")) {
    if (identical(options[[name]], "given")) options[[name]] <- unname(fit[[name]])
  }
  asked <- list(k = k, weights = fit$weights, scores = FALSE, condition = fit$rows$conditions)
  do.call(new_request, c(options, asked))
}

# Fits a table of the fitted rows by the method of `fit`, which has given its warnings already.
refit <- function(fit, table, request = request_like(fit)) {
  table[c("aside", "levels")] <- list(NULL, fit$standard$levels)
  again <- suppressMessages(without_warnings(fit_table(table, request)), "princax_message")
  rotation <- fit$method$rotation
  if (is.null(rotation)) again else rotate_axes(again, length(fit$sdev), rotation)
}
