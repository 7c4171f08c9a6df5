#' Which batches, groups or covariates does each component follow?
#'
#' Relates the scores to other columns of the fitted rows. A number or date is
#' correlated with each component. A factor, text or logical column is tested by
#' one-way analysis of variance. `plot(fit, type = "associations")` draws the
#' result as a heat map.
#'
#' Rows with a gap in a column drop out for that column alone. The fit's weights
#' apply, with `sum(w)^2 / sum(w^2)` as the number of rows. A column that is
#' constant, or that has a level for each row, gets `NA`, and so does a
#' component without variance. The p-values are not adjusted for multiple
#' testing, and mean nothing for a column that took part in the fit.
#'
#' @param fit A fit from [pca()] or [rotate_axes()], with scores.
#' @param data A data frame, matrix or vector with an entry for each fitted row,
#'   in their order and with or without those that the fit omitted. `NULL` is
#'   the fit's set-aside columns.
#' @param levels Logical: describe each level of the factors instead.
#' @param k Whole number or `NULL`: how many components to describe. `NULL` is
#'   all that the fit holds.
#' @return A data frame, ordered by the whole number `component`.
#'   \describe{
#'     \item{`variable`}{The column's name.}
#'     \item{`r2`}{The share of the component's variance that the column
#'       explains: a squared correlation, or eta squared for a factor.}
#'     \item{`p_value`}{That of the F test that the share is zero.}
#'     \item{`correlation`}{With its sign; `NA` for a factor.}
#'   }
#'   With `levels = TRUE`: `variable`, `level`, `component`, the `mean` score of
#'   the level's rows, and `v_test`, which is how many standard errors that lies
#'   from the mean of as many rows drawn without replacement.
#' @references The measures are those of `FactoMineR::dimdesc()` and of the
#'   supplementary factors of `FactoMineR::PCA()`.
#' @examples
#' fit <- pca(iris, k = 2, scale = TRUE)
#' associations(fit)
#' associations(fit, levels = TRUE)
#'
#' associations(pca(USArrests, k = 2, scale = TRUE), data.frame(state.region, state.area))
#' @export
associations <- function(fit, data = NULL, levels = FALSE, k = NULL) {
  name <- deparse1(substitute(data), nlines = 1L)
  fit <- open_fit(fit)
  check_flag(levels, "levels")
  k <- check_components(fit, k)
  whitened <- unname(scale_columns(first_columns(fit_scores(fit), k), inverse_sdev(fit, k)))
  columns <- metadata_columns(fit, data, name)
  if (levels) columns <- Filter(is.factor, columns)
  if (length(columns) == 0L) {
    abort(
      "There is no ", if (levels) "factor" else "column", " to relate the components to. ",
      "Give the rows' batches, groups or covariates as `data`."
    )
  }
  weights <- row_weights(fit)
  if (is.null(weights)) weights <- rep(1, nrow(whitened))
  everyone <- centred_rows(whitened, weights, weights > 0)
  tables <- Map(function(column, name) {
    rows <- everyone
    if (anyNA(column)) rows <- centred_rows(whitened, weights, rows$kept & !is.na(column))
    column <- column[rows$kept]
    table <- if (levels) describe_levels(column, rows, fit$sdev) else describe_column(column, rows)
    c(list(variable = rep(name, length(table$component))), table)
  }, columns, names(columns))
  result <- do.call(Map, c(f = c, unname(tables), USE.NAMES = TRUE))
  list2DF(lapply(result, `[`, order(result$component)))
}

# Each column as a factor or as doubles, with one value for each fitted row.
metadata_columns <- function(fit, data, name) {
  if (is.null(data)) {
    columns <- as.list(fit$aside)
    rows <- seq_len(fit$rows$count)
  } else {
    if (!is.atomic(data) && !is.data.frame(data) && length(dim(data)) != 2L) {
      abort("`data` must be a data frame, a matrix or a vector, not ", describe(data), ".")
    }
    if (is.null(dim(data))) {
      columns <- stats::setNames(list(data), name)
    } else {
      data <- as.data.frame(if (isS4(data) && inherits(data, "Matrix")) as.matrix(data) else data)
      columns <- as.list(data)
    }
    rows <- align_rows(fit, data, "data")
  }
  columns <- Filter(function(column) is.atomic(column) && NCOL(column) == 1L, columns)
  Map(function(column, name) {
    column <- column[rows]
    is_label <- is.factor(column) || is.character(column) || is.logical(column)
    values <- if (is_label) factor(column) else as.double(as_plain_numbers(column))
    values[is.na(column)] <- NA
    if (any(is.infinite(values))) abort("Column ", enumerate(name), " has an infinite value.")
    values
  }, columns, names(columns))
}

# Some rows' scores about their own mean, with weights that add up to 1.
centred_rows <- function(scores, weights, kept) {
  if (!all(kept)) scores <- scores[kept, , drop = FALSE]
  weights <- weights[kept] / sum(weights[kept])
  mean <- drop(weights %*% scores)
  centred <- shift_columns(scores, mean)
  weighted <- centred * weights
  variance <- colSums(weighted * centred)
  list(
    kept = kept, weights = weights, n = 1 / sum(weights^2), mean = mean, weighted = weighted,
    variance = replace(variance, variance < 1e-24, NA)
  )
}

describe_column <- function(column, rows) {
  k <- length(rows$mean)
  correlation <- rep(NA_real_, k)
  if (is.factor(column)) {
    fractions <- rowsum(rows$weights, as.integer(column))
    r2 <- colSums(rowsum(rows$weighted, as.integer(column))^2 / drop(fractions)) / rows$variance
    df <- length(fractions) - 1
  } else {
    centred <- column - sum(rows$weights * column)
    centred <- centred / max(abs(centred), 0)
    spread <- sqrt(sum(rows$weights * centred^2) * rows$variance)
    correlation <- pmax(pmin(drop(centred %*% rows$weighted) / spread, 1), -1)
    r2 <- correlation^2
    df <- as.double(any(column != column[1L]))
  }
  residual_df <- rows$n - 1 - df
  if (df < 1 || residual_df < 1e-6) r2[] <- correlation[] <- residual_df <- NA
  r2 <- pmin(r2, 1)
  p_value <- stats::pbeta(r2, df / 2, residual_df / 2, lower.tail = FALSE)
  list(component = seq_len(k), r2 = r2, p_value = p_value, correlation = correlation)
}

describe_levels <- function(column, rows, sdev) {
  k <- length(rows$mean)
  codes <- as.integer(column)
  fractions <- drop(rowsum(rows$weights, codes))
  offsets <- rowsum(rows$weighted, codes) / fractions
  errors <- sqrt(outer((1 - fractions) / fractions / (rows$n - 1), rows$variance))
  count <- length(fractions)
  list(
    level = rep(levels(column)[sort(unique(codes))], k), component = repeat_each(seq_len(k), count),
    mean = as.vector(scale_columns(shift_columns(offsets, -rows$mean), sdev[seq_len(k)])),
    v_test = if (count > 1L) as.vector(offsets / errors) else rep(NA_real_, count * k)
  )
}
