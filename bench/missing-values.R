# Missing values: the tables of docs/missing-values.md.
# The first argument is one of signal, slow_decay, deleted, new_rows and alarms. For the first two,
# a second argument is a pattern that picks the methods to time.
source("bench/workloads.R")
library(princax)
arguments <- commandArgs(trailingOnly = TRUE)

print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")
print_header <- function(...) {
  print_row(...)
  cat(strrep("|---", length(c(...))), "|\n", sep = "")
}
completed <- function(gapped, fit) {
  replace(gapped, cbind(fit$imputed$row, fit$imputed$column), fit$imputed$value)
}

# Imputation beside pcaMethods: time, and the error on the cells that were removed.
time_imputation <- function(truth) {
  gaps <- sample(length(truth), length(truth) / 10)
  gapped <- replace(truth, gaps, NA)
  ours <- function(k) {
    function() completed(gapped, suppressMessages(pca(gapped, k = k, missing = "impute")))
  }
  peer <- function(method) {
    function() pcaMethods::completeObs(pcaMethods::pca(gapped, method, nPcs = 10, verbose = FALSE))
  }
  methods <- list(
    "princax, k = 10" = ours(10), "princax, k by cross-validation" = ours(NULL),
    "pcaMethods bpca" = peer("bpca"), "pcaMethods ppca" = peer("ppca"),
    "pcaMethods svdImpute" = peer("svdImpute"), "pcaMethods nipals" = peer("nipals")
  )
  loadNamespace("pcaMethods")
  print_header("Method", "Seconds", "Held-out RMSE")
  for (name in grep(c(arguments[-1L], "")[1L], names(methods), value = TRUE)) {
    # The best of up to three runs.
    seconds <- numeric()
    while (length(seconds) < 3L && sum(seconds) < 1.5) {
      seconds <- c(seconds, system.time(filled <- methods[[name]]())[["elapsed"]])
    }
    error <- sqrt(mean((filled[gaps] - truth[gaps])^2))
    print_row(name, sprintf("%.2f", min(seconds)), sprintf("%.4f", error))
  }
}

real_tables <- function() {
  fetch <- function(name, package) get(utils::data(list = name, package = package))
  numbers <- function(frame) as.matrix(na.omit(Filter(is.numeric, frame)))
  list(
    airquality = numbers(airquality[1:4]), Vehicle = numbers(fetch("Vehicle", "mlbench")),
    bfi = numbers(fetch("bfi", "psych")[1:25]), Sonar = numbers(fetch("Sonar", "mlbench")),
    gasoline = unclass(fetch("gasoline", "pls")$NIR),
    varespec = sqrt(numbers(fetch("varespec", "vegan")))
  )
}

random_gaps <- function(x, share) {
  gaps <- matrix(runif(length(x)) < share, nrow(x))
  gaps & rowSums(!gaps) > 0
}

for_real_tables <- function(header, format, measure) {
  tables <- real_tables()
  print_header("Table", "Size", header)
  for (name in names(tables)) {
    means <- rowMeans(replicate(10L, measure(tables[[name]])))
    print_row(name, paste(dim(tables[[name]]), collapse = " x "), sprintf(format, means))
  }
}

# How a scaled fit of two components differs from that of the complete table.
deleted_cells <- function(x) {
  fit <- function(x) suppressWarnings(pca(x, k = 2, scale = TRUE, missing = "impute"))
  with_means <- function(x) replace(x, is.na(x), colMeans(x, na.rm = TRUE)[col(x)[is.na(x)]])
  share <- function(fit) 100 * sum(fit$sdev^2) / ncol(x)
  error <- function(filled) sqrt(mean(scale(filled - x, FALSE, complete$scale)^2))
  column <- sample(ncol(x), 1L)
  strength <- function(fit) sqrt(sum((fit$rotation[column, ] * fit$sdev)^2))
  complete <- fit(x)
  even <- replace(x, random_gaps(x, 0.25), NA)
  lone <- replace(x, col(x) == column & runif(nrow(x)) < 0.7, NA)
  fits <- function(gapped) list(fit(gapped), fit(with_means(gapped)))
  c(
    error(completed(even, fit(even))) / error(with_means(even)),
    vapply(fits(even), share, 0) - share(complete),
    vapply(fits(lone), strength, 0) - strength(complete)
  )
}

# The error of new rows' first two scores, as a share of that from filling in the means.
new_rows <- function(x) {
  x <- x[sample(nrow(x)), ]
  most <- round(0.7 * nrow(x))
  rows <- head(x[-seq_len(most), ], 100L)
  gaps <- random_gaps(rows, 0.25)
  ratio <- function(n, k) {
    fit <- suppressWarnings(pca(x[seq_len(min(n, most)), ], k = k, scale = TRUE))
    scores <- function(filling) predict(fit, replace(rows, gaps, filling), k = 2)
    error <- function(filling) sqrt(mean((scores(filling) - scores(rows[gaps]))^2))
    error(NA) / error(fit$center[col(rows)[gaps]])
  }
  c(ratio(most, 2), ratio(most, NULL), ratio(ncol(x) + 1, 2), ratio(ncol(x) + 1, NULL))
}

# Alarms at alpha = 0.05, among normal rows with a table's correlations.
alarms <- function(x) {
  root <- svd(scale(x) / sqrt(nrow(x) - 1))
  draw <- function(n) {
    matrix(rnorm(n * length(root$d)), n) %*% (root$d * t(root$v)) + rnorm(n * ncol(x), sd = 0.05)
  }
  fit <- pca(draw(300L), k = 2)
  rows <- draw(1000L)
  rates <- function(gaps) {
    tests <- outliers(fit, replace(rows, gaps, NA))
    100 * c(mean(tests$t2 > tests$t2_limit), mean(tests$q > tests$q_limit))
  }
  scattered <- function(share) random_gaps(rows[1:50, ], share)[rep(1:50, 20L), ]
  c(rates(FALSE), rates(scattered(0.2)), rates(scattered(0.6)), rates(col(rows) > ncol(x) / 2))
}

set.seed(1)
switch(c(arguments, "signal")[1L],
  signal = time_imputation(signal_and_noise(5000, 200, 3 / (1:10))),
  slow_decay = time_imputation(signal_and_noise(5000, 200, 3 / (1:100))),
  deleted = for_real_tables(
    c("Error", "Share", "Share, means", "Column", "Column, means"),
    c("%.2f", "%+.1f", "%+.1f", "%+.2f", "%+.2f"), deleted_cells
  ),
  new_rows = for_real_tables(c("k = 2", "Whole", "k = 2, few", "Whole, few"), "%.2f", new_rows),
  alarms = for_real_tables(
    paste(c("T2", "Q"), rep(c("none", "20%", "60%", "block"), each = 2L)), "%.1f", alarms
  )
)
