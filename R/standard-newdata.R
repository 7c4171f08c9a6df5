# New rows as a table with the fit's columns. A formula's functions are looked
# up from `env`, since the fit keeps no environment.
newdata_table <- function(fit, newdata, env, argument = "newdata") {
  # `$` on a classed list looks for a method each time, which one row would feel.
  fit <- unclass(fit)
  check_known_mean(fit$standard)
  if (is_measurement_column(newdata) && length(newdata) > 0L && length(dim(newdata)) < 2L) {
    newdata <- matrix(as_plain_numbers(newdata), nrow = 1L, dimnames = list(NULL, names(newdata)))
  }
  if (!is.null(fit$recipe)) newdata <- follow_recipe(fit$recipe, newdata, env, argument)
  axes <- fit$rotation
  table <- as_table(newdata, argument)
  if (!is.null(fit$standard$levels)) table <- with_indicators(table, fit$standard$levels, argument)
  align_table(table, dimnames(axes)[[1L]], dim(axes)[1L], argument)
}
