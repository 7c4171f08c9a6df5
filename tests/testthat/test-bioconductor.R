for (package in c("SingleCellExperiment", "BiocSingular", "scater", "scran")) {
  skip_if_not_installed(package)
}

# 60 genes by 90 cells from three batches.
cell_experiment <- function() {
  withr::local_seed(1)
  counts <- matrix(rpois(5400L, rexp(180L)), 60L, dimnames = list(paste0("g", 1:60), 1:90))
  counts <- Matrix::Matrix(counts, sparse = TRUE)
  SingleCellExperiment::SingleCellExperiment(
    list(counts = counts, logcounts = log1p(counts)),
    colData = data.frame(batch = gl(3L, 1L, 90L), depth = Matrix::colSums(counts))
  )
}

test_that("an experiment is fitted by its logcounts, with its colData set aside", {
  cells <- cell_experiment()
  logs <- t(as.matrix(SummarizedExperiment::assay(cells, "logcounts")))
  fit <- pca(cells, k = 3)
  expect_equal(abs(fit$x), abs(prcomp(logs)$x[, 1:3]))
  expect_equal(pca(cells, k = 3, transpose = TRUE), fit)
  expect_equal(as.list(fit$aside), as.list(SummarizedExperiment::colData(cells)))
  expect_equal(predict(fit, cells[60:1, 1:5]), fit$x[1:5, ])
  expect_equal(predict(pca(logs, k = 3), cells), fit$x)
  expect_equal(outliers(fit, cells)$q, outliers(fit)$q)

  corrected <- pca(cells, k = 3, condition = "batch")
  expect_equal(corrected$sdev, prcomp(residuals(lm(logs ~ cells$batch)))$sdev[1:3])
  expect_equal(predict(corrected, cells[, 1:5]), corrected$x[1:5, ])

  experiment <- SummarizedExperiment::SummarizedExperiment
  expect_equal(pca(experiment(list(t(logs))), k = 3)$x, fit$x)
  expect_refusal(pca(experiment(list(a = logs, b = logs))), "2 assays")
})

test_that("scater and scran give with pca_param() what they give exactly", {
  cells <- cell_experiment()
  pipelines <- list(
    function(param) scater::runPCA(cells, ncomponents = 5, BSPARAM = param),
    function(param) scater::runPCA(cells, ncomponents = 5, scale = TRUE, BSPARAM = param),
    function(param) scran::fixedPCA(cells, rank = 5, subset.row = 1:40, BSPARAM = param)
  )
  for (pipeline in pipelines) {
    results <- lapply(list(pca_param(), BiocSingular::ExactParam()), function(param) {
      scores <- SingleCellExperiment::reducedDim(pipeline(param))
      list(abs(c(scores)), abs(attr(scores, "rotation")), attr(scores, "percentVar"))
    })
    expect_equal(results[[1L]], results[[2L]])
  }
})

expect_exact_svd <- function(x, k, ...) {
  ours <- BiocSingular::runSVD(x, k, ..., BSPARAM = pca_param())
  exact <- BiocSingular::runSVD(as.matrix(x), k, ..., BSPARAM = BiocSingular::ExactParam())
  testthat::expect_equal(lapply(ours, abs), lapply(exact, abs))
}

test_that("a ScaledMatrix is fitted through its sparse cells, however it is nested", {
  sparse <- SummarizedExperiment::assay(cell_experiment(), "logcounts")
  scaled <- ScaledMatrix::ScaledMatrix
  flip <- DelayedArray::t
  once <- scaled(sparse, center = 1:90 / 90, scale = 90:1)
  forms <- list(
    once, flip(once), scaled(once, center = 90:1 / 900, scale = 1:90),
    scaled(flip(once), scale = 1:60), scaled(flip(scaled(sparse)), center = 1:60 / 60)
  )
  for (x in forms) {
    expect_identical(scaled_form(x)$cells, sparse)
    expect_exact_svd(x, 4)
    expect_exact_svd(x, 4, nu = 0, center = TRUE, scale = TRUE)
    expect_exact_svd(x, 2, nu = 3, nv = 0, scale = seq_len(ncol(x)))
  }
  expect_exact_svd(scaled(flip(once), center = 1:60 / 60), 3)
})

test_that("singular vectors are orthonormal beyond the rank too", {
  x <- t(case_a)
  result <- BiocSingular::runSVD(x, 6, center = TRUE, BSPARAM = pca_param())
  expect_equal(crossprod(result$u), diag(6))
  expect_equal(result$u %*% (result$d * t(result$v)), sweep(x, 2L, colMeans(x)))
  expect_warning(BiocSingular::runSVD(x, 7, BSPARAM = pca_param()), "only 6")
})

test_that("the vignette's recipes for Seurat, AnnData and 10x give the fits of the matrix", {
  for (package in c("SeuratObject", "HDF5Array", "rhdf5", "knitr")) skip_if_not_installed(package)
  vignette <- system.file("doc", "genomics.Rmd", package = "princax")
  skip_if(vignette == "", "the vignette is not present")
  withr::local_dir(withr::local_tempdir())
  withr::local_pdf(NULL)
  withr::local_preserve_seed()
  withr::defer(knitr::opts_knit$restore())
  text <- sub(", eval = has.*}", "}", readLines(vignette))
  code <- parse(text = knitr::purl(text = text, quiet = TRUE))
  run <- new.env()
  values <- lapply(code, eval, run)
  printed <- function(call) values[[grep(call, vapply(code, deparse1, ""), fixed = TRUE)]]
  exact <- function(x, ...) prcomp(t(as.matrix(x)), ...)$sdev[1:5]
  expect_equal(printed("H5ADMatrix("), exact(run$logs))
  expect_equal(printed("log1p(tenx)"), exact(log1p(run$counts)))
  expect_equal(printed("readMM("), exact(log1p(run$counts)))
  expect_equal(SeuratObject::Stdev(run$object[["pca"]]), exact(run$logs, scale. = TRUE))
  expect_equal(sd(run$placed[, 1L]), run$panel$sdev[1L], tolerance = 0.1)
})
