# Normal rows of `rank` factors plus noise of standard deviation 1.
factor_rows <- function(n, loadings) {
  matrix(rnorm(n * nrow(loadings)), n) %*% loadings + rnorm(n * ncol(loadings))
}

factor_loadings <- function(rank, d) {
  matrix(rnorm(rank * d, sd = 2), rank, dimnames = list(NULL, paste0("v", seq_len(d))))
}

factor_data <- function(n = 60L, d = 7L, rank = 2L, seed = 1L) {
  set.seed(seed)
  factor_rows(n, factor_loadings(rank, d))
}

# One column of a long table from variables() or observations() as a matrix.
spread_out <- function(long, column) {
  matrix(long[[column]], ncol = max(long$component))
}

# The signs that turn each column of `ours` towards that of `theirs`.
signs_towards <- function(ours, theirs) {
  rep(sign(colSums(ours * theirs)), each = nrow(ours))
}

decathlon_data <- function() {
  testthat::skip_if_not_installed("FactoMineR")
  found <- new.env()
  utils::data("decathlon", package = "FactoMineR", envir = found)
  found$decathlon
}
