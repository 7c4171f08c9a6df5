# Times pca() beside its peers under both of Debian's BLAS libraries.
# Usage: Rscript bench/fit.R [main | other | WORKLOAD...]
# PYTHON names a Python with scikit-learn. bench/fit-report.R prints the results.
source("bench/workloads.R")

library_folder <- Sys.glob("/usr/lib/*-linux-gnu")
library_folder <- library_folder[dir.exists(file.path(library_folder, "lapack"))]
blas_libraries <- list(
  OpenBLAS = file.path(library_folder, "openblas-pthread", c("libblas.so.3", "liblapack.so.3")),
  reference = file.path(library_folder, c("blas/libblas.so.3", "lapack/liblapack.so.3"))
)
stopifnot(file.exists(unlist(blas_libraries)))
stem <- tempfile()
result_file <- tempfile()

# Each runner gives seconds, sdev and extra_bytes, or NULL if no fit ended in time.
run <- function(command, arguments, patience, env = character()) {
  unlink(result_file)
  arguments <- shQuote(c(arguments, result_file))
  suppressWarnings(system2(command, arguments, env = env, timeout = ceiling(patience + 1)))
  file.exists(result_file)
}

run_r <- function(method, blas, patience) {
  preload <- paste0("LD_PRELOAD=", paste(blas_libraries[[blas]], collapse = ":"))
  if (run("Rscript", c("bench/fit-one.R", stem, method), patience, preload)) readRDS(result_file)
}

run_sklearn <- function(solver, size, k, patience) {
  arguments <- c("bench/fit_sklearn.py", stem, size, k, solver)
  if (run(Sys.getenv("PYTHON", "python3"), arguments, patience + 1)) {
    numbers <- scan(result_file, quiet = TRUE)
    list(seconds = numbers[1], extra_bytes = numbers[2], sdev = numbers[-(1:2)])
  }
}

save_workload <- function(workload) {
  unlink(paste0(stem, "*"))
  saveRDS(workload, stem, compress = FALSE)
  x <- workload$x
  slots <- if (isS4(x)) list(values = x@x, positions = x@i, starts = x@p) else list(values = c(x))
  for (name in names(slots)) writeBin(slots[[name]], paste0(stem, ".", name))
}

# The peers that can take this workload, likely winners first.
r_peers <- function(x, k) {
  c(
    if (!is.null(k)) c("irlba", "RSpectra"),
    if (is.matrix(x) && min(dim(x)) <= 3000) c("by hand", "prcomp")
  )
}

sklearn_solvers <- function(x, k) {
  c(
    if (ncol(x) <= 3000) "covariance_eigh",
    if (!is.null(k)) "arpack",
    if (is.matrix(x)) if (is.null(k)) "full" else "randomized"
  )
}

# The standard deviations that errors are measured against: an SVD of the data
# or, where that is out of reach, RSpectra run to 1e-13.
exact_sdev <- function(x, k) {
  singular <- if (is.matrix(x) && (is.null(k) || min(dim(x)) <= 1500)) {
    x <- x - rep(colMeans(x), each = nrow(x))
    svd(if (nrow(x) < ncol(x)) t(x) else x, 0, 0)$d
  } else {
    RSpectra::svds(x, k, 0, 0, opts = list(center = TRUE, tol = 1e-13))$d
  }
  singular[seq_len(if (is.null(k)) min(nrow(x) - 1, ncol(x)) else k)] / sqrt(nrow(x) - 1)
}

measure_workload <- function(name, workload) {
  x <- workload$x
  exact <- exact_sdev(x, workload$k)
  save_workload(workload)
  rows <- list()
  record <- function(blas, method, result, patience) {
    finished <- !is.null(result)
    # Relative, with the floor of the accuracy promise for null components.
    errors <- abs(result$sdev[seq_along(exact)] - exact) / (exact + 1e-5 * exact[1])
    error <- if (finished) max(errors) else NA
    rows[[length(rows) + 1]] <<- data.frame(
      workload = name, n = nrow(x), d = ncol(x), k = length(exact), blas = blas, method = method,
      seconds = if (finished) result$seconds else patience, finished = finished, error = error,
      extra_mb = if (finished) result$extra_bytes / 1e6 else NA,
      input_mb = as.numeric(utils::object.size(x)) / 1e6
    )
    message(paste(format(rows[[length(rows)]][-(2:4)], digits = 3), collapse = "  "))
    if (isTRUE(error <= 1e-6)) result$seconds else Inf
  }
  for (blas in names(blas_libraries)) {
    paths <- if (blas == "OpenBLAS") princax:::cpp_cpu_paths()[-1]
    for (method in c("princax", paths)) record(blas, method, run_r(method, blas, 60), 60)
    # A peer is stopped once it is well behind the best so far.
    best <- Inf
    patience <- function() if (is.finite(best)) best + 4 else 90
    for (solver in if (blas == "OpenBLAS") sklearn_solvers(x, workload$k)) {
      result <- run_sklearn(solver, dim(x), length(exact), patience())
      best <- min(best, record(blas, paste("scikit-learn", solver), result, patience()))
    }
    for (method in r_peers(x, workload$k)) {
      limit <- if (name == "fashion" && blas == "OpenBLAS") 60 else patience()
      best <- min(best, record(blas, method, run_r(method, blas, limit), limit))
    }
  }
  do.call(rbind, rows)
}

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) chosen <- c("main", "other")
chosen <- c(
  if ("main" %in% chosen) names(main_workloads), if ("other" %in% chosen) names(other_workloads),
  setdiff(chosen, c("main", "other"))
)
dir.create(".build/bench", showWarnings = FALSE, recursive = TRUE)
for (name in chosen) {
  results <- measure_workload(name, make_workload(name))
  utils::write.csv(results, sprintf(".build/bench/%s.csv", name), row.names = FALSE)
}
