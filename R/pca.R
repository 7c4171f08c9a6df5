#' Principal component analysis
#'
#' Centres the data, finds the directions in which they vary most, and projects
#' the rows onto those directions. Other packages export a `pca()` too; write
#' `princax::pca()` where one of them is attached.
#'
#' Most fits need only `x`, `scale = TRUE` if the columns have different units,
#' and `k` if the data are large.
#'
#' @section Inputs:
#' In a data frame, text, factors, dates and row numbers are set aside with one
#' message, and stay aligned with the rows so that plots can colour by them. Text
#' that is mostly numbers, and a row of totals, are errors. In a formula each term
#' is a column, and new rows get the values that they would have had in the fit.
#' [pca_columns] has the rules for both.
#'
#' A sparse `Matrix` is centred and scaled implicitly, and stays sparse. General
#' matrices compressed by column or by row are read in place; triplet, symmetric,
#' triangular and diagonal ones are first converted to that. Only a nearly full
#' column whose mean is large beside its spread is held dense, to keep its digits.
#' Its axes and scores are dense, so give `k` or `variance` for a large one.
#'
#' | Other inputs | Page |
#' |---|---|
#' | A text file or Excel workbook | [pca_files] |
#' | Several files, Parquet, arrow, databases, Spark, a function of chunks | [pca_sources] |
#' | A summary of rows, or a published covariance | [pca_moments()] |
#' | HDF5 and other matrices on disk | [pca_on_disk] |
#' | PLINK's `.bed` | [pca_genotypes] |
#' | A `SummarizedExperiment` | [pca_param()] |
#'
#' @section What every fit promises:
#' 1. **Accuracy.** With any solver, each `sdev[j]` is within
#'    `1e-8 * sdev[j] + 1e-13 * sdev[1]` of exact, the loadings are orthonormal
#'    to `1e-10`, and each axis \eqn{v} with variance \eqn{\lambda} has
#'    \eqn{\|Cv - \lambda v\| \le 10^{-8} \lambda + 10^{-13} \lambda_1}{|Cv -
#'    lambda v| <= 1e-8 lambda + 1e-13 lambda[1]}. A whole fit of up to ten
#'    dense columns gives each `sdev` to 1% even when their units differ by
#'    `1e16`.
#' 2. **Ratios** are shares of the total variance, also when `k` is small. The
#'    divisor without weights is `n - 1`.
#' 3. **Signs** are fixed: each component's largest loading is positive, and
#'    among loadings within a relative `1e-6` of the largest, the first is. For
#'    tied or zero variances only the subspace is defined.
#' 4. **No side effects.** The input and `.Random.seed` stay as they were. The
#'    same call on the same machine, BLAS and thread count gives the same bits.
#' 5. **Units do not matter**: no threshold is absolute. With `scale = TRUE`, a
#'    column that is constant up to rounding contributes nothing, and a warning
#'    names it.
#' 6. **Errors** have class `princax_error` and name the cause. A fit that
#'    cannot fit in memory is refused at once, and an interrupt stops a fit
#'    between blocks of work.
#'
#' @param x A numeric, integer or logical matrix, a data frame, a sparse or
#'   dense `Matrix`, or a one-sided formula such as `~ a + log(b)`. Rows are
#'   observations. See "Inputs" for files and other sources.
#' @param k Whole number or `NULL`: how many components to compute. `NULL` is
#'   all of them: `min(n - 1, d)` with `center = TRUE`, otherwise `min(n, d)`.
#' @param variance Number in (0, 1] or `NULL`: instead of `k`, keep the fewest
#'   components that together explain this share of the variance.
#' @param center,scale Logical, or a numeric vector with one value per column,
#'   as in [stats::prcomp()]. A named vector is matched by name.
#'   `scale = "binomial"` is for allele counts: see [pca_genotypes].
#' @param weights Numeric vector of relative row weights, a string that names
#'   the column which holds them, or `NULL`. The divisor is that of
#'   [stats::cov.wt()], so equal weights give the unweighted fit. A row of
#'   weight zero takes no part in the fit, but still gets scores. Weights that
#'   are named after the rows match by name.
#' @param missing String: `"fail"` stops at a missing value, `"omit"` drops
#'   incomplete rows, `"mean"` reads a gap as its column's mean, in [predict()]
#'   too, and `"impute"` fits the covariance that is expected given the observed
#'   cells (see [missing_values]). Formulas obey this argument, not `na.action`.
#' @param solver String: `"auto"`, `"covariance"` (eigenvectors of the d x d
#'   covariance), `"gram"` (of the n x n row products, for wide data),
#'   `"krylov"` (a few components from repeated passes over the data) or
#'   `"svd"`. The choice changes the time and not the answer. A solver hands
#'   over to another where that one is cheaper or more accurate.
#' @param scores Logical or `NULL`: whether to keep the scores. `NULL` keeps
#'   them for data in memory. `TRUE` reads an outside source again, or is an
#'   error where it cannot.
#' @param data Data frame or matrix with the variables of a formula, or `NULL`.
#' @param ... Must be empty.
#' @param transpose Logical: whether the variables are in rows, as in gene
#'   tables. Nothing is copied. Scores still have a row for each observation;
#'   new data, `fitted()` and `residuals()` are the way round that `x` is.
#' @param condition A factor, a numeric vector, matrix or data frame, names of
#'   columns of `x`, or `NULL`: what to remove by least squares first. See
#'   [pca_conditions].
#' @param factors String: `"aside"` sets factors and text aside, and `"include"`
#'   fits them beside the numbers; see [mixed_columns].
#' @param robust Logical: whether to keep outliers from steering the fit; see [robust_pca].
#'
#' @return A list of class `princax_pca` and `pca`. A fit that holds every
#'   component, and is neither weighted nor imputed, is also a `prcomp`. It holds
#'   no data; [saveRDS()] keeps it whole, and later releases open it.
#'   \describe{
#'     \item{`sdev`}{The standard deviations of the k components, and of no
#'       others. Take shares from [explained_variance()].}
#'     \item{`rotation`, `loadings`}{The d x k matrix of principal axes.}
#'     \item{`x`}{The n x k scores, or `NULL`.}
#'     \item{`center`, `scale`}{What was subtracted from and divided into each
#'       column, or `FALSE`.}
#'     \item{`total_sdev`}{The square root of the total variance.}
#'     \item{`n`}{The number of rows that took part.}
#'     \item{`solver`}{The solver that gave the answer.}
#'     \item{`column_sdev`}{Each column's standard deviation about the centre,
#'       in its own units.}
#'     \item{`center_low`}{The part of each mean that a double cannot hold. It
#'       matters for columns whose mean dwarfs their spread.}
#'     \item{`constant`}{Positions of the columns that `scale = TRUE` found to
#'       be constant.}
#'     \item{`weights`, `aside`, `residual_norm`}{For each row that was not
#'       omitted: its weight, its set-aside columns and, with scores, its
#'       distance from the fitted subspace in centred and scaled units.}
#'     \item{`omitted`}{Positions of the rows that `missing = "omit"` dropped.}
#'     \item{`imputed`}{The cells that `missing = "impute"` filled, if any; see
#'       [missing_values].}
#'     \item{`recipe`}{For a formula, the expression behind each column.}
#'     \item{`summarised`}{Only where the rows were summarised and not kept:
#'       see [pca_sources].}
#'     \item{`method`, `standard`, `rows`, `basis`, `format_version`}{What princax
#'       itself needs to know of how the fit was made. Their layout may change.}
#'   }
#' @seealso [predict.princax_pca()], [reconstruct()], [explained_variance()]
#' @examples
#' fit <- pca(iris)
#' fit
#'
#' pca(USArrests, scale = TRUE, variance = 0.85)
#' pca(~ Ozone + log(Wind) + Temp, data = airquality, scale = TRUE, missing = "omit")
#' @export
pca <- function(x, k = NULL, variance = NULL, center = TRUE, scale = FALSE, weights = NULL,
                missing = "fail", solver = "auto", scores = NULL, data = NULL, ...,
                transpose = FALSE, condition = NULL, factors = "aside", robust = FALSE) {
  check_no_dots(...)
  if (base::missing(x)) abort("`x` is missing. Give the data to analyse.")
  is_formula <- inherits(x, "formula")
  if (is_formula && is.null(data)) {
    # pca(~ a + b, df), as people call prcomp(), puts the data in the first free place.
    if (length(dim(k)) == 2L) {
      data <- k
      k <- NULL
    } else if (length(dim(variance)) == 2L) {
      data <- variance
      variance <- NULL
    }
  }
  if (!base::missing(weights)) {
    # lm() looks for `weights` among the columns, so people expect that here too.
    advice <- ". Give the numbers, or a column's name in quotes."
    explain_errors(weights, "`weights` cannot be evaluated", advice)
  }
  request <- default_request
  if (nargs() > 1L) {
    request <- new_request(
      k, variance, center, scale, weights, missing, solver, scores, transpose, condition, factors,
      robust
    )
  }
  if (is_formula) {
    return(fit_formula(x, data, request))
  }
  if (!is.null(data)) abort("`data` goes with a formula. Give the data as `x` alone.")
  as_source(x)$fit(request)
}
