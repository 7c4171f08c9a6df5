# Times pca() beside its peers. bench/fit-report.R prints the results.
# Usage: Rscript bench/fit.R [OPTION...] [main | other | WORKLOAD...]
#   --prepare                        only make the data, which later runs reuse
#   --openblas, --avx2, --reference  only these settings
#   --all-peers, --no-peers          besides or without each workload's contenders
# PYTHON names a Python with scikit-learn, and BENCH_FOLDER the place for data and results.
source("bench/fit-data.R")
source("bench/fit-peers.R")
# nolint start: object_usage_linter. It does not follow source().

# A peer that takes longer for one fit is stopped, and its ratio is a lower bound.
patience <- 15

library_folder <- dirname(Sys.glob("/usr/lib/*-linux-gnu/lapack"))
preload <- function(...) {
  paste0("LD_PRELOAD=", paste(normalizePath(file.path(library_folder, c(...))), collapse = ":"))
}
openblas <- preload("openblas-pthread/libblas.so.3", "openblas-pthread/liblapack.so.3")

# Debian's OpenBLAS does not know the newest CPUs, and must be told of their AVX-512.
Sys.unsetenv(c("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS"))
best_path <- princax:::cpp_cpu_paths()[1]
# Unless its L2 size is set too, conda-forge's OpenBLAS crashes in floats on a Zen 5 so held.
held_to_avx2 <- c("OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512")
settings <- list(
  openblas = list(
    r = c(openblas, if (best_path == "avx512") "OPENBLAS_CORETYPE=SkylakeX"), path = best_path
  ),
  avx2 = list(r = c(openblas, held_to_avx2), python = held_to_avx2, path = "avx2"),
  reference = list(r = preload("blas/libblas.so.3", "lapack/liblapack.so.3"), path = best_path)
)
if (best_path != "avx512") settings$avx2 <- NULL

# Each method runs in a process of its own, which writes seconds, extra bytes and the sdev.
time_method <- function(method, facts, setting, patience) {
  result <- tempfile()
  call <- if (is_python_peer(method)) {
    c(Sys.getenv("PYTHON", "python3"), "bench/fit_sklearn.py", facts$stem, facts[c("n", "d", "k")])
  } else {
    c("Rscript", "bench/fit-one.R", facts$stem, setting$path)
  }
  status <- suppressWarnings(system2(
    call[[1]], shQuote(c(vapply(call[-1], format, "", scientific = FALSE), method, result)),
    env = as.character(if (is_python_peer(method)) setting$python else setting$r),
    timeout = patience + 2
  ))
  if (!file.exists(result)) {
    if (status != 124) stop(method, " failed.")
    return(data.frame(seconds = patience, finished = FALSE, error = NA, extra_mb = NA))
  }
  numbers <- scan(result, quiet = TRUE)
  exact <- facts$exact
  # Relative, with the floor of the accuracy promise for null components.
  error <- max(abs(numbers[2 + seq_along(exact)] - exact) / (exact + 1e-5 * exact[1]))
  data.frame(seconds = numbers[1], finished = TRUE, error = error, extra_mb = numbers[2] / 1e6)
}

measure <- function(name, facts, setting, flags) {
  time_all <- function(methods, seconds = patience) {
    do.call(rbind, lapply(methods, function(method) {
      run <- time_method(method, facts, settings[[setting]], seconds)
      message(sprintf("%-12s %-10s %-24s %8.4f s, %.0e", name, setting, method, run[1], run$error))
      data.frame(workload = name, facts[c("n", "d", "k", "bytes")], setting, method, run)
    }))
  }
  own <- time_all(c("princax", if (setting == "openblas") "one thread"))
  if ("no-peers" %in% flags) {
    return(own)
  }
  peers <- time_all(chosen_peers(name, facts, setting, all = FALSE))
  counts <- function(runs) !runs$finished | runs$error <= error_limit
  if (!any(counts(peers))) peers <- rbind(peers, time_all(safe_peer(facts)))
  # The rest matter only if they are faster, so they get that long, and time to load the data.
  rest <- if ("all-peers" %in% flags) chosen_peers(name, facts, setting, all = TRUE)
  to_beat <- min(patience, ceiling(peers$seconds[counts(peers)]) + 2)
  rbind(own, peers, time_all(setdiff(rest, peers$method), to_beat))
}

arguments <- commandArgs(trailingOnly = TRUE)
flags <- sub("^--", "", grep("^--", arguments, value = TRUE))
chosen <- grep("^--", arguments, value = TRUE, invert = TRUE)
if (length(chosen) == 0) chosen <- c("main", "other")
groups <- list(main = names(main_workloads), other = names(other_workloads))
chosen <- unlist(lapply(chosen, function(word) if (word %in% names(groups)) groups[word] else word))
if (any(flags %in% names(settings))) settings <- settings[names(settings) %in% flags]

for (name in chosen) {
  facts <- prepare_workload(name)
  for (setting in if (!"prepare" %in% flags) names(settings)) {
    file <- file.path(bench_folder, sprintf("%s-%s.csv", name, setting))
    utils::write.csv(measure(name, facts, setting, flags), file, row.names = FALSE)
  }
}
# nolint end
