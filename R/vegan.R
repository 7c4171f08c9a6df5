#' A fit as a vegan ordination
#'
#' Methods for vegan's `scores()` and `eigenvals()`, so that `ordihull()`,
#' `ordiellipse()`, `envfit()` and `ordiplot()` take a fit.
#'
#' @param x A fit from [pca()].
#' @param choices Whole numbers: the components.
#' @param display Character vector: `"sites"` (the rows), `"species"` (the
#'   columns) or both.
#' @param scaling `NULL` for the scores and axes of the fit, which is where
#'   `plot(fit, type = "biplot")` and `type = "scores"` draw the rows. Otherwise
#'   the scaling of `vegan::rda()`: 1 or `"sites"` keeps the distances between
#'   rows, 2 or `"species"` the correlations between columns, and 3 or
#'   `"symmetric"` lies between them.
#' @param ... Ignored, since vegan passes its graphical arguments on.
#' @return `scores()` gives a matrix or, for both displays, a list of `species`
#'   and `sites`. `eigenvals()` gives the variances, whose `summary()` has shares
#'   of the total variance.
#' @examplesIf requireNamespace("vegan", quietly = TRUE)
#' fit <- pca(iris, scale = TRUE)
#' plot(fit, type = "biplot")
#' vegan::ordihull(fit, iris$Species)
#' head(vegan::scores(fit, display = "sites", scaling = 1))
#' summary(vegan::eigenvals(fit))
#' @name vegan_methods
NULL

vegan_displays <- c(species = "species", sp = "species", sites = "sites", wa = "sites")

#' @rdname vegan_methods
#' @exportS3Method vegan::scores
scores.princax_pca <- function(x, choices = 1:2, # nolint: object_name_linter.
                               display = c("species", "sites"), scaling = NULL, ...) {
  x <- unclass(open_fit(x))
  if (missing(choices)) choices <- seq_len(min(2L, length(x$sdev)))
  for (choice in choices) check_count(choice, "choices", length(x$sdev))
  for (name in display) check_choice(name, names(vegan_displays), "display")
  factors <- vegan_factors(x, choices, scaling)
  parts <- sapply(intersect(vegan_displays, vegan_displays[display]), function(name) {
    values <- if (name == "sites") fit_scores(x) else x$rotation
    rownames(values) <- if (name == "sites") row_ids(values, row_numbers(x)) else variable_names(x)
    scale_columns(values[, choices, drop = FALSE], factors[[name]])
  }, simplify = FALSE)
  if (length(parts) == 1L) parts[[1L]] else parts
}

# vegan starts from singular vectors of length 1, gives the roots of the shares to the sites, to
# the species or half to each, and multiplies both by ((n - 1) * total variance)^(1 / 4). That
# total includes what conditions explain.
vegan_factors <- function(fit, choices, scaling) {
  if (is.null(scaling)) {
    return(list(sites = rep(1, length(choices)), species = rep(1, length(choices))))
  }
  names <- c("sites", "species", "symmetric")
  if (is_number(scaling) && scaling %in% 1:3) scaling <- names[scaling]
  check_choice(scaling, names, "scaling")
  check_has_variance(fit, max(choices), "rescale")
  power <- c(sites = 1, species = 0, symmetric = 0.5)[[scaling]]
  sdev <- fit$sdev[choices]
  total <- total_sdev(given_standard(fit_standard(fit)))
  roots <- sdev / total
  constant <- sqrt(sqrt(fit$n - 1) * total)
  list(
    sites = constant * roots^power / (sdev * sqrt(fit$n - 1)),
    species = constant * roots^(1 - power)
  )
}

#' @rdname vegan_methods
#' @exportS3Method vegan::eigenvals
eigenvals.princax_pca <- function(x, ...) { # nolint: object_name_linter.
  x <- open_fit(x)
  structure(x$sdev^2, names = colnames(x$rotation), sumev = x$total_sdev^2, class = "eigenvals")
}
