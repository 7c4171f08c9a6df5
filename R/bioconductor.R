#' Bioconductor's objects and pipelines
#'
#' `pca(se)` fits a `SummarizedExperiment` or `SingleCellExperiment`: its
#' `logcounts` assay, or its only one, with the genes in rows. Its `colData` are
#' the set-aside columns, so they can colour plots, go into [associations()] and
#' be named as a `condition`. [predict()][predict.princax_pca()] takes such an
#' object too. For another assay, use `pca(assay(se, "name"), transpose = TRUE)`.
#'
#' `pca_param()` makes BiocSingular run on princax, and with it
#' `scater::runPCA()`, `scran::fixedPCA()` and whatever else takes a `BSPARAM`.
#' Sparse data stay sparse, also inside a `ScaledMatrix`. The result has the
#' accuracy of [pca()] and needs no seed. `BPPARAM` is not used; threads follow
#' the option `princax.threads`.
#'
#' @return A `BiocSingularParam`. Its class is defined by the first call in an R
#'   process, so call `pca_param()` on a worker instead of sending one there.
#' @seealso `vignette("genomics", package = "princax")`
#' @examplesIf requireNamespace("BiocSingular", quietly = TRUE)
#' BiocSingular::runSVD(as.matrix(USArrests), k = 2, center = TRUE, BSPARAM = pca_param())$d
#' @export
pca_param <- function() {
  check_installed("BiocSingular", "`pca_param()`")
  if (is.null(s4_classes$new_param)) s4_classes$new_param <- define_param_class(s4_classes)
  s4_classes$new_param(deferred = TRUE, fold = Inf)
}

# The namespace is sealed before BiocSingular need be loaded, so the class lives here.
s4_classes <- new.env()

define_param_class <- function(where) {
  parent <- methods::getClass("BiocSingularParam", where = asNamespace("BiocSingular"))
  generator <- methods::setClass("PrincaxParam", contains = parent@className, where = where)
  # nolint start: object_name_linter.
  run <- function(x, k, nu = k, nv = k, center = FALSE, scale = FALSE, BPPARAM, ..., BSPARAM) {
    truncated_svd(x, k, nu, nv, center, scale)
  }
  # nolint end
  methods::setMethod(BiocSingular::runSVD, generator@className, run, where = where)
  generator
}

#' @export
stored_table.DataFrame <- function(x, argument) { # nolint: object_name_linter.
  frame_table(as.data.frame(x, optional = TRUE))
}

#' @export
stored_table.SummarizedExperiment <- function(x, argument) { # nolint.
  names <- SummarizedExperiment::assayNames(x)
  count <- length(SummarizedExperiment::assays(x, withDimnames = FALSE))
  if (count != 1L && !"logcounts" %in% names) {
    abort(
      "`", argument, "` has ", count, " assays and none is `logcounts`. Normalise the counts ",
      "first, or pick one with `pca(assay(x, \"name\"), transpose = TRUE)`."
    )
  }
  # Naming a dense assay would copy it.
  cells <- SummarizedExperiment::assay(x, if (count == 1L) 1L else "logcounts", FALSE)
  table <- as_table(cells, argument)
  table[c("row_names", "names")] <- list(rownames(x), colnames(x))
  table <- transposed_table(table)
  labels <- as.list(SummarizedExperiment::colData(x))
  labels <- Filter(function(column) is.atomic(column) && is.null(dim(column)), labels)
  if (length(labels) > 0L) table$aside <- new_frame(labels)
  table
}
