skip_if_not_installed("Matrix")

test_that("every storage gives the dense fit and predictions", {
  withr::local_seed(1)
  general <- Matrix::rsparsematrix(40, 40, 0.2)
  unit_triangle <- Matrix::diagN2U(Matrix::triu(general, 1) + Matrix::Diagonal(40))
  storages <- list(
    general, as(general, "RsparseMatrix"), as(general, "TsparseMatrix"), general > 0,
    as(general, "nMatrix"), as(general > 0, "RsparseMatrix"), Matrix::forceSymmetric(general),
    Matrix::triu(general), unit_triangle, Matrix::Diagonal(x = 1:40), as(general, "denseMatrix"),
    as(rep(1:4, 1:4 * 4), "indMatrix"),
    Matrix::sparseMatrix(c(1, 1, 2, 4), c(1, 1, 2, 3), x = c(1, 2, 5, 9), repr = "T")
  )
  for (x in storages) {
    dense <- as.matrix(x) + 0
    fit <- pca(x, 2)
    expect_promises(fit, standardised(dense), label = class(x))
    expect_equal(predict(fit, x), predict(fit, dense))
    expect_equal(fit$x, predict(fit, dense))
    expect_equal(covariance(x), cov(dense))
    expect_equal(center_columns(x), center_columns(dense))
  }
})

test_that("sizes beyond 32 bits are never densified", {
  x <- Matrix::sparseMatrix(1:4, c(1, 1, 2, 2), x = c(3, -3, 1, -1), dims = c(70000, 70000))
  fit <- pca(x, 2)
  expect_equal(fit$sdev^2 * 69999, c(18, 2), tolerance = 1e-10)
  expect_equal(dim(predict(fit, x)), c(70000, 2))
  expect_refusal(pca(Matrix::Diagonal(1e6)), "memory.*`k`")
})

test_that("a nearly full column with a large mean stays accurate", {
  withr::local_seed(2)
  dense <- as.matrix(Matrix::rsparsematrix(20000, 30, 0.1))
  dense[, 3] <- 1e9 + rnorm(20000)
  dense[, 9] <- c(0, 50 + rnorm(19999))
  reference <- standardised(dense)
  exact <- svd(reference, 0, 0)$d
  for (storage in c("sparse_columns", "sparse_rows")) {
    for (solver in c("covariance", "krylov", "svd")) {
      expect_promises(pca(as_storage(dense, storage), 4, solver = solver), reference, exact)
    }
  }
})

test_that("names, weights and omitted rows work on sparse input", {
  x <- as.matrix(USArrests) * (USArrests > 10)
  x[3, 2] <- NA
  for (storage in c("sparse_columns", "sparse_rows")) {
    sparse <- as_storage(x, storage)
    expect_refusal(pca(sparse), "`Assault`")
    fit <- suppressMessages(pca(sparse, 2, missing = "omit", weights = 1:50))
    dense_fit <- pca(x[-3, ], 2, weights = (1:50)[-3])
    expect_equal(fit[c("sdev", "rotation", "x")], dense_fit[c("sdev", "rotation", "x")])
    expect_equal(predict(fit, sparse[-3, 4:1]), fit$x)
  }
})

test_that("a malformed sparse matrix is an error", {
  good <- Matrix::sparseMatrix(c(1, 3, 2, 4), c(1, 1, 2, 3), x = 1:4 + 0)
  fit <- pca(good)
  damage <- list(
    i = c(0L, 9L, 1L, 3L), i = c(2L, 0L, 1L, 3L), i = c(-1L, 2L, 1L, 3L), i = c(0L, NA, 1L, 3L),
    i = 0L, p = c(0L, 2L, 3L, 99L), p = c(0L, 3L, 2L, 4L), p = c(1L, 2L, 3L, 4L), p = 0L, x = 1,
    Dim = c(2L, 3L), Dim = c(4L, 7L), Dim = c(-4L, 3L), Dim = 4L
  )
  for (j in seq_along(damage)) {
    bad <- good
    methods::slot(bad, names(damage)[j], check = FALSE) <- damage[[j]]
    expect_error(pca(bad), class = "princax_error")
    expect_error(predict(fit, bad), class = "princax_error")
  }
  triplets <- as(good, "TsparseMatrix")
  triplets@i[1] <- 99L
  expect_refusal(pca(triplets), "malformed")
})

test_that("one dominant weight leaves a sparse fit as accurate as a dense one", {
  withr::local_seed(3)
  dense <- as.matrix(Matrix::rsparsematrix(300, 20, 0.3))
  for (heavy in c(1e6, 1e15, 1e30)) {
    weights <- c(heavy, rep(1, 299))
    # Shifting by the heavy row is exact for it, so nothing cancels here.
    shifted <- sweep(dense, 2, dense[1, ])
    centred <- sweep(shifted, 2, colSums(shifted) / sum(weights))
    reference <- centred * sqrt(weights * sum(weights) / (2 * 299 * heavy + 299 * 298))
    for (storage in c("sparse_columns", "sparse_rows")) {
      for (solver in solvers) {
        fit <- pca(as_storage(dense, storage), 5, weights = weights, solver = solver)
        expect_promises(fit, reference, label = paste(heavy, storage, solver))
      }
    }
  }
})
