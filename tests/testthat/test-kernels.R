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
