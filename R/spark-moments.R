#' @export
as_source.tbl_spark <- function(x) { # nolint: object_name_linter.
  check_installed("sparklyr", "Using a Spark table")
  add_to <- function(moments, weights, missing) {
    if (!is.null(weights) && !is.character(weights)) abort_unordered_weights()
    added <- explain_errors(summarise_spark(x, weights, missing), "Spark failed")
    merge_moments(moments, added, "chunk")
  }
  fit <- function(request) {
    check_summary_request(request, "`predict(fit, table)` computes the scores in Spark.")
    fit_moments(add_rows(new_moments(), x, request$weights, request$missing), request)
  }
  predict <- function(fit, how) explain_errors(predict_spark(fit, x, how), "Spark failed")
  new_source(fit, add_to, predict)
}

#' @export
as_source.tbl_pyspark <- function(x) { # nolint: object_name_linter.
  abort(
    "A Spark Connect table cannot make the JVM calls that princax needs. Use a classic ",
    "`sparklyr::spark_connect()`, or write the table to Parquet and give the files."
  )
}

summarise_spark <- function(table, weights, missing) {
  source <- choose_spark_columns(open_spark_table(table), weights)
  cells <- sql_cell(source$measured)
  weight <- if (is.null(weights)) "1D" else sql_cell(source$weight)
  # Spark ranks NaN above every number.
  omitted <- sprintf("isnan(array_max(%s))", sql_array(c(weight, if (missing == "omit") cells)))
  used <- sprintf("%s > 0 AND NOT %s", weight, omitted)
  census <- spark_census(source, c(
    rows = "double(count(*))", used = sprintf("double(count_if(%s))", used),
    omitted = sprintf("double(count_if(%s))", omitted),
    largest = sprintf("max(if(%s, %s, 0D))", used, weight), smallest = sprintf("min(%s)", weight)
  ))
  if (isTRUE(census$smallest < 0)) abort_weight(census$smallest, "a row")
  if (isTRUE(census$largest == Inf)) abort_weight(Inf, "a row")
  if (census$omitted > 0 && missing == "fail") abort_missing(NULL, NULL)
  moments <- new_moments(
    n = census$used, rows = census$rows, omitted = census$omitted, d = length(cells),
    names = source$names[source$measured], aside = source$names[!source$numeric],
    counters = source$names[source$counters], weighted = !is.null(weights)
  )
  if (census$used > 0) {
    rows <- sparklyr::invoke(source$rows, "filter", used)
    weight <- paste(weight, "/", sql_double(census$largest))
    totals <- weight_totals(NULL, moments$n)
    if (moments$weighted) totals <- spark_weight_totals(rows, weight)
    statistics <- spark_vector_statistics(with_vector(rows, cells), weight)
    check_spark_cells(statistics, moments$names)
    moments$pooled <- c(
      totals[c("weight", "divisor")], list(weight_unit = census$largest),
      spark_factor(rows, cells, weight, statistics)
    )
  }
  moments
}

# As weight_totals(), for weights whose largest is 1.
spark_weight_totals <- function(rows, weight) {
  sums <- spark_aggregate(spark_select(rows, paste(weight, "AS w")), c(
    top = "double(count_if(w = 1))", rest = "sum(if(w < 1, w, 0D))",
    squares = "sum(if(w < 1, w * w, 0D))"
  ))
  totals_of_sums(1, sums$top - 1 + sums$rest, sums$top - 1 + sums$squares)
}

check_spark_cells <- function(statistics, names) {
  infinite <- which(statistics$max == Inf | statistics$min == -Inf)
  if (length(infinite) > 0L) {
    abort(
      "`x` has an infinite value in ", name_columns(names, infinite),
      ". Correct it, or make it NULL."
    )
  }
  if (anyNA(statistics$mean)) abort_missing(names, which(is.na(statistics$mean)))
}

# The `mean`, `mean_low` and `factor` of the rows. Cells are shifted and scaled
# into [-1, 1] first, so that no offset cancels and no square overflows. A last
# column of ones makes the cross-product hold the sums too.
spark_factor <- function(rows, cells, weight, statistics) {
  shift <- pmin(pmax(statistics$mean, statistics$min), statistics$max)
  reach <- pmax(statistics$max - shift, shift - statistics$min)
  # Spark multiplies three times as fast as it divides, and a power of two is exact.
  unit <- 2^pmin(pmax(ceiling(log2(reach)), -1000), 1000)
  scaled <- sprintf("(%s - %s) * %s", cells, sql_double(shift), sql_double(1 / unit))
  rows <- spark_select(rows, c("*", sprintf("sqrt(%s) AS root", weight)))
  rows <- with_vector(rows, c(paste(scaled, "* root"), "root"))

  first <- spark_covariance(rows, "vector", length(cells))
  factor <- refine_factor(first$covariance, function(axes) {
    centring <- rbind(cbind(axes, 0), c(-first$mean %*% axes, 1))
    spark_covariance(with_product(rows, centring), "product", ncol(axes))$covariance
  })
  c(split_mean(shift, first$mean * unit), list(factor = scale_columns(factor, unit)))
}

spark_covariance <- function(rows, column, d) {
  sums <- spark_cross_product(rows, column, d + 1L)
  means <- sums[seq_len(d), , drop = FALSE] / sums[d + 1L, d + 1L]
  mean <- means[, d + 1L]
  list(mean = mean, covariance = means[, seq_len(d), drop = FALSE] - tcrossprod(mean))
}

# A covariance resolves the small components of nearly dependent columns badly.
# Rotated onto the axes found so far, each such component is a column of its own
# and keeps its own precision. `covariance_on(axes)` measures those columns.
refine_factor <- function(covariance, covariance_on) {
  root <- covariance_root(covariance)
  factor <- root$factor
  spread <- factor_spread(factor)
  divisor <- replace(spread, spread == 0, 1)
  resolved <- is_resolved(covariance, spread > 0)
  for (pass in 1:2) {
    if (resolved) break
    axes <- svd(scale_columns(factor, 1 / divisor), nu = 0L)$v
    rotated <- covariance_on(axes / divisor)
    factor <- cpp_product(covariance_root(rotated)$factor, axes * spread, FALSE, TRUE)
    # Below this size even a covariance errs by less than the promise allows.
    resolved <- is_resolved(rotated, diag(rotated) > 1e-18)
  }
  factor
}

# Long sums err by about 1e-12, which is 1e-8 of an eigenvalue of this size.
is_resolved <- function(covariance, counted) {
  if (sum(counted) < 2L) {
    return(TRUE)
  }
  values <- covariance_root(covariance[counted, counted])$values
  min(values) >= 1e-4 * max(values)
}
