# Fits and summaries are plain lists that anyone can edit or load from a file, so
# each use begins by checking that their parts still agree.

check_moments <- function(moments) {
  moments <- if (is.list(moments)) unclass(moments)
  check_format_version(moments[["format_version"]], moments_format_version, "summary")
  is_sound <- sound_moments_fields(moments)
  if (!all(is_sound)) abort_edited(names(is_sound)[!is_sound][1L], "summary")
}

check_format_version <- function(version, newest, noun) {
  if (!is_number(version) || version > newest) {
    abort("This ", noun, " was not made by this or an earlier version of princax. Update princax.")
  }
}

abort_edited <- function(field, noun) {
  abort(
    "The ", noun, "'s ", enumerate(field), " has a type, size or value that princax never ",
    "gives it. Make the ", noun, " again instead of editing it."
  )
}

sound_moments_fields <- function(moments) {
  d <- length(moments$mean)
  is_amount <- function(value) is_number(value) && value >= 0
  is_complete <- function(values) is.double(values) && !anyNA(values)
  is_per_column <- function(values) is_complete(values) && length(values) == d
  amounts <- c("n", "weight", "divisor", "weight_unit", "rows", "omitted")
  flags <- c("weighted", "knows_mean")
  c(
    stats::setNames(vapply(moments[amounts], is_amount, NA), amounts),
    stats::setNames(vapply(moments[flags], is_flag, NA), flags),
    mean = is_complete(moments$mean), mean_low = is_per_column(moments$mean_low),
    factor = is_complete(moments$factor) && is.matrix(moments$factor) && ncol(moments$factor) == d,
    names = is.null(moments$names) || is.character(moments$names) && length(moments$names) == d,
    aside = is.character(moments$aside)
  )
}
