# Times the plots and tidiers beside their peers, and prints the table of
# docs/plots.md. Each plot is drawn and written to a 700 x 500 PNG.
# Usage: Rscript bench/plots.R

library(princax)
invisible(suppressMessages(lapply(c("broom", "factoextra", "ggfortify"), loadNamespace)))

# The median of as many runs as fit in a fifth of a second, and of at least one.
milliseconds <- function(run) {
  times <- numeric()
  while (sum(times) < 0.2) {
    started <- Sys.time()
    run()
    times <- c(times, as.double(Sys.time() - started, units = "secs"))
  }
  1000 * stats::median(times)
}

drawing <- function(draw) {
  function() {
    path <- tempfile(fileext = ".png")
    grDevices::png(path, 700, 500)
    on.exit({
      grDevices::dev.off()
      unlink(path)
    })
    chart <- draw()
    if (inherits(chart, "ggplot")) print(chart)
  }
}

new_case <- function(name, numbers, group) {
  data <- data.frame(numbers, group)
  list(
    name = name, data = data, fit = suppressMessages(pca(data, scale = TRUE)),
    peer = stats::prcomp(numbers, scale. = TRUE)
  )
}

simulated_case <- function(name, n, d) {
  group <- gl(5, 1, n)
  numbers <- matrix(stats::rnorm(n * d), n) + matrix(stats::rnorm(5 * d), 5)[group, ]
  colnames(numbers) <- paste0("v", seq_len(d))
  new_case(name, numbers, group)
}

# Each job is ours, the peer's name and the peer's call.
plot_jobs <- function(fit, peer, data) {
  list(
    "`plot()` scree" = list(\() plot(fit), "`screeplot()`", \() stats::screeplot(peer)),
    "`plot()` scores" = list(
      \() plot(fit, "scores"), "`plot()` of `$x`", \() plot(peer$x, col = data$group, asp = 1)
    ),
    "`biplot()`" = list(
      \() stats::biplot(fit), "`biplot()`", \() suppressWarnings(stats::biplot(peer))
    ),
    "`plot()` pairs" = list(
      \() plot(fit, "pairs", components = 1:3), "`pairs()`",
      \() graphics::pairs(peer$x[, 1:3], col = data$group, upper.panel = NULL)
    ),
    "`autoplot()` scree" = list(
      \() ggplot2::autoplot(fit, "scree"), "`fviz_eig()`", \() factoextra::fviz_eig(peer)
    ),
    "`autoplot()` scores" = list(
      \() ggplot2::autoplot(fit), "ggfortify",
      \() ggplot2::autoplot(peer, data = data["group"], colour = "group")
    ),
    "`autoplot()` circle" = list(
      \() ggplot2::autoplot(fit, "circle"), "`fviz_pca_var()`",
      \() factoextra::fviz_pca_var(peer, select.var = list(contrib = 15))
    ),
    "`autoplot()` contributions" = list(
      \() ggplot2::autoplot(fit, "contributions"), "`fviz_contrib()`",
      \() factoextra::fviz_contrib(peer, "var", top = 20)
    )
  )
}

tidy_jobs <- function(fit, peer, data) {
  list(
    "`tidy()`" = list(\() broom::tidy(fit), "broom", \() broom::tidy(peer)),
    "`augment()`" = list(\() broom::augment(fit, data), "broom", \() broom::augment(peer, data))
  )
}

case_jobs <- function(case) {
  plots <- lapply(plot_jobs(case$fit, case$peer, case$data), function(job) {
    list(drawing(job[[1L]]), job[[2L]], drawing(job[[3L]]))
  })
  c(plots, tidy_jobs(case$fit, case$peer, case$data))
}

set.seed(1)
cases <- list(
  new_case("iris", as.matrix(iris[1:4]), iris$Species),
  simulated_case("100,000 x 10", 1e5, 10), simulated_case("50 x 10,000", 50, 1e4)
)
jobs <- lapply(cases, case_jobs)

# A first run loads fonts and code.
for (job in jobs[[1L]]) for (run in job[-2L]) run()

cat("| Call | Peer |", paste(vapply(cases, `[[`, "", "name"), collapse = " | "), "|\n")
cat("|---|---|", strrep("---|", length(cases)), "\n", sep = "")
for (name in names(jobs[[1L]])) {
  cells <- vapply(jobs, function(case) {
    times <- signif(vapply(case[[name]][-2L], milliseconds, 0), 2)
    paste(prettyNum(times, big.mark = ","), collapse = " / ")
  }, "")
  cat("|", name, "|", jobs[[1L]][[name]][[2L]], "|", paste(cells, collapse = " | "), "|\n")
}
