# The package's own eigensolver, SVD and QR, against the LAPACK behind base R.

tridiagonal <- function(diagonal, beside) {
  x <- diag(diagonal, length(diagonal))
  x[row(x) == col(x) + 1] <- x[row(x) + 1 == col(x)] <- beside
  x
}

with_eigenvalues <- function(values) {
  axes <- random_orthonormal(length(values), length(values))
  x <- axes %*% (values * t(axes))
  (x + t(x)) / 2
}

hard_matrices <- function(n) {
  i <- seq_len(n)
  noise <- matrix(stats::rnorm(n * n), n)
  noise <- noise + t(noise)
  list(
    random = noise,
    clustered = with_eigenvalues(i %% 3 + 1e-13 * stats::rnorm(n)),
    graded = with_eigenvalues(10^(-18 * i / n)),
    graded_rows = noise * tcrossprod(10^(-140 * (i - 1) / n)),
    graded_upward = noise * tcrossprod(10^(-9 * (n - i) / n)),
    # Wilkinson's matrices of order 21, joined by tiny links.
    glued = tridiagonal(abs(10 - (i - 1) %% 21), ifelse(i[-n] %% 21 == 0, 1e-9, 1)),
    second_difference = tridiagonal(rep(2, n), -1),
    nearly_identity = diag(n) + 1e-15 * noise,
    diagonal = diag(i %% 5 - 2, n),
    ones = matrix(1, n, n)
  )
}

# pca() remarks on data that look like a covariance.
svd_fit <- function(x) suppressMessages(pca(x, center = FALSE, solver = "svd"))

# Each error as a multiple of 1e-13 of the norm.
eigen_errors <- function(x, k) {
  found <- eigen_sym(x, k)
  exact <- eigen(x, symmetric = TRUE, only.values = TRUE)$values
  residuals <- x %*% found$vectors - sweep(found$vectors, 2, found$values, "*")
  1e13 * c(
    value = max(abs(found$values - exact[1:k])) / max(abs(exact)),
    residual = sqrt(max(colSums(residuals^2))) / max(abs(exact)),
    orthonormal = max(abs(crossprod(found$vectors) - diag(k)))
  )
}

for (path in cpu_paths) {
  test_that(paste("eigenpairs of hard spectra match LAPACK's on the", path, "path"), {
    withr::local_seed(1)
    for (n in c(25, 33, 97, 210)) {
      for (k in c(n, n %/% 3)) {
        errors <- on_cpu_path(path, lapply(hard_matrices(n), eigen_errors, k))
        expect_within_promise(unlist(errors), paste(n, k))
      }
    }
  })

  test_that(paste("singular values of hard spectra match LAPACK's on the", path, "path"), {
    withr::local_seed(2)
    for (n in c(11, 25, 49, 130)) {
      errors <- lapply(hard_matrices(n), function(x) {
        fit <- on_cpu_path(path, svd_fit(x))
        exact <- svd(x, 0, 0)$d / sqrt(n - 1)
        # The scores' own spreads show whether the small axes are right too.
        spreads <- sqrt(colSums(fit$x^2) / (n - 1))
        c(
          promise_errors(fit, x / sqrt(n - 1)),
          tight = max(abs(fit$sdev - exact), abs(spreads - exact)) / exact[1] / 1e-13
        )
      })
      expect_within_promise(unlist(errors), n)
    }
  })
}

test_that("orders that take two threads are as accurate, and repeat to the bit", {
  withr::local_seed(3)
  withr::local_options(princax.threads = 2)
  for (x in hard_matrices(650)[c("random", "clustered", "glued", "ones")]) {
    expect_within_promise(eigen_errors(x, 650))
    expect_identical(eigen_sym(x), eigen_sym(x))
    expect_promises(svd_fit(x), x / sqrt(649))
  }
})

test_that("the SVD of tall data merges the triangles of its threads", {
  withr::local_seed(4)
  withr::local_options(princax.threads = 2)
  x <- with_spectrum(40001, 30, 10^-(0:29 / 3))
  expect_promises(pca(x, solver = "svd"), x / 200, 10^-(0:29 / 3) / 200)
})

test_that("the triangular factor is that of qr(), for any shape, zeros and units", {
  withr::local_seed(5)
  gaussian <- function(rows, cols) matrix(stats::rnorm(rows * cols), rows)
  triangle <- function(size) qr.R(qr(gaussian(size + 5, size)))
  inputs <- list(
    gaussian(1, 1), gaussian(9, 1), gaussian(1, 9), gaussian(30, 100), gaussian(400, 170),
    rbind(triangle(150), triangle(150), 1), rbind(triangle(73), gaussian(3, 73))[sample(76), ]
  )
  for (x in inputs) {
    units <- 2^sample(c(-900, 0, 900), ncol(x), replace = TRUE)
    found <- sweep(princax:::cpp_triangular_factor(sweep(x, 2, units, "*")), 2, units, "/")
    expect_equal(abs(found), abs(qr.R(qr(x))), tolerance = 1e-12)
    expect_equal(crossprod(found), crossprod(x), tolerance = 1e-14)
  }
  deficient <- cbind(0, gaussian(60, 20)[, c(1:20, 1:20)], 0)
  found <- princax:::cpp_triangular_factor(deficient)
  expect_equal(crossprod(found), crossprod(deficient), tolerance = 1e-14)
  expect_true(all(found[lower.tri(found)] == 0))
  expect_identical(dim(princax:::cpp_triangular_factor(matrix(0, 0, 3))), c(0L, 3L))
})
