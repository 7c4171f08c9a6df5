# A summary of rows:
#   n, rows, omitted  rows of positive weight, rows seen, and rows dropped for gaps
#   d, names          the numeric columns
#   pooled            most rows, compressed, or NULL                 moments-pooled.R
#   pending           the other rows, in blocks as they came         moments-pending.R
#   aside, counters   names of the labels and of the row counters that were taken out
#   empty             by name, the `missing` rule of each column that has had no value yet
#   tally             the evidence for more counters, and totals     table-tally.R
#   knows_mean        FALSE for a published covariance without its centre
#   weighted, weight_column, missing   how the rows were read

moments_format_version <- 2L

new_moments <- function(...) {
  moments <- list(
    n = 0, rows = 0, omitted = 0, d = 0L, names = NULL, pooled = NULL, pending = list(),
    aside = character(), counters = character(), empty = character(), tally = NULL,
    knows_mean = TRUE, weighted = FALSE, weight_column = NULL, missing = "fail",
    format_version = moments_format_version
  )
  fields <- list(...)
  moments[names(fields)] <- fields
  class(moments) <- "princax_moments"
  moments
}

# Each use of a summary begins here, which brings it to the current layout and checks its shapes.
# Its cells are left to the fit, since reading them would cost each update() d x d steps.
open_moments <- function(moments) {
  fields <- if (is.list(moments)) unclass(moments)
  check_format_version(fields[["format_version"]], moments_format_version, "summary")
  if (fields$format_version < 2L) moments <- migrate_moments_1(fields)
  is_sound <- sound_moments_fields(unclass(moments))
  if (!all(is_sound)) abort_edited(names(is_sound)[!is_sound][1L], "summary")
  moments
}

# Version 1 pooled every row at once, and had those fields at its top level.
migrate_moments_1 <- function(old) {
  moments <- new_moments(d = length(old[["mean"]]))
  same <- setdiff(intersect(names(old), names(moments)), "format_version")
  moments[same] <- old[same]
  if (isTRUE(old[["n"]] > 0)) {
    moments$pooled <- old[c("weight", "divisor", "weight_unit", "mean", "mean_low", "factor")]
  }
  moments
}

sound_moments_fields <- function(moments) {
  d <- if (is_amount(moments[["d"]])) moments$d else -1L
  is_names <- function(names) is.character(names) && length(names) == d
  c(
    vapply(moments[c("n", "rows", "omitted", "d")], is_amount, NA),
    vapply(moments[c("weighted", "knows_mean")], is_flag, NA),
    vapply(moments[c("aside", "counters", "empty")], is.character, NA),
    names = is.null(moments[["names"]]) || is_names(moments$names),
    pooled = is.null(moments$pooled) || is_sound_pool(moments$pooled, d),
    pending = is.list(moments$pending) && all(vapply(moments$pending, is_sound_block, NA, d)),
    tally = is.null(moments$tally) || is_sound_tally(moments$tally),
    n = isTRUE(moments[["n"]] > 0) == (length(moments$pooled) + length(moments$pending) > 0L)
  )
}

is_amount <- function(value) {
  is_number(value) && value >= 0
}

is_sound_pool <- function(pooled, d) {
  is_per_column <- function(values) is.double(values) && length(values) == d && !anyNA(values)
  is.list(pooled) && all(
    vapply(pooled[c("weight", "divisor", "weight_unit")], is_amount, NA),
    vapply(pooled[c("mean", "mean_low")], is_per_column, NA),
    is.double(pooled$factor), isTRUE(dim(pooled$factor)[-1L] == d)
  )
}

is_sound_block <- function(block, d) {
  is.list(block) && is.double(block$weights) &&
    (is.double(block$cells) || isS4(block$cells) && requireNamespace("Matrix", quietly = TRUE)) &&
    identical(dim(block$cells), as.integer(c(length(block$weights), d)))
}

is_sound_tally <- function(tally) {
  is.list(tally) && is_amount(tally[["n"]]) && all(
    is.list(tally$ranges), is.matrix(tally$edges), is.matrix(tally$labels),
    lengths(tally[c("sums", "counts")]) == NCOL(tally$edges)
  )
}
