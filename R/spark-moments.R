spark_column_limit <- 2000L

#' @export
as_source.tbl_spark <- function(x) { # nolint: object_name_linter.
  new_source(
    fit = function(request) fit_spark(x, request),
    add_to = function(moments, weights, missing) {
      merge_moments(moments, summarise_spark(x, weights, missing), "chunk")
    },
    predict = function(fit, how) predict_spark(fit, x, how$k, how$whiten)
  )
}

fit_spark <- function(table, request) {
  check_outside_missing(request$missing)
  if (!is.null(request$k)) check_count(request$k, "k")
  if (isTRUE(request$scores)) {
    abort("`scores = TRUE` would bring every row to R. `predict(fit, table)` keeps them in Spark.")
  }
  fit_moments(add_rows(new_moments(), table, request$weights, request$missing), request)
}

summarise_spark <- function(table, weights, missing) {
  if (!is.null(weights) && !is.character(weights)) abort_unordered_weights()
  explain_reader_errors(
    summarise_spark_rows(choose_spark_columns(open_spark_table(table), weights), missing),
    "Spark failed"
  )
}

# Adds the positions of the `measured` columns and of the `weight` column.
choose_spark_columns <- function(source, weights) {
  measured <- which(source$numeric)
  if (!is.null(weights)) {
    source$weight <- measured[locate_weights(weights, source$names[measured])]
    measured <- setdiff(measured, source$weight)
  }
  if (length(measured) > spark_column_limit) {
    abort(
      "A Spark table may have at most ", format_count(spark_column_limit), " numeric columns, not ",
      format_count(length(measured)), ". Select fewer, or write it to Parquet and fit the files."
    )
  }
  aside <- sapply(source$names[!source$numeric], function(name) NA, simplify = FALSE)
  check_fit_columns(
    list(d = length(measured), names = source$names[measured], aside = if (length(aside)) aside)
  )
  announce_aside(aside)
  c(source, list(measured = measured))
}

summarise_spark_rows <- function(source, missing) {
  d <- length(source$measured)
  cells <- sql_cell(source$measured)
  weight <- if (is.null(source[["weight"]])) "1D" else sql_cell(source$weight)
  # Spark ranks NaN above every number.
  checked <- c(weight, if (missing == "omit") cells)
  omitted <- sprintf("isnan(array_max(%s))", sql_array(checked))
  used <- sprintf("%s > 0 AND NOT %s", weight, omitted)
  census <- spark_census(source, weight, used, omitted)
  if (census$omitted > 0 && missing == "fail") abort_missing(NULL, NULL)
  if (census$rows == 0) {
    return(new_moments())
  }
  moments <- new_moments(
    names = source$names[source$measured], aside = source$names[!source$numeric],
    rows = census$rows, omitted = census$omitted,
    weighted = !is.null(source[["weight"]]), mean = numeric(d), mean_low = numeric(d),
    factor = matrix(0, 0L, d)
  )
  if (census$used == 0) {
    return(moments)
  }
  rows <- sparklyr::invoke(source$rows, "filter", used)
  weight <- paste(weight, "/", sql_double(census$largest))
  totals <- weight_totals(NULL, census$used)
  if (moments$weighted) totals <- spark_weight_totals(rows, weight)
  moments[names(totals)] <- totals
  moments$weight_unit <- census$largest

  statistics <- spark_vector_statistics(with_vector(rows, cells), weight)
  check_spark_cells(statistics, moments$names)
  measured <- spark_factor(rows, cells, weight, statistics)
  moments[names(measured)] <- measured
  moments
}

# One pass that counts the rows and checks the weights and the text columns.
spark_census <- function(source, weight, used, omitted) {
  text <- spark_column(which(source$text))
  filled <- sprintf("nullif(%s, '')", text)
  number <- sprintf("try_cast(%s AS double)", text)
  census <- spark_aggregate(source$rows, c(
    rows = "double(count(*))", used = sprintf("double(count_if(%s))", used),
    omitted = sprintf("double(count_if(%s))", omitted),
    largest = sprintf("max(if(%s, %s, 0D))", used, weight), smallest = sprintf("min(%s)", weight),
    stats::setNames(
      sprintf(
        "if(count(%s) >= count(%s) * 2 / 3, min(if(%s IS NULL, %s, NULL)), NULL)",
        number, filled, number, filled
      ),
      text
    )
  ))
  for (j in which(source$text)) {
    cell <- census[[spark_column(j)]]
    if (is.character(cell) && !is.na(cell)) {
      abort(
        "Column ", enumerate(source$names[j]), " is mostly numbers, but holds ", describe(cell),
        ". Correct that cell and cast the column to double, or remove the column."
      )
    }
  }
  if (isTRUE(census$smallest < 0) || isTRUE(census$largest == Inf)) {
    wrong <- if (census$smallest < 0) census$smallest else Inf
    abort("`weights` must be finite and not negative, but a row has ", describe(wrong), ".")
  }
  census
}

# As weight_totals(). With the rows of the largest weight, 1, counted apart, the
# sum over pairs of rows does not cancel.
spark_weight_totals <- function(rows, weight) {
  sums <- spark_aggregate(spark_select(rows, paste(weight, "AS w")), c(
    n = "double(count(*))", top = "double(count_if(w = 1))", rest = "sum(if(w < 1, w, 0D))",
    squares = "sum(if(w < 1, w * w, 0D))"
  ))
  total <- sums$top + sums$rest
  pairs <- sums$top * (sums$top - 1 + 2 * sums$rest) + (sums$rest^2 - sums$squares)
  list(n = sums$n, weight = total, divisor = pairs / total)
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
