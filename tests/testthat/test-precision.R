# The cross-product in floats and in 16-bit integers, on the smallest shapes where they pay.

n <- 3000
d <- 420
bases <- withr::with_seed(1, list(
  left = random_orthonormal(n, d, centred = TRUE), right = random_orthonormal(d, d)
))
of_spectrum <- function(singular) bases$left %*% (singular * t(bases$right))
decaying <- of_spectrum(1 / sqrt(1:d))

# The leading singular values, which squaring leaves accurate.
leading <- function(reference) {
  sqrt(pmax(0, eigen(crossprod(reference), symmetric = TRUE, only.values = TRUE)$values))
}

settles <- function(x, k, in_floats) princax:::cpp_few_digits_suffice(x, k, in_floats)

test_that("few digits settle a spectrum with a gap below the wanted values, and no other", {
  spectra <- list(
    decaying = 1 / sqrt(1:d), flat = 1 - (1:d) / 1e3, geometric = 0.7^(1:d),
    tied_within = c(3, 2, 2, 2, 2, 1 / (6:d)), close_within = c(3, 2, 2, 2, 2 - 1e-8, 1 / (6:d)),
    tied_beyond = c(3, rep(2, 30), 1 / (32:d)), all_tied = rep(1, d),
    nearly_tied = 1 - (1:d) / 1e9, steep = 0.01^(1:d), low_rank = c(2, 1, rep(0, d - 2))
  )
  settled <- vapply(names(spectra), function(name) {
    x <- of_spectrum(spectra[[name]])
    fit <- pca(x, 4, solver = "covariance")
    expect_promises(fit, x / sqrt(n - 1), exact = spectra[[name]] / sqrt(n - 1), label = name)
    c(floats = settles(x, 4, TRUE), shorts = settles(x, 4, FALSE))
  }, logical(2))
  with_gap <- c("decaying", "flat", "geometric", "tied_within", "close_within")
  expect_equal(names(which(settled["floats", ])), with_gap)
  expect_equal(names(which(settled["shorts", ])), with_gap)
})

test_that("the promise holds on both sides of the steepest spectrum that few digits settle", {
  settled <- vapply(10^-seq(1, 4, by = 0.5), function(drop) {
    singular <- c(1, drop / sqrt(2:d))
    x <- of_spectrum(singular)
    fit <- pca(x, 4, solver = "covariance")
    expect_promises(fit, x / sqrt(n - 1), exact = singular / sqrt(n - 1), label = drop)
    c(settles(x, 4, TRUE), settles(x, 4, FALSE))
  }, logical(2))
  expect_setequal(settled[1, ], c(TRUE, FALSE))
  expect_setequal(settled[2, ], c(TRUE, FALSE))
})

test_that("few digits keep the promise whatever the means, units, weights and layout", {
  withr::local_seed(2)
  odd <- 10^stats::runif(d, -100, 100)
  cases <- list(
    huge_means = list(x = decaying + rep(1e6 * (1:d), each = n)),
    tiny = list(x = decaying * 1e-30),
    odd_units = list(x = decaying * rep(odd, each = n), scale = TRUE),
    graded_units = list(x = decaying * rep(0.9^(1:d), each = n)),
    weights = list(x = decaying, weights = stats::rexp(n)^3 * (1:n > 100)),
    uncentred = list(x = decaying + 0.001, center = FALSE),
    # Equal cells round alike, so their errors do not average out.
    repeats = list(x = 0.1 + 0.7 * (decaying > 0.003)),
    copies = list(x = decaying[, rep(1:30, 14)]),
    one_wild_cell = list(x = replace(decaying, 5000, 30)),
    empty_stretch = list(x = decaying * (1:n > 1100), center = FALSE)
  )
  for (name in names(cases)) {
    reference <- do.call(standardised, cases[[name]])
    exact <- leading(reference)
    for (scalar in c("floats", "shorts")) {
      fit <- with_rough(scalar, do.call(pca, c(cases[[name]], k = 3, solver = "covariance")))
      expect_promises(fit, reference, exact = exact, label = paste(name, scalar))
    }
  }
  reference <- standardised(decaying)
  exact <- 1 / sqrt(1:d) / sqrt(n - 1)
  turned <- pca(t(decaying), 3, transpose = TRUE, solver = "covariance")
  expect_promises(turned, reference, exact = exact)
  expect_promises(pca(decaying, variance = 0.3, solver = "covariance"), reference, exact = exact)
  wide <- standardised(t(decaying))
  expect_promises(pca(t(decaying), 3, solver = "gram"), wide, exact = leading(t(wide)))
})

test_that("scores that come with the last pass are those of a pass of their own", {
  low_rank <- of_spectrum(c(3:1, 1e-6 / (4:d)))
  for (x in list(decaying + 5, t(decaying), t(decaying) * 1e40, low_rank, decaying[1:500, ])) {
    centred <- scale(x, scale = FALSE)
    size <- max(abs(centred)) * sqrt(ncol(x))
    for (solver in c(if (nrow(x) < ncol(x)) "gram" else "covariance", "krylov")) {
      fit <- with_rough("shorts", pca(x, 3, solver = solver))
      scores <- centred %*% fit$rotation
      left <- sqrt(rowSums((centred - tcrossprod(scores, fit$rotation))^2))
      expect_lt(max(abs(fit$x - scores)) / size, 1e-13)
      expect_equal(fit$residual_norm, left, tolerance = 1e-7)
    }
  }
})

test_that("a Gram matrix gives the scores and residuals of a pass of their own", {
  withr::local_seed(6)
  wide <- t(decaying[1:700, 1:40]) + 5
  sparse <- Matrix::rsparsematrix(40, 700, 0.2)
  for (x in list(wide, wide * 0.5^(1:40), sparse)) {
    centred <- scale(as.matrix(x), scale = FALSE)
    for (k in c(1, 7, 38)) {
      fit <- pca(x, k, solver = "gram")
      scores <- centred %*% fit$rotation
      expect_lt(max(abs(fit$x - scores)) / fit$sdev[1], 1e-12)
      left <- sqrt(rowSums((centred - tcrossprod(scores, fit$rotation))^2))
      expect_equal(fit$residual_norm, left, tolerance = 1e-7)
    }
  }
})

test_that("the axes of wide data are orthonormal after a step that no pass measured", {
  case <- random_case(1000994)
  fit <- on_cpu_path("portable", with_rough(
    "shorts", pca(case$x, 5, weights = case$arguments$weights, solver = "gram")
  ))
  expect_lt(max(abs(crossprod(fit$rotation) - diag(5))), 1e-14)
})

for (path in cpu_paths) {
  test_that(paste("few digits settle the same values on the", path, "path"), {
    expect_true(on_cpu_path(path, settles(decaying, 3, TRUE) && settles(decaying, 3, FALSE)))
    fit <- on_cpu_path(path, pca(decaying, 3, solver = "covariance"))
    expect_equal(fit$sdev, 1 / sqrt(1:3) / sqrt(n - 1), tolerance = 1e-12)
  })

  test_that(paste("integers settle data of any size that floats hold on the", path, "path"), {
    for (unit in c(1e-9, 1e9)) expect_true(on_cpu_path(path, settles(decaying * unit, 20, FALSE)))
  })

  test_that(paste("whole numbers are exact up to their limit and past it on the", path, "path"), {
    withr::local_seed(3)
    for (size in list(c(258, 32), c(1100, 47), c(1100, 290))) {
      for (limit in c(3, 2045, 2047, 2048, 2900, 40000)) {
        # Each column sums to zero. The first two reach the largest sums that integers must hold.
        half <- matrix(sample(-3:3, prod(size) / 2, replace = TRUE), ncol = size[2])
        half[, 2:3] <- limit
        x <- rbind(half, -half)
        expect_equal(on_cpu_path(path, covariance(x + 1e6)), crossprod(x) / (size[1] - 1),
          tolerance = 1e-15, ignore_attr = TRUE
        )
      }
    }
  })

  test_that(paste("one cell that is not whole is noticed on the", path, "path"), {
    withr::local_seed(4)
    counts <- matrix(as.double(stats::rpois(301 * 40, 2)), 301)
    for (cell in c(2:40, 301, 6000, 301 * 40)) {
      x <- counts
      x[cell] <- x[cell] + if (cell %% 2 == 0) 1e-9 else 65536
      expect_lt(max(abs(on_cpu_path(path, covariance(x)) / stats::cov(x) - 1) * abs(cor(x))), 1e-13)
    }
  })
}

test_that("whole numbers keep the promise when centred, scaled and weighted afterwards", {
  withr::local_seed(5)
  counts <- matrix(stats::rpois(600 * 40, rep(10^seq(-2, 3, length.out = 40), each = 600)), 600)
  cases <- list(
    plain = list(x = counts), scaled = list(x = counts, scale = TRUE),
    huge_means = list(x = counts + 1e15), uncentred = list(x = counts, center = FALSE),
    given_centre = list(x = counts, center = stats::runif(40, -5, 5)),
    hidden_rows = list(x = counts, weights = rep(c(0, 1, 1), 200)),
    weights = list(x = counts, weights = stats::runif(600)),
    copies = list(x = cbind(counts, counts[, 31:40], 7))
  )
  for (name in names(cases)) {
    fit <- do.call(pca, c(cases[[name]], solver = "covariance"))
    expect_promises(fit, do.call(standardised, cases[[name]]), label = name)
  }
})
