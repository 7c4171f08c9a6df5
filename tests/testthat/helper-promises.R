# The promises of ?pca, checked with base R alone.

cpu_paths <- princax:::cpp_cpu_paths()

on_cpu_path <- function(path, code) {
  princax:::cpp_use_lesson(FALSE)
  princax:::cpp_use_cpu_path(path)
  on.exit(princax:::cpp_use_cpu_path(cpu_paths[1]))
  on.exit(princax:::cpp_use_lesson(TRUE), add = TRUE)
  code
}

with_rough <- function(scalar, code) {
  princax:::cpp_force_rough(scalar)
  on.exit(princax:::cpp_force_rough("auto"))
  code
}

# The matrix whose singular values are the sdev of a fit. Centring twice removes
# what rounding leaves of a large mean.
standardised <- function(x, center = TRUE, scale = FALSE, weights = NULL) {
  x <- unname(as.matrix(x)) + 0
  share <- if (is.null(weights)) rep(1 / nrow(x), nrow(x)) else weights / sum(weights)
  if (isTRUE(center)) {
    for (round in 1:3) x <- sweep(x, 2, colSums(x * share))
  } else if (is.numeric(center)) {
    x <- sweep(x, 2, center)
  }
  x <- x * sqrt(share / (1 - sum(share^2)))
  if (isTRUE(scale)) scale <- apply(x, 2, function(column) norm(cbind(column), "F"))
  if (is.numeric(scale)) x <- sweep(x, 2, replace(scale, scale == 0, 1), "/")
  x
}

# Each error as a multiple of what the promise allows.
promise_errors <- function(fit, reference, exact = svd(reference, 0, 0)$d) {
  k <- length(fit$sdev)
  axes <- unname(fit$rotation)
  reference <- reference / exact[1]
  sdev <- fit$sdev / exact[1]
  truth <- exact[seq_len(k)] / exact[1]
  residuals <- crossprod(reference, reference %*% axes) - sweep(axes, 2, sdev^2, "*")
  leads <- apply(axes, 2, function(axis) axis[abs(axis) >= (1 - 1e-6) * max(abs(axis))][1])
  c(
    sdev = max(abs(sdev - truth) / (1e-8 * truth + 1e-13)),
    orthonormal = max(abs(crossprod(axes) - diag(k))) / 1e-10,
    residual = max(sqrt(colSums(residuals^2)) / (1e-8 * sdev^2 + 1e-13)),
    total = abs(fit$total_sdev / exact[1] / sqrt(sum(reference^2)) - 1) / 1e-10,
    order = if (is.unsorted(-sdev)) Inf else 0,
    sign = if (all(leads > 0)) 0 else Inf
  )
}

expect_within_promise <- function(errors, label = "") {
  broken <- errors[!(errors <= 1) | is.na(errors)]
  testthat::expect(
    length(broken) == 0,
    paste(label, "is beyond the promise:", toString(paste(names(broken), signif(broken, 3))))
  )
}

expect_promises <- function(fit, reference, ..., label = "") {
  expect_within_promise(promise_errors(fit, reference, ...), label)
}

random_orthonormal <- function(rows, cols, centred = FALSE) {
  gaussian <- matrix(stats::rnorm(rows * cols), rows)
  qr.Q(qr(if (centred) scale(gaussian, scale = FALSE) else gaussian))
}

# Centred data with these singular values, up to rounding.
with_spectrum <- function(rows, cols, singular) {
  rank <- length(singular)
  random_orthonormal(rows, rank, centred = TRUE) %*% (singular * t(random_orthonormal(cols, rank)))
}
