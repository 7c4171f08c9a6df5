# A fit is a plain list that anyone can edit or load from a file. So each use begins here, which
# brings it to the current layout and checks that its parts still agree.
open_fit <- function(fit) {
  if (!inherits(fit, "princax_pca") || !is.list(fit)) {
    abort("`fit` must be a result of `princax::pca()`, not ", describe(fit), ".")
  }
  version <- .subset2(fit, "format_version")
  if (!identical(version, fit_format_version)) {
    check_format_version(version, fit_format_version, "fit")
    if (version < 2L) fit <- migrate_fit_1(fit)
  }
  check_fit_fields(fit)
  fit
}

check_fit_fields <- function(fit, has_parts = TRUE) {
  unsound <- cpp_unsound_field(fit, has_parts)
  if (nzchar(unsound)) abort_edited(unsound, "fit")
}

# Version 1 had the documented fields and no record of its method, which is read off them here.
migrate_fit_1 <- function(old) {
  check_fit_fields(old, has_parts = FALSE)
  is_own_scale <- is.numeric(old$scale) && all(old$column_sdev == old$scale | old$column_sdev == 0)
  request <- new_request(
    center = if (is.null(old$center_low)) old[["center"]] else TRUE,
    scale = if (is_own_scale) TRUE else old$scale,
    missing = if (is.null(old$imputed)) "fail" else "impute"
  )
  standard <- c(old[standard_fields], knows_mean = !isFALSE(old$summarised$knows_mean))
  rows <- new_rows(old$n, old$weights, old$aside, old$omitted, old$imputed, old$summarised)
  before <- old$varimax
  if (is.null(before)) {
    basis <- new_basis(old, whole = inherits(old, "prcomp"))
    return(new_fit(new_method(request), standard, rows, basis, old))
  }
  basis <- new_basis(c(before[c("sdev", "rotation")], old[c("total_sdev", "solver")]), FALSE)
  rotated <- turned_fit(new_fit(new_method(request), standard, rows, basis), before$turn, "varimax")
  derive_fit(rotated, scores = old)
}
