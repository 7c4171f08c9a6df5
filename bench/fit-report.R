# Prints the tables of docs/benchmarks.md from the results of bench/fit.R, and draws its chart.
# Usage: Rscript bench/fit-report.R [GFLOPS GIGABYTES_PER_SECOND]
# The two numbers are the machine's limits, for arithmetic in doubles and for reading memory.
source("bench/fit-data.R")
source("bench/fit-peers.R")
# nolint start: object_usage_linter. It does not follow source().

machine <- 1e9 * as.numeric(c(commandArgs(trailingOnly = TRUE), 104, 36)[1:2])
results <- do.call(rbind, lapply(Sys.glob(file.path(bench_folder, "*.csv")), utils::read.csv))
workloads <- c(main_workloads, other_workloads)
titles <- c(openblas = "OpenBLAS", avx2 = "Held to AVX2", reference = "Reference BLAS")
titles <- titles[names(titles) %in% results$setting]

figure <- function(values, digits = 2) {
  vapply(signif(values, digits), format, "", scientific = FALSE, big.mark = ",")
}

print_table <- function(table) {
  cells <- rbind(names(table), "---", as.matrix(table))
  cat(paste("|", apply(cells, 1, paste, collapse = " | "), "|"), "", sep = "\n")
}

runs_of <- function(names, setting, method = "princax") {
  runs <- results[results$setting == setting & results$method == method, ]
  runs[match(names, runs$workload), ]
}

# Each workload's fastest peer within the error limit, and how many times longer it takes.
fastest_peers <- function(names, setting) {
  peers <- results[results$setting == setting & !results$method %in% c("princax", "one thread"), ]
  peers <- peers[!peers$finished | peers$error <= error_limit, ]
  peers <- peers[order(peers$seconds), ]
  best <- peers[match(names, peers$workload), ]
  cbind(best, ratio = best$seconds / runs_of(names, setting)$seconds)
}

# The least time in doubles. A direct solver forms the cross-product and, for a whole fit, takes
# 14/3 m^3 operations to solve it; it reads or writes the data's size three times.
least_seconds <- function(runs) {
  size <- pmin(runs$n, runs$d)
  cells <- as.numeric(runs$n) * runs$d
  scores <- ifelse(runs$bytes < 4 * cells, 0, 2 * cells * runs$k)
  solving <- ifelse(runs$k >= size - 1, 14 / 3 * size^3, 0)
  direct <- pmax((cells * size + solving + scores) / machine[1], 3 * runs$bytes / machine[2])
  passes <- vapply(workloads[runs$workload], function(workload) as.numeric(workload$passes), 0)
  ifelse(is.na(passes), direct, passes * runs$bytes / machine[2] + scores / machine[1])
}

print_peers <- function(names) {
  own <- runs_of(names, names(titles)[1])
  table <- data.frame(
    Workload = names, "n x d" = paste(figure(own$n, 9), "x", figure(own$d, 9)), k = own$k,
    check.names = FALSE
  )
  for (setting in names(titles)) {
    best <- fastest_peers(names, setting)
    above <- ifelse(best$finished, "", ">")
    table[[titles[[setting]]]] <- sprintf(
      "%s: **%s%sx** %s", figure(runs_of(names, setting)$seconds), above, figure(best$ratio),
      best$method
    )
  }
  print_table(table)
}

print_details <- function(names, with_limit) {
  own <- runs_of(names, "openblas")
  errors <- results[results$method == "princax", c("workload", "error")]
  table <- data.frame(
    Workload = names, Seconds = figure(own$seconds), Limit = figure(least_seconds(own)),
    "Share of the limit" = sprintf("%.0f%%", 100 * least_seconds(own) / own$seconds),
    "Two threads over one" = sprintf("%.2fx", thread_gains(names)),
    Error = sprintf("%.0e", tapply(errors$error, errors$workload, max)[names]),
    "Extra / input MB" = sprintf("%.0f / %.0f", own$extra_mb, own$bytes / 1e6),
    check.names = FALSE
  )
  print_table(if (with_limit) table else table[-(3:4)])
}

thread_gains <- function(names) {
  runs_of(names, "openblas", "one thread")$seconds / runs_of(names, "openblas")$seconds
}

print_summary <- function(groups) {
  measures <- lapply(names(titles), function(setting) function(x) fastest_peers(x, setting)$ratio)
  names(measures) <- paste0(titles, ", over the fastest peer")
  measures[["Two threads over one"]] <- thread_gains
  measures[["Speed on the reference BLAS over OpenBLAS"]] <- function(x) {
    runs_of(x, "openblas")$seconds / runs_of(x, "reference")$seconds
  }
  cells <- lapply(groups, function(names) {
    vapply(measures, function(measure) {
      ratios <- measure(names)
      mean <- exp(mean(log(ratios)))
      sprintf("%sx; %sx (%s)", figure(mean), figure(min(ratios)), names[order(ratios)[1]])
    }, "")
  })
  print_table(data.frame("Geometric mean; lowest" = names(measures), cells, check.names = FALSE))
}

draw_chart <- function(names, file) {
  grDevices::png(file, width = 1500, height = 640, res = 160)
  on.exit(grDevices::dev.off())
  graphics::par(
    mfrow = c(1, length(titles)), mar = c(4, 6, 2.5, 1), las = 1, mgp = c(2.3, 0.6, 0), tcl = -0.3
  )
  graphics::par(cex = 0.8)
  for (setting in names(titles)) {
    best <- fastest_peers(rev(names), setting)
    heights <- graphics::barplot(
      best$ratio,
      names.arg = rev(names), horiz = TRUE, col = "#0072B2", border = NA, main = titles[[setting]],
      xlim = c(0, 1.3 * max(1, best$ratio, na.rm = TRUE)),
      xlab = "Times the fastest peer", cex.main = 1
    )
    graphics::abline(v = 1, lty = 2, col = "#D55E00")
    labels <- paste0(ifelse(best$finished, "", ">"), figure(best$ratio), "x")
    graphics::text(pmax(best$ratio, 1), heights, labels, pos = 4, cex = 0.85)
  }
}

groups <- list("Main workloads" = names(main_workloads), "The others" = names(other_workloads))
groups <- Filter(length, lapply(groups, intersect, results$workload))
print_summary(groups)
for (group in names(groups)) {
  print_peers(groups[[group]])
  print_details(groups[[group]], with_limit = group == "Main workloads")
}
draw_chart(groups[[1]], "docs/benchmarks.png")
# nolint end
