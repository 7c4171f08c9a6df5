# The rule of table-roles.R, with its evidence gathered by Spark.

spark_column_limit <- 2000L

# Adds the positions of the `measured` columns, the `weight` column and the row `counters`.
choose_spark_columns <- function(source, weights) {
  measured <- which(source$numeric)
  if (!is.null(weights)) {
    source$weight <- measured[locate_weights(weights, source$names[measured])]
    measured <- setdiff(measured, source$weight)
  }
  source$counters <- spark_counters(source, measured[is_counter_name(source$names[measured])])
  source$measured <- setdiff(measured, source$counters)
  d <- length(source$measured)
  if (d > spark_column_limit) {
    abort(
      "A Spark table may have at most ", format_count(spark_column_limit), " numeric columns, not ",
      format_count(d), ". Select fewer, or write it to Parquet and fit the files."
    )
  }
  aside <- stats::setNames(nm = source$names[!source$numeric])
  check_fit_columns(list(d = d, aside = if (length(aside) > 0L) aside))
  announce_aside(aside, source$names[source$counters])
  source
}

spark_counters <- function(source, candidates) {
  Filter(function(j) {
    whole <- sprintf("if(%1$s = rint(%1$s) AND abs(%1$s) < 1e300D, %1$s, NULL)", sql_cell(j))
    found <- spark_aggregate(spark_select(source$rows, paste(whole, "AS x")), c(
      n = "double(count(*))", different = "double(count(DISTINCT x))",
      span = "coalesce(max(x) - min(x), 0D)"
    ))
    found$different == found$n && is_row_counter(source$names[j], found$n, found$span)
  }, candidates)
}

# The named `aggregates`. The same pass checks the text columns and looks for a row of totals.
spark_census <- function(source, aggregates) {
  text <- spark_column(which(source$text))
  probed <- sql_cell(utils::head(source$measured, probed_columns))
  filled <- sprintf("nanvl(%s, NULL)", probed)
  matches <- sprintf("%s RLIKE %s", text, sql_text(summary_label))
  is_summary <- paste(c("false", matches), collapse = " OR ")
  census <- spark_aggregate(source$rows, c(
    aggregates, stats::setNames(sql_stray_cell(text), text),
    sums = sql_array(sprintf("coalesce(sum(%s), 0D)", filled)),
    counts = sql_array(sprintf("double(count(%s))", filled)),
    top = sprintf("max_by(%s, abs(%s))", sql_array(probed), filled[1L]),
    named = sprintf("double(count_if(%s))", is_summary)
  ))
  for (j in which(source$text)) {
    cell <- as.character(unlist(census[[spark_column(j)]]))
    if (cell[3L] != "" && is_mostly_numbers(as.double(cell[1L]), as.double(cell[2L]))) {
      abort_stray_cell(source$names[j], cell[3L])
    }
  }
  named <- if (census$named %in% 1:10) {
    rows <- sparklyr::invoke(source$rows, "filter", is_summary)
    labels <- sql_array(sprintf("coalesce(%s, '')", text))
    spark_aggregate(rows, c(
      edges = sprintf("flatten(collect_list(%s))", sql_array(probed)),
      labels = sprintf("flatten(collect_list(%s))", labels)
    ))
  }
  if (census$rows > 2) check_spark_summary_rows(census, named, length(probed), length(text))
  census
}

# For each text column: its cells that look like numbers, those that are no gap marks, and one that
# is no number, or "".
sql_stray_cell <- function(text) {
  sprintf(
    paste(
      "array(string(count_if(%1$s RLIKE %2$s)), string(count_if(%1$s NOT IN (%3$s))),",
      "coalesce(min(if(%1$s IN (%4$s) OR try_cast(%1$s AS double) IS NOT NULL, NULL, %1$s)), ''))"
    ),
    text, sql_text(written_number), toString(sql_text(gap_marks)), toString(sql_text(empty_cells))
  )
}

# Spark's rows have no first and last, so the suspects are those named like totals, and the largest.
check_spark_summary_rows <- function(census, named, d, label_count) {
  numbers <- function(values) as.double(unlist(values))
  edges <- matrix(numbers(named$edges), ncol = d, byrow = TRUE)
  labels <- matrix(as.character(unlist(named$labels)), nrow(edges), label_count, byrow = TRUE)
  top <- numbers(census$top)
  if (length(top) == d && !any(apply(edges, 1L, identical, top))) {
    edges <- rbind(edges, top)
    labels <- rbind(labels, matrix("", 1L, label_count))
  }
  check_summary_rows(list(
    edges = edges, labels = labels, sums = numbers(census$sums), counts = numbers(census$counts)
  ))
}
