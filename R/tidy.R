#' A fit as tidy tables
#'
#' Methods for the generics that broom exports, with the columns that broom
#' gives for [stats::prcomp()]. Shares are of the total variance, also for a
#' fit with few components, and are not rounded.
#'
#' @param x A fit from [pca()].
#' @param matrix String: `"scores"` (or `"u"`, `"x"`, `"samples"`), `"loadings"`
#'   (or `"v"`, `"rotation"`, `"variables"`) or `"eigenvalues"` (or `"d"`,
#'   `"pcs"`).
#' @param data The data frame or matrix that was fitted, or `NULL` for the
#'   fit's set-aside columns. Rows that the fit omitted get `NA` scores. A fit
#'   without scores projects `data` as it would `newdata`.
#' @param newdata A data frame or matrix of rows to project, or `NULL`.
#' @param ... Must be empty.
#' @return A tibble.
#' * `tidy()`: `row`, `PC` and `value` for scores; `column`, `PC` and `value`
#'   for loadings, which are the fit's `rotation`; `PC`, `std.dev`, `percent` and
#'   `cumulative` for eigenvalues. As in broom, `percent` is a share from 0 to 1.
#' * `augment()`: `.rownames`, the given columns, and the scores as
#'   `.fittedPC1`, `.fittedPC2` and so on.
#' * `glance()`: one row with `nobs`, `n.columns`, `n.components`,
#'   `total.variance`, the `cumulative` share of the components, and `solver`.
#' @examplesIf requireNamespace("broom", quietly = TRUE)
#' fit <- pca(iris, k = 2, scale = TRUE)
#' broom::tidy(fit, "loadings")
#' broom::tidy(fit, "eigenvalues")
#' broom::augment(fit, iris)
#' broom::glance(fit)
#' @name tidiers
NULL

tidy_matrices <- c(
  u = "scores", x = "scores", samples = "scores", scores = "scores",
  v = "loadings", rotation = "loadings", variables = "loadings", loadings = "loadings",
  d = "eigenvalues", pcs = "eigenvalues", eigenvalues = "eigenvalues"
)

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.princax_pca <- function(x, matrix = "u", ...) { # nolint: object_name_linter.
  check_no_dots(...)
  x <- open_fit(x)
  check_choice(matrix, names(tidy_matrices), "matrix")
  switch(tidy_matrices[[matrix]],
    scores = long_tibble(fit_scores(x), "row", row_numbers(x)),
    loadings = long_tibble(x$rotation, "column"),
    eigenvalues = {
      explained <- explained_variance(x)
      as_tibble_columns(list(
        PC = as.double(explained$component), std.dev = x$sdev, percent = explained$ratio,
        cumulative = explained$cumulative
      ))
    }
  )
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.princax_pca <- function(x, data = NULL, newdata = NULL, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  x <- open_fit(x)
  if (is.null(newdata) && is.null(x$x)) newdata <- data
  if (!is.null(newdata)) {
    scores <- project(x, newdata_table(x, newdata, parent.frame()))$x
    return(with_scores(observation_rows(x, newdata), scores))
  }
  scores <- fit_scores(x)
  if (is.null(data)) {
    return(with_scores(x$aside, scores, row_ids(scores, row_numbers(x))))
  }
  data <- observation_rows(x, data)
  if (length(dim(data)) != 2L || is.null(find_fitted_rows(x, nrow(data)))) {
    abort(
      "`data` must be the table of ", count_of(nrow(scores) + length(x$omitted), "row"),
      " that was fitted. Give other rows as `newdata`."
    )
  }
  rows <- align_rows(x, data, "data")
  if (nrow(data) > nrow(scores)) scores <- scores[match(seq_len(nrow(data)), rows), , drop = FALSE]
  with_scores(data, scores)
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.princax_pca <- function(x, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  x <- open_fit(x)
  as_tibble_columns(list(
    nobs = x$n, n.columns = nrow(x$rotation), n.components = length(x$sdev),
    total.variance = x$total_sdev^2, cumulative = min(sum(variance_ratio(x)), 1), solver = x$solver
  ))
}

# Data with a row for each observation. Of an experiment or a .bed, only the labels.
observation_rows <- function(fit, data) {
  if (is.numeric(data) && is.null(dim(data))) {
    return(t(data))
  }
  is_table <- is.data.frame(data) || is.matrix(data) || inherits(data, "Matrix")
  if (is_table && is.null(fit$standard$transposed)) {
    return(data)
  }
  table <- oriented_table(fit, file_rows(data), "data")
  cells <- if (is_table || is.list(table$cells)) matrix_columns(table_matrix(table))
  names <- if (is.null(table$row_names)) seq_len(table$n) else make.unique(table$row_names)
  new_frame(c(list(), cells, table$aside), names)
}

# A tibble is a data frame with two more classes, so this needs no package.
as_tibble_columns <- function(columns) {
  structure(
    columns,
    class = c("tbl_df", "tbl", "data.frame"), row.names = .set_row_names(NROW(columns[[1L]]))
  )
}

long_tibble <- function(values, id_name, numbers = seq_len(nrow(values))) {
  ids <- row_ids(values, numbers)
  k <- ncol(values)
  cells <- t(values)
  attributes(cells) <- NULL
  n <- length(ids)
  columns <- list(repeat_each(ids, k), rep.int(as.double(seq_len(k)), n), cells)
  as_tibble_columns(stats::setNames(columns, c(id_name, "PC", "value")))
}

with_scores <- function(data, scores, row_names = rownames(data)) {
  if (!is.null(data) && !is.data.frame(data)) {
    row_names <- row_ids(data)
    data <- matrix_columns(as.matrix(data))
  }
  fitted <- matrix_columns(scores, paste0(".fitted", colnames(scores)))
  given <- .subset(data, !names(data) %in% c(".rownames", names(fitted)))
  as_tibble_columns(c(list(.rownames = as.character(row_names)), given, fitted))
}

# as.data.frame() would spend most of its time on the row names.
matrix_columns <- function(values, names = filled_names(colnames(values), ncol(values))) {
  force(names)
  dimnames(values) <- NULL
  stats::setNames(lapply(seq_along(names), function(j) values[, j]), names)
}
