# pca(robust = TRUE) beside rrcov::PcaHubert() and the classical fit.
#   Rscript bench/robust.R time      milliseconds
#   Rscript bench/robust.R found     how often a planted group of outliers is found, in percent
#   Rscript bench/robust.R clean     what the method costs on data without outliers
library(princax)
real_tables <- source("bench/real-data.R")$value

# Two components of standard deviation 5 and 3, in noise of 1.
normal_rows <- function(n, d) {
  matrix(rnorm(n * d), n) * rep(c(5, 3, rep(1, d - 2)), each = n)
}

# The first rows form a group of `spread` times the usual spread. It lies along PC2 or off the
# plane, at `distance` times the distance that 97.5% of the usual rows stay within.
with_group <- function(n, d, place, distance, spread, fraction) {
  x <- normal_rows(n, d)
  group <- seq_len(n * fraction)
  x[group, ] <- spread * x[group, ]
  column <- if (place == "in the plane") 2L else 3L
  reach <- if (column == 2L) 3 * sqrt(qchisq(0.975, 2)) else sqrt(qchisq(0.975, d - 2))
  x[group, column] <- x[group, column] + distance * reach
  x %*% qr.Q(qr(matrix(rnorm(d * d), d)))
}

flags <- list(
  princax = function(x) outliers(pca(x, 2, robust = TRUE))$outlier,
  rrcov = function(x) !rrcov::PcaHubert(x, 2)@flag,
  classical = function(x) outliers(pca(x, 2))$outlier
)

# A group counts as found if over nine tenths of it are flagged.
report_found <- function() {
  groups <- data.frame(
    fraction = c(0.1, 0.25, 0.25, 0.25, 0.4), spread = c(0.1, 0.1, 0.1, 1, 0.1),
    distance = c(2, 2, 3, 3, 6)
  )
  designs <- merge(data.frame(n = c(40, 400, 60), d = c(5, 30, 100)), groups)
  designs <- merge(designs, data.frame(place = c("in the plane", "off the plane")))
  found <- t(vapply(seq_len(nrow(designs)), function(i) {
    group <- seq_len(designs$n[i] * designs$fraction[i])
    rowMeans(replicate(10L, {
      x <- do.call(with_group, designs[i, ])
      vapply(flags, function(flag) 100 * (mean(flag(x)[group]) > 0.9), 0)
    }))
  }, numeric(3L)))
  print(aggregate(found, designs[c("distance", "spread", "fraction")], mean), digits = 2L)
  print(aggregate(found, designs[c("n", "d")], mean), digits = 2L)
}

report_clean <- function() {
  shapes <- data.frame(n = c(20, 30, 100, 40, 2000), d = c(4, 10, 10, 200, 20))
  print(cbind(shapes, t(mapply(shapes$n, shapes$d, FUN = function(n, d) {
    rowMeans(replicate(if (n > 100) 20L else 250L, {
      x <- normal_rows(n, d)
      new <- normal_rows(200, d)
      fit <- pca(x, 2, robust = TRUE)
      rate <- function(rows, alpha) mean(outliers(fit, rows, alpha = alpha)$outlier) / alpha
      c(
        "rows kept" = fit$n / n, "variance over classical" = mean((fit$sdev / pca(x, 2)$sdev)^2),
        "fitted 5%" = rate(NULL, 0.05), "new 5%" = rate(new, 0.05),
        "fitted 1%" = rate(NULL, 0.01), "new 1%" = rate(new, 0.01)
      )
    }))
  }))), digits = 3L)
  cat("\nPercent of the rows of real tables that are left out, and that each method flags\n")
  print(round(100 * t(vapply(real_tables, function(table) {
    x <- scale(table$x, scale = table$scale)
    left_out <- mean(pca(x, 2, robust = TRUE)$weights == 0)
    c("left out" = left_out, vapply(flags, function(flag) mean(flag(x)), 0))
  }, numeric(4L)))))
}

report_time <- function() {
  tables <- list(
    hbk = as.matrix(robustbase::hbk[1:3]), USArrests = real_tables$USArrests$x,
    mtcars = real_tables$mtcars$x, gasoline = real_tables$gasoline$x,
    "1,000 x 10" = with_group(1000, 10, "off the plane", 3, 0.1, 0.2),
    "20,000 x 100, clean" = normal_rows(20000, 100),
    "20,000 x 100" = with_group(20000, 100, "off the plane", 3, 0.1, 0.2),
    "200 x 5,000" = normal_rows(200, 5000)
  )
  best <- function(run, x) {
    seconds <- NULL
    while (sum(seconds) < 0.25) {
      start <- Sys.time()
      run(x)
      seconds <- c(seconds, as.double(Sys.time() - start, units = "secs"))
    }
    1000 * min(seconds)
  }
  runs <- list(
    princax = function(x) pca(x, 2, robust = TRUE), "with outliers()" = flags$princax,
    rrcov = flags$rrcov
  )
  for (run in runs) run(tables$hbk)
  times <- t(vapply(tables, function(x) vapply(runs, best, 0, x), numeric(3L)))
  print(signif(cbind(times, ratio = times[, 3L] / times[, 2L]), 2L))
}

options(width = 120L)
reports <- list(time = report_time, found = report_found, clean = report_clean)
asked <- commandArgs(trailingOnly = TRUE)
for (report in if (length(asked) > 0L) reports[asked] else reports) {
  set.seed(1)
  report()
}
