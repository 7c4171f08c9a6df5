skip_if_not_installed("Matrix")

# Columns of very unequal fill, in no order, with one empty and one that needs explicit centring.
uneven_sparse <- function(rows, cols, fill) {
  chances <- rep(pmin(0.7, fill * rlnorm(cols)), each = rows)
  x <- matrix(rnorm(rows * cols, 1) * (runif(rows * cols) < chances), rows)
  x[, 2] <- 0
  x[, 5] <- rnorm(rows, 50)
  x
}

test_that("the sparse cross-product is right at any fill, for any layout and CPU", {
  withr::local_seed(1)
  # Fuller data are multiplied in dense strips, and nearly empty ones pair by pair.
  for (case in list(c(2500, 75, 0.2), c(70, 2100, 0.2), c(1030, 400, 0.001))) {
    x <- uneven_sparse(case[1], case[2], case[3])
    weights <- replace(runif(nrow(x)), 3, 0)
    solver <- if (nrow(x) > ncol(x)) "covariance" else "gram"
    reference <- standardised(x, weights = weights)
    exact <- svd(reference, 0, 0)$d
    by_column <- Matrix::Matrix(x, sparse = TRUE)
    for (sparse in list(by_column, methods::as(by_column, "RsparseMatrix"))) {
      for (path in cpu_paths) {
        fit <- on_cpu_path(path, pca(sparse, 20, weights = weights, solver = solver))
        expect_equal(fit$solver, solver)
        expect_promises(fit, reference, exact, label = paste(path, toString(case)))
      }
    }
  }
})

test_that("sparse passes find entries that crowd at either end of their columns", {
  withr::local_seed(2)
  x <- uneven_sparse(13000, 30, 0.3)
  x[1:9000, 6:15] <- 0
  x[2000:13000, 16:25] <- 0
  reference <- standardised(x)
  for (path in cpu_paths) {
    for (solver in c("krylov", "covariance")) {
      fit <- on_cpu_path(path, pca(Matrix::Matrix(x, sparse = TRUE), 11, solver = solver))
      expect_promises(fit, reference, label = paste(path, solver))
      scores <- scale(x, scale = FALSE) %*% fit$rotation
      expect_equal(unname(fit$x), unname(scores), tolerance = 1e-10)
    }
  }
})
