# The checks of tools/abuse that need a process of their own. The argument names one.
library(princax)

is_refused <- function(code) {
  error <- tryCatch(code, error = identity)
  if (inherits(error, "error")) message(conditionMessage(error))
  inherits(error, "princax_error")
}

resident_megabytes <- function() {
  invisible(gc())
  as.numeric(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1e3
}

# Every binding, with a collection at each allocation.
check_torture <- function() {
  x <- as.matrix(USArrests[1:12, ])
  sparse <- Matrix::Matrix(x * (x > 10), sparse = TRUE)
  gappy <- replace(x, 3, NA)
  frame <- data.frame(a = 1:12, b = bit64::as.integer64(x[, 2]), c = x[, 1])
  stem <- tempfile()
  writeBin(as.raw(c(0x6c, 0x1b, 0x01, 0xf8, 0xac, 0x37)), paste0(stem, ".bed"))
  writeLines(sprintf("1 rs%d 0 %d A G", 1:3, 1:3), paste0(stem, ".bim"))
  writeLines(sprintf("0 s%d 0 0 0 -9", 1:4), paste0(stem, ".fam"))
  work <- function() {
    fit <- pca(x, 2)
    list(
      fit, pca(t(x)), pca(frame, weights = 1:12), pca(sparse, 2, solver = "krylov"),
      predict(fit, gappy), fitted(fit), center_columns(x), eigen_sym(covariance(x), 2),
      pca(gappy, 1, missing = "impute"), princax:::cpp_product(x, x, TRUE),
      pca(x, condition = gl(2, 6)), pca(t(gappy), transpose = TRUE, missing = "mean"),
      pca(paste0(stem, ".bed"), missing = "mean", scale = "binomial")$x,
      princax:::cpp_robust_columns(x, 0.5), pca(update(pca_moments(x), x)),
      tryCatch(eigen_sym(x[1:4, ]), error = conditionMessage)
    )
  }
  compiler::enableJIT(0)
  expected <- work()
  gctorture(TRUE)
  tortured <- work()
  gctorture(FALSE)
  stopifnot(identical(tortured, expected))
}

# The process has 2 GB of address space.
check_cap <- function() {
  x <- matrix(seq_len(3e4 * 20) %% 7, 20)
  hog <- numeric(1.5e8)
  stopifnot(
    is_refused(pca(x, solver = "covariance")), is_refused(covariance(x)),
    is_refused(pca(Matrix::Diagonal(2e4))),
    # These two would fit, but for what the process holds already.
    is_refused(pca(x[, 1:10000], solver = "covariance")), is_refused(covariance(x[, 1:12000])),
    length(hog) > 0, isTRUE(all.equal(pca(USArrests)$sdev, prcomp(USArrests)$sdev))
  )
}

# More than 2^31 integers. The last column lies wholly beyond that many cells.
check_huge <- function() {
  n <- 2^23
  d <- 258
  x <- matrix(7L, n, d)
  x[, 1] <- c(2L, -2L)
  x[, d] <- c(3L, 3L, -3L, -3L)
  for (solver in c("covariance", "krylov")) {
    fit <- pca(x, 2, solver = solver)
    stopifnot(
      length(x) > 2^31, max(abs(fit$sdev / sqrt(n / (n - 1)) - c(3, 2))) < 1e-10,
      max(abs(fit$x[n, ] - c(-3, -2))) < 1e-10
    )
  }
}

# A real SIGINT stops each solver soon, and gives its memory back.
check_interrupt <- function() {
  x <- matrix(seq_len(4e7) %% 1013 + stats::runif(4e7), 8000)
  delay_of_stop <- function(solver) {
    system(sprintf("(sleep 0.2; kill -INT %d)", Sys.getpid()), wait = FALSE)
    started <- Sys.time()
    tryCatch(
      repeat pca(x, 100, solver = solver),
      interrupt = function(condition) as.numeric(Sys.time() - started, units = "secs") - 0.2
    )
  }
  round <- function() vapply(c("covariance", "gram", "krylov"), delay_of_stop, 0)
  round()
  before <- resident_megabytes()
  delays <- replicate(10, round())
  growth <- resident_megabytes() - before
  message(sprintf("longest delay %.2f s, growth %.0f MB", max(delays), growth))
  stopifnot(max(delays) < 1, growth < 50)
}

get(paste0("check_", commandArgs(trailingOnly = TRUE)))()
