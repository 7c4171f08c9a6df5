# The evidence behind docs/threads.md: what a thread costs, each workload on one and two threads,
# and estimates for more. Run from the package's root on Linux, with princax installed:
#   Rscript bench/threads.R [workload ...]
source("bench/fit-data.R")
# nolint start: object_usage_linter. It does not follow source().

arguments <- commandArgs(TRUE)
simulated_library <- file.path(bench_folder, "simulated")
start_program <- file.path(bench_folder, "threads-start")

build_tools <- function() {
  copy <- file.path(tempdir(), "princax")
  for (folder in c(copy, simulated_library)) dir.create(folder, recursive = TRUE)
  file.copy(c("DESCRIPTION", "NAMESPACE", "R", "src"), copy, recursive = TRUE)
  file.copy("bench/threads-simulated.cpp", file.path(copy, "src/runtime/team.cpp"), TRUE)
  install <- c("CMD INSTALL --preclean -l", simulated_library, copy)
  compile <- c("-O2 -std=c++17 -pthread bench/threads-start.cpp src/runtime/*.cpp -o")
  stopifnot(system2("R", install) == 0, system2("c++", c(compile, start_program)) == 0)
}

# The loops so far, the seconds of their tasks and on the imagined cores, and the threads started.
simulated_totals <- function() {
  scan(text = Sys.getenv("PRINCAX_SIMULATED", "0 0 0 0"), quiet = TRUE)
}

# The quickest of a few fits: its seconds, followed by what it added to the totals.
time_fit <- function(workload, threads, repeats) {
  options(princax.threads = threads)
  runs <- replicate(repeats, {
    gc()
    before <- simulated_totals()
    start <- Sys.time()
    princax::pca(workload$x, workload$k)
    c(as.numeric(Sys.time() - start, units = "secs"), simulated_totals() - before)
  })
  runs[, which.min(runs[1, ])]
}

# One process can load only one build, so each runs in a child.
run_child <- function(name, build, threads) {
  call <- c("bench/threads.R --child", name, build, threads)
  matrix(scan(text = system2("Rscript", call, stdout = TRUE), quiet = TRUE), 5)
}

# A hand-over between many cores is slower than between two, so a loop is charged 5 microseconds.
report <- function(name, start_seconds) {
  real <- run_child(name, "real", 1:2)[1, ]
  cores <- c(2, 4, 8, 16, 32, 64)
  runs <- run_child(name, "simulated", cores)
  serial <- runs[1, ] - runs[3, ]
  estimates <- serial + runs[4, ] + 5e-6 * runs[2, ] + start_seconds * runs[5, ] / 2
  cat(
    "|", name, sprintf("| %.3f", real), sprintf("| %.2fx", real[1] / real[2]),
    sprintf("| %.1f%%", 100 * serial[1] / real[1]), sprintf("| %.1f", real[1] / estimates), "|\n"
  )
}

if (identical(arguments[1], "--child")) {
  is_real <- arguments[3] == "real"
  library(princax, lib.loc = if (!is_real) simulated_library)
  workload <- readRDS(paste0(prepare_workload(arguments[2])$stem, ".rds"))
  time_fit(workload, 2, 2)
  for (threads in as.integer(arguments[-(1:3)])) {
    cat(time_fit(workload, threads, if (is_real) 4 else 2), "\n")
  }
} else {
  if (!dir.exists(simulated_library)) build_tools()
  costs <- utils::read.table(text = system2(start_program, stdout = TRUE), row.names = 1)
  print(stats::setNames(costs, "microseconds"))
  for (name in if (length(arguments) > 0) arguments else names(main_workloads)) {
    report(name, 1e-6 * costs["start", 1])
  }
}
# nolint end
