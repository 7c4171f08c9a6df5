# Prints the tables of docs/benchmarks.md from the results of bench/fit.R, and draws its chart.
# Usage: Rscript bench/fit-report.R
source("bench/workloads.R")

results <- do.call(rbind, lapply(Sys.glob(".build/bench/*.csv"), utils::read.csv))
own_methods <- c("princax", "avx2", "portable")

figure <- function(values, digits = 2) {
  vapply(signif(values, digits), format, "", scientific = FALSE, big.mark = ",")
}

print_table <- function(table) {
  cells <- rbind(names(table), "---", as.matrix(table))
  cat(paste("|", apply(cells, 1, paste, collapse = " | "), "|"), "", sep = "\n")
}

geometric_mean <- function(ratios) exp(mean(log(ratios)))

# princax beside the fastest peer whose sdev are within 1e-6.
compare <- function(name, blas, method = "princax") {
  runs <- results[results$workload == name & results$blas == blas, ]
  own <- runs[runs$method == method, ]
  peers <- runs[!runs$method %in% own_methods & runs$finished & runs$error <= 1e-6, ]
  best <- peers[which.min(peers$seconds), ]
  cbind(own, peer = best$method, peer_seconds = best$seconds, ratio = best$seconds / own$seconds)
}

compare_all <- function(names, ...) do.call(rbind, lapply(names, compare, ...))

print_ratios <- function(names) {
  tuned <- compare_all(names, "OpenBLAS")
  plain <- compare_all(names, "reference")
  against <- function(runs) {
    sprintf("**%sx** %s, %s", figure(runs$ratio), runs$peer, figure(runs$peer_seconds))
  }
  print_table(data.frame(
    Workload = names, "n x d" = paste(figure(tuned$n, 9), "x", figure(tuned$d, 9)), k = tuned$k,
    OpenBLAS = figure(tuned$seconds), "Fastest peer" = against(tuned),
    Reference = figure(plain$seconds), "Fastest R peer" = against(plain),
    Error = sprintf("%.0e", pmax(tuned$error, plain$error)),
    "Extra / input MB" = sprintf("%.0f / %.0f", tuned$extra_mb, tuned$input_mb),
    check.names = FALSE
  ))
  cat(sprintf(
    "Geometric means: %.1fx with OpenBLAS, %.0fx with the reference BLAS.\n\n",
    geometric_mean(tuned$ratio), geometric_mean(plain$ratio)
  ))
}

print_paths <- function(names) {
  paths <- intersect(own_methods, results$method)
  rows <- lapply(paths, function(path) {
    runs <- compare_all(names, "OpenBLAS", path)
    c(path, figure(runs$seconds), sprintf("%.1fx", geometric_mean(runs$ratio)))
  })
  print_table(stats::setNames(as.data.frame(do.call(rbind, rows)), c("Path", names, "Mean ratio")))
}

print_peers <- function(names, blas) {
  runs <- results[results$blas == blas & !results$method %in% own_methods, ]
  runs$cell <- ifelse(
    runs$finished, sprintf("%s, %.0e, %.0f", figure(runs$seconds), runs$error, runs$extra_mb),
    "stopped"
  )
  cells <- tapply(runs$cell, runs[c("workload", "method")], identity, default = "")[names, ]
  print_table(data.frame(Workload = names, cells, check.names = FALSE))
}

draw_chart <- function(names, file) {
  grDevices::png(file, width = 1500, height = 640, res = 160)
  on.exit(grDevices::dev.off())
  graphics::par(mfrow = c(1, 2), mar = c(4, 6, 2.5, 1), las = 1, mgp = c(2.3, 0.6, 0), tcl = -0.3)
  titles <- c(OpenBLAS = "OpenBLAS: fastest peer", reference = "Reference BLAS: fastest R peer")
  for (blas in names(titles)) {
    ratios <- compare_all(rev(names), blas)$ratio
    heights <- graphics::barplot(
      ratios,
      names.arg = rev(names), horiz = TRUE, col = "#0072B2", border = NA, main = titles[[blas]],
      xlim = c(0, 1.18 * max(ratios)), xlab = "Times faster (dashed: as fast)", cex.main = 1
    )
    graphics::abline(v = 1, lty = 2, col = "#D55E00")
    graphics::text(pmax(ratios, 1), heights, paste0(figure(ratios), "x"), pos = 4, cex = 0.85)
  }
}

main <- names(main_workloads)
print_ratios(main)
print_ratios(names(other_workloads))
print_paths(main)
for (blas in c("OpenBLAS", "reference")) print_peers(c(main, "fashion"), blas)
draw_chart(main, "docs/benchmarks.png")
