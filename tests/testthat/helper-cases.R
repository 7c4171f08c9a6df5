# Inputs whose principal components are known by construction.

hadamard <- Reduce(kronecker, rep(list(matrix(c(1, 1, 1, -1), 2)), 6))

case_a <- hadamard[1:8, 2:7] %*% diag(6:1)
colnames(case_a) <- letters[1:6]
case_b <- cbind(a = c(3, -3, 1, -1), b = c(3, -3, -1, 1))
case_c <- cbind(a = c(1, 2, 4, 7, 11), b = c(20, 10, 50, 30, 90), c = c(5, 3, 4, 1, 2))
case_n <- cbind(a = 1:5, b = c(2, 4, 6, 8, NA), c = 3 * (1:5))

# 64 centred rows with these singular values.
case_g <- function(singular) hadamard[, 1 + seq_along(singular)] %*% diag(singular) / 8

solvers <- c("auto", "covariance", "gram", "krylov", "svd")

# The lesson's own data lie beside a checkout, and are no part of the package.
lesson_file <- function(name) {
  folder <- Sys.getenv("PRINCAX_LESSON_DATA", file.path("..", "..", "..", "shared", "data"))
  path <- file.path(folder, name)
  testthat::skip_if_not(file.exists(path), "the lesson's data are not present")
  path
}

expect_refusal <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "princax_error")
}
