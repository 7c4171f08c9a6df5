# Returns a function of the fraction done (NA where unknown) and a stage. It
# stays silent for the first `delay` seconds; a call with no argument wipes its
# line, so callers put that in on.exit().
new_progress <- function(label, delay = 2) {
  if (!shows_progress()) {
    return(function(fraction, stage) NULL)
  }
  started <- proc.time()[["elapsed"]]
  next_update <- delay
  width <- 0L
  function(fraction = NULL, stage = NULL) {
    elapsed <- proc.time()[["elapsed"]] - started
    if (is.null(fraction)) {
      if (width > 0L) message("\r", strrep(" ", width), "\r", appendLF = FALSE)
      width <<- 0L
    } else if (elapsed >= next_update) {
      next_update <<- elapsed + 0.25
      done <- if (!is.na(fraction)) sprintf("%.0f%%", 100 * fraction)
      line <- paste0(label, ": ", toString(c(stage, done, sprintf("%.0f s", elapsed))))
      width <<- max(width, nchar(line))
      message("\r", formatC(line, width = -width), appendLF = FALSE)
    }
    invisible()
  }
}

shows_progress <- function() {
  isTRUE(getOption("princax.progress", interactive()))
}
