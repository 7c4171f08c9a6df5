# Whole numbers multiply exactly in any order, so the kernels must match to the bit.

whole_numbers <- function(rows, cols) {
  matrix(as.double(sample(-9:9, rows * cols, replace = TRUE)), rows, cols)
}

# Whether the tuned product equals Armadillo's in each orientation.
matches_armadillo <- function(rows, depth, cols) {
  a <- whole_numbers(rows, depth)
  b <- whole_numbers(depth, cols)
  plain <- princax:::cpp_plain_product(a, b)
  integers <- array(as.integer(a), dim(a))
  identical(princax:::cpp_product(a, b), plain) &&
    identical(princax:::cpp_product(t(a), b, TRUE), plain) &&
    identical(princax:::cpp_product(integers, t(b), FALSE, TRUE), plain) &&
    identical(princax:::cpp_product(t(integers), t(b), TRUE, TRUE), plain)
}

around <- function(edges) unique(c(1, outer(edges, -1:1, "+")))

for (path in cpu_paths) {
  test_that(paste("products are exact around the tile edges of the", path, "path"), {
    withr::local_seed(1)
    sizes <- rbind(
      expand.grid(rows = around(c(2, 4, 6, 8, 12, 16, 24)), depth = c(1, 9), cols = 1:9),
      expand.grid(rows = around(c(48, 288)), depth = around(c(48, 192)), cols = c(8, 17, 60, 65)),
      expand.grid(rows = 349, depth = around(c(16, 160, 192, 320)), cols = c(4, 9, 13, 32, 33)),
      expand.grid(rows = c(8, 25), depth = around(c(512, 1024)), cols = c(7, 8, 64)),
      data.frame(rows = c(3, 2500, 40, 5e3), depth = c(5, 300, 4e4, 70), cols = c(2401, 70, 8, 8))
    )
    exact <- on_cpu_path(path, mapply(matches_armadillo, sizes$rows, sizes$depth, sizes$cols))
    expect_equal(sizes[!exact, ], sizes[0, ])
  })

  test_that(paste("the fused covariance equals the plain one on the", path, "path"), {
    withr::local_seed(2)
    sizes <- rbind(
      expand.grid(n = around(c(8, 64, 256))[-1], d = around(c(4, 8, 24, 64))),
      data.frame(n = c(2049, 30001, 300, 12), d = c(193, 21, 650, 2410))
    )
    errors <- mapply(function(n, d) {
      x <- whole_numbers(n, d) / 2 + 100
      centred <- sweep(x, 2, colMeans(x))
      plain <- princax:::cpp_plain_product(t(centred), centred) / (n - 1)
      max(abs(on_cpu_path(path, covariance(x)) - plain)) / max(plain)
    }, sizes$n, sizes$d)
    expect_lt(max(errors), 1e-12)
  })

  test_that(paste("an integer NA is seen in every lane of the", path, "path"), {
    for (row in c(1:9, 40)) {
      x <- matrix(1:80, 40)
      x[row, 2] <- NA
      expect_refusal(on_cpu_path(path, pca(x)), "missing values in column 2")
    }
  })
}

for (path in cpu_paths) {
  test_that(paste("rows' weights and standards are applied in place on the", path, "path"), {
    withr::local_seed(8)
    for (size in list(c(701, 203), c(61, 2501))) {
      counts <- matrix(stats::rpois(prod(size), 9), size[1])
      weights <- stats::rexp(size[1]) * (seq_len(size[1]) %% 5 > 0)
      for (x in list(counts, counts / 7 + 1e9)) {
        hidden <- x
        hidden[weights == 0, 3] <- NA
        for (k in c(2, 29)) {
          fit_of <- function(...) {
            on_cpu_path(path, pca(..., k = k, scale = TRUE, solver = "krylov"))
          }
          weighted <- suppressMessages(fit_of(hidden, weights = weights, missing = "omit"))
          reference <- standardised(x, scale = TRUE, weights = weights)
          expect_equal(weighted$sdev, svd(reference, 0, 0)$d[1:k], tolerance = 1e-10)
          turned <- fit_of(t(x), transpose = TRUE)
          expect_promises(turned, standardised(x, scale = TRUE))
          expect_equal(turned$x, predict(fit_of(x), x), tolerance = 1e-5)
        }
      }
    }
  })
}

test_that("an infinite cell is refused in a constant variable that is stored in a row", {
  withr::local_seed(8)
  x <- matrix(stats::rnorm(64 * 80), 64)
  x[3, ] <- 1
  fit <- suppressWarnings(pca(x, 2, scale = TRUE, transpose = TRUE))
  x[3, 5] <- Inf
  expect_refusal(predict(fit, x), "infinite")
})

test_that("eigenvalues without vectors are the squared singular values", {
  withr::local_seed(9)
  for (size in list(c(1, 1), c(2, 5), c(33, 33), c(150, 400))) {
    x <- matrix(stats::rnorm(prod(size)), size[1])
    expect_equal(princax:::cpp_gram_eigenvalues(x), svd(x, 0, 0)$d^2, tolerance = 1e-12)
  }
})
