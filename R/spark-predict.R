# A lazy Spark table of the columns that the fit does not use, and the scores.
predict_spark <- function(fit, table, how) {
  k <- how$k
  needs <- c(
    "a formula" = !is.null(fit$recipe), "factors" = fit$method$options$factors == "include",
    "`condition`" = !is.null(fit$standard$condition) || !is.null(how$condition),
    "`transpose`" = isTRUE(fit$standard$transposed), "`unshrink`" = isTRUE(how$unshrink)
  )
  if (any(needs)) {
    abort(
      "Spark cannot score rows with ", names(needs)[needs][1L],
      ". Fit plain numeric columns, or `collect()` the rows."
    )
  }
  check_known_mean(fit$standard)
  source <- open_spark_table(table)
  positions <- spark_fit_columns(fit, source)
  others <- setdiff(seq_along(source$names), positions)
  axes <- shown_scores(fit, principal(fit)$rotation, k)
  taken <- source$names[others][toupper(source$names[others]) %in% colnames(axes)]
  if (length(taken) > 0L) {
    abort("`newdata` already has the column ", enumerate(taken), ". Rename or remove it.")
  }
  if (how$whiten) axes <- scale_columns(axes, 1 / fit$sdev[seq_len(k)])

  rows <- with_product(with_vector(source$rows, sql_standardised(fit, positions)), axes)
  array <- jvm_array(rows, jvm_column(rows, "product"))
  rows <- sparklyr::invoke(rows, "withColumn", "scores", array)
  scores <- sprintf("nanvl(scores[%d], NULL)", seq_len(k) - 1L)
  rows <- spark_select(rows, c(spark_column(others), scores))
  names <- c(source$names[others], colnames(axes))
  sparklyr::sdf_register(sparklyr::invoke(rows, "toDF", as.list(names)))
}

# The positions of the fit's columns, from a table whose only row holds each column's position.
spark_fit_columns <- function(fit, source) {
  numeric <- which(source$numeric)
  aside <- stats::setNames(nm = source$names[!source$numeric])
  table <- new_table(t(numeric), c(1L, length(numeric)), list(NULL, source$names[numeric]), aside)
  as.vector(align_table(table, rownames(fit$rotation), nrow(fit$rotation), "newdata")$cells)
}

sql_standardised <- function(fit, positions) {
  cells <- sql_cell(positions)
  fill <- fit$standard$fill
  if (!is.null(fill)) cells <- sprintf("nanvl(%s, %s)", cells, sql_double(fill))
  for (centre in Filter(is.numeric, fit[c("center", "center_low")])) {
    cells <- sprintf("(%s - %s)", cells, sql_double(centre))
  }
  if (is.numeric(fit$scale)) cells <- paste(cells, "/", sql_double(fit$scale))
  cells[fit$constant] <- paste("0D *", cells[fit$constant])
  cells
}
