low_rank <- function(n, d, strengths, noise = 0) {
  rank <- length(strengths)
  signal <- matrix(rnorm(n * rank), n) %*% (matrix(rnorm(rank * d), rank) * strengths)
  signal + rep(rnorm(d), each = n) + rnorm(n * d, sd = noise)
}

# Every row and column keeps more than `keep` cells.
punch_gaps <- function(x, share, keep = 1L) {
  gaps <- matrix(runif(length(x)) < share, nrow(x))
  gaps[rowSums(!gaps) <= keep, ] <- FALSE
  gaps[, colSums(!gaps) <= keep] <- FALSE
  replace(x, gaps, NA)
}

impute <- function(x, ...) pca(x, ..., missing = "impute")

completed <- function(x, fit) {
  replace(x, cbind(fit$imputed$row, fit$imputed$column), fit$imputed$value)
}

gap_error <- function(filled, gapped, truth) sqrt(mean((filled - truth)[is.na(gapped)]^2))

air <- as.matrix(na.omit(airquality[1:4]))

# The numeric columns and complete rows of a package's data set.
real_table <- function(name, package) {
  skip_if_not_installed(package)
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  frame <- found[[name]]
  if (name == "gasoline") unclass(frame$NIR) else as.matrix(na.omit(Filter(is.numeric, frame)))
}

# The E step of EM, row by row, for an unscaled fit.
expected_covariance <- function(fit, x, weights = rep(1, nrow(x))) {
  model <- fit$standard$gap_model
  covariance <- tcrossprod(model$axes)
  diag(covariance) <- model$column_sdev^2
  weights <- weights / sum(weights)
  added <- 0 * covariance
  for (i in which(rowSums(is.na(x)) > 0)) {
    gaps <- is.na(x[i, ])
    added[gaps, gaps] <- added[gaps, gaps] + weights[i] * solve(solve(covariance)[gaps, gaps])
  }
  cov.wt(completed(x, fit), weights)$cov + added / (1 - sum(weights^2))
}
