alarm_rates <- function(tests) {
  c(mean(tests$t2 > tests$t2_limit), mean(tests$q > tests$q_limit), mean(tests$outlier))
}

expect_near_alpha <- function(rates, alpha = 0.05) {
  expect_gt(min(rates), alpha / 1.5)
  expect_lt(max(rates), alpha * 1.5)
}

# Normal rows with the correlations of a real table.
normal_rows <- function(n, table) matrix(rnorm(n * ncol(table)), n) %*% chol(cor(table))

test_that("new rows with gaps raise as many alarms as complete ones", {
  withr::local_seed(1)
  for (table in list(mtcars, real_table("Vehicle", "mlbench"), real_table("Sonar", "mlbench"))) {
    x <- normal_rows(2000, table)
    rows <- normal_rows(4000, table)
    scattered <- function(share) is.na(punch_gaps(rows[1:80, ], share, keep = 3L))[rep(1:80, 50), ]
    for (fit in list(pca(x), pca(x, k = 3))) {
      for (gaps in list(col(rows) == 1L, scattered(0.2), scattered(0.5))) {
        expect_near_alpha(alarm_rates(outliers(fit, replace(rows, gaps, NA), k = 3)))
      }
    }
  }
})

test_that("so do the rows of wide fits and of imputed ones", {
  withr::local_seed(2)
  x <- low_rank(3100, 150, c(1, 0.6), noise = 1)
  gapped <- punch_gaps(x, 0.4)
  for (fit in list(pca(x[1:100, ]), pca(x[1:100, ], k = 2), impute(gapped[1:100, ], k = 2))) {
    complete <- alarm_rates(outliers(fit, x[-(1:100), ], k = 2))
    expect_near_alpha(alarm_rates(outliers(fit, gapped[-(1:100), ], k = 2)) / complete, 1)
  }
  narrow <- punch_gaps(x[, 1:12], 0.3, keep = 3L)
  expect_near_alpha(alarm_rates(outliers(impute(narrow, k = 2))))
})

test_that("a missing column that dominates an axis raises no more alarms", {
  fit <- pca(air, k = 2)
  expect_lt(mean(outliers(fit, replace(air, col(air) == 2L, NA))$outlier), 0.1)
})

test_that("a wild row with gaps is still found, and an exact one is not", {
  withr::local_seed(3)
  x <- low_rank(200, 12, 2:1)
  rows <- replace(x[1:2, ], cbind(1:2, rep(1:4, each = 2)), NA)
  rows[2L, 10L] <- rows[2L, 10L] + 3
  for (noise in c(0, 0.3)) {
    tests <- outliers(pca(x + rnorm(2400, sd = noise), k = 2), rows, contributions = TRUE)
    expect_identical(tests$q > tests$q_limit, c(FALSE, TRUE))
    expect_identical(which.max(tests$q_contribution[2L, ]), c(V10 = 10L))
  }
})
