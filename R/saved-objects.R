# Fits and summaries are plain lists that anyone can edit or load from a file, so
# each use begins by checking that their parts still agree.

check_fit <- function(fit) {
  if (!inherits(fit, "princax_pca") || !is.list(fit)) {
    abort("`fit` must be a result of `princax::pca()`, not ", describe(fit), ".")
  }
  fit <- unclass(fit)
  check_format_version(fit[["format_version"]], fit_format_version, "fit")
  check_sound(sound_fit_fields(fit), "fit")
}

check_moments <- function(moments) {
  moments <- if (is.list(moments)) unclass(moments)
  check_format_version(moments[["format_version"]], moments_format_version, "summary")
  check_sound(sound_moments_fields(moments), "summary")
}

check_format_version <- function(version, newest, noun) {
  if (!is_number(version) || version > newest) {
    abort("This ", noun, " was not made by this or an earlier version of princax. Update princax.")
  }
}

# `is_sound` has a named flag for each field.
check_sound <- function(is_sound, noun) {
  if (!all(is_sound)) {
    abort(
      "The ", noun, "'s ", enumerate(names(is_sound)[!is_sound][1L]), " has a type, size or ",
      "value that princax never gives it. Make the ", noun, " again instead of editing it."
    )
  }
}

is_doubles <- function(values, count) {
  is.double(values) && length(values) == count && !anyNA(values)
}

is_double_matrix <- function(values, cols) {
  is.double(values) && length(dim(values)) == 2L && dim(values)[2L] == cols
}

sound_fit_fields <- function(fit) {
  k <- length(fit$sdev)
  d <- c(dim(fit$rotation), 0L)[1L]
  c(
    sdev = k > 0L && is_doubles(fit$sdev, k) && min(fit$sdev) >= 0,
    rotation = is_double_matrix(fit$rotation, k) && d >= k && !anyNA(fit$rotation) &&
      !is.null(dimnames(fit$rotation)[[2L]]),
    center = is_doubles(fit$center, d) || isFALSE(fit$center),
    scale = is_doubles(fit$scale, d) || isFALSE(fit$scale),
    column_sdev = is_doubles(fit$column_sdev, d),
    total_sdev = is_number(fit$total_sdev) && fit$total_sdev > 0,
    n = is_number(fit$n) && fit$n >= 2,
    sound_row_fields(fit, k),
    sound_optional_fields(fit, d, k)
  )
}

sound_row_fields <- function(fit, k) {
  rows <- if (is.null(fit$weights)) fit$n else length(fit$weights)
  has_rows <- function(values) isTRUE(NROW(values) == rows)
  c(
    weights = is.null(fit$weights) || is_doubles(fit$weights, rows),
    x = is.null(fit$x) || is_double_matrix(fit$x, k) && has_rows(fit$x),
    residual_norm = is.null(fit$x) || is.double(fit$residual_norm) && has_rows(fit$residual_norm),
    aside = is.null(fit$aside) || is.data.frame(fit$aside) && has_rows(fit$aside),
    omitted = is.integer(fit$omitted)
  )
}

sound_optional_fields <- function(fit, d, k) {
  turned <- fit$varimax
  c(
    center_low = is.null(fit$center_low) || is_doubles(fit$center_low, d),
    constant = is.integer(fit$constant),
    recipe = is.null(fit$recipe) || is.list(fit$recipe),
    imputed = is.null(fit$imputed) || is.data.frame(fit$imputed),
    summarised = is.null(fit$summarised) || is.list(fit$summarised),
    varimax = is.null(turned) || is.list(turned) && is_doubles(turned$sdev, k) &&
      is_doubles(turned$turn, k * k) && is_doubles(turned$rotation, d * k)
  )
}

sound_moments_fields <- function(moments) {
  d <- length(moments$mean)
  is_amount <- function(value) is_number(value) && value >= 0
  amounts <- c("n", "weight", "divisor", "weight_unit", "rows", "omitted")
  flags <- c("weighted", "knows_mean")
  c(
    stats::setNames(vapply(moments[amounts], is_amount, NA), amounts),
    stats::setNames(vapply(moments[flags], is_flag, NA), flags),
    mean = is_doubles(moments$mean, d), mean_low = is_doubles(moments$mean_low, d),
    factor = is_double_matrix(moments$factor, d) && !anyNA(moments$factor),
    names = is.null(moments$names) || is.character(moments$names) && length(moments$names) == d,
    aside = is.character(moments$aside)
  )
}
