#' Principal components as a step of a recipe
#'
#' A step for the recipes package that can stand in for `recipes::step_pca()`.
#' Unlike that step it centres the columns, as [pca()] does, computes only the
#' components that it keeps, and gives scores to new rows with gaps.
#'
#' `num_comp` and `threshold` can be tuned. Frequency weights among the recipe's
#' case weights weigh the rows.
#'
#' @param recipe A recipe.
#' @param ... Selectors for the numeric columns to replace by components. The
#'   `tidy()` method ignores them.
#' @param role String: the role of the new columns.
#' @param num_comp Whole number: how many components to keep, at most as many as
#'   the data hold. 0 leaves the columns as they are.
#' @param threshold Number in (0, 1] or `NA`: instead, keep the fewest components
#'   that explain this share of the variance.
#' @param options List of further arguments of [pca()], such as `scale = TRUE`.
#'   `scale.` is understood too.
#' @param prefix String: the start of the new columns' names. Their numbers are
#'   padded with zeros to one width.
#' @param keep_original_cols Logical: whether the selected columns stay too.
#' @param skip Logical: whether `bake()` skips the step.
#' @param id String that identifies the step.
#' @param x A step.
#' @param type String: `"coef"` for the axes or `"variance"` for the variances.
#' @return `step_princax()` returns the recipe with the step added; once it is
#'   prepared, the step's `res` is the fit. `tidy()` returns a tibble of `terms`,
#'   `value`, `component` and `id`, as for `step_pca()`.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' library(recipes)
#' prepared <- recipe(Species ~ ., iris) |>
#'   step_princax(all_numeric_predictors(), num_comp = 2, options = list(scale = TRUE)) |>
#'   prep()
#' bake(prepared, iris[1:3, ])
#' tidy(prepared, 1, type = "variance")
#' @export
step_princax <- function(recipe, ..., role = "predictor", num_comp = 5, threshold = NA,
                         options = list(), prefix = "PC", keep_original_cols = FALSE, skip = FALSE,
                         id = recipes::rand_id("princax")) {
  check_installed("recipes", "A recipe step", "1.0.0")
  if (!inherits(recipe, "recipe")) abort("`recipe` must be a recipe, not ", describe(recipe), ".")
  check_flag(keep_original_cols, "keep_original_cols")
  taken <- intersect(names(options), c("x", "k", "variance", "weights", "scores", "transpose"))
  if (length(taken) > 0L) abort("The step sets ", enumerate(taken), ". Leave it out of `options`.")
  names(options)[names(options) == "scale."] <- "scale"
  recipes::add_step(recipe, recipes::step(
    "princax",
    terms = rlang::enquos(...), role = role, trained = FALSE, num_comp = num_comp,
    threshold = threshold, options = options, res = NULL, columns = NULL, prefix = prefix,
    keep_original_cols = keep_original_cols, skip = skip, id = id, case_weights = NULL
  ))
}

# nolint start: object_name_linter.

#' @exportS3Method recipes::prep
prep.step_princax <- function(x, training, info = NULL, ...) {
  check_count(x$num_comp, "num_comp", least = 0L)
  by_share <- !isTRUE(is.na(x$threshold))
  if (by_share) check_share(x$threshold, "threshold", allow_one = TRUE)
  columns <- recipes::recipes_eval_select(x$terms, training, info)
  weights <- recipes::get_case_weights(info, training)
  weighted <- recipes::are_weights_used(weights, unsupervised = TRUE)
  fit <- NULL
  if (x$num_comp > 0 && length(columns) > 0L) {
    cells <- step_cells(training, columns)
    size <- if (by_share) {
      list(variance = x$threshold)
    } else {
      list(k = min(x$num_comp, dim(cells) - 1:0))
    }
    fixed <- list(quote(cells), weights = if (isTRUE(weighted)) as.double(weights), scores = FALSE)
    fit <- do.call(pca, c(fixed, size, x$options))
    x$num_comp <- length(fit$sdev)
  }
  x[c("trained", "res", "columns", "case_weights")] <- list(TRUE, fit, columns, weighted)
  x
}

#' @exportS3Method recipes::bake
bake.step_princax <- function(object, new_data, ...) {
  if (is.null(object$res)) {
    return(new_data)
  }
  scores <- predict(object$res, step_cells(new_data, object$columns))
  colnames(scores) <- recipes::names0(ncol(scores), object$prefix)
  if (!object$keep_original_cols) new_data <- new_data[!names(new_data) %in% object$columns]
  taken <- intersect(colnames(scores), names(new_data))
  if (length(taken) > 0L) abort("The data already have ", enumerate(taken), ". Change `prefix`.")
  as_tibble_columns(c(new_data, matrix_columns(scores)))
}

#' @rdname step_princax
#' @exportS3Method generics::tidy
tidy.step_princax <- function(x, type = "coef", ...) {
  check_choice(type, c("coef", "variance"), "type")
  fit <- x$res
  columns <- if (is.null(fit)) {
    terms <- unname(if (x$trained) x$columns else recipes::sel2char(x$terms))
    list(terms = terms, value = NA_real_, component = NA_character_)
  } else if (type == "coef") {
    axes <- fit$rotation
    list(
      terms = rep(rownames(axes), ncol(axes)), value = as.vector(axes),
      component = rep(colnames(axes), each = nrow(axes))
    )
  } else {
    shares <- explained_variance(fit)
    kinds <- paste0(c("", "cumulative ", "percent ", "cumulative percent "), "variance")
    list(
      terms = rep(kinds, each = nrow(shares)),
      value = c(shares$variance, cumsum(shares$variance), 100 * c(shares$ratio, shares$cumulative)),
      component = shares$component
    )
  }
  as_tibble_columns(lapply(c(columns, id = x$id), rep_len, length(columns$terms)))
}

#' @exportS3Method generics::tunable
tunable.step_princax <- function(x, ...) {
  dials <- list(
    list(pkg = "dials", fun = "num_comp", range = c(1L, 4L)), list(pkg = "dials", fun = "threshold")
  )
  as_tibble_columns(list(
    name = c("num_comp", "threshold"), call_info = dials, source = rep("recipe", 2L),
    component = rep("step_princax", 2L), component_id = rep(x$id, 2L)
  ))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_princax <- function(x, ...) {
  "princax"
}

# nolint end

#' @export
print.step_princax <- function(x, width = max(20, getOption("width") - 29), ...) {
  title <- "Principal components of "
  recipes::print_step(x$columns, x$terms, x$trained, title, width, case_weights = x$case_weights)
  invisible(x)
}

# As a matrix, so that every selected column is fitted whatever its name.
step_cells <- function(data, columns) {
  data <- data[intersect(columns, names(data))]
  others <- names(Filter(function(values) !is.numeric(values) && !is.logical(values), data))
  if (length(others) > 0L) abort("The step needs numbers, and ", enumerate(others), " has none.")
  do.call(cbind, lapply(data, as_plain_numbers))
}
