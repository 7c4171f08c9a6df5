# Spark is driven through its JVM classes, so its workers need no R. Columns are
# renamed by position first, and users' names never enter a query.

# The table's `rows` with columns c1, c2, ..., their own `names`, and which of them are `numeric`
# and which `text`.
open_spark_table <- function(table) {
  rows <- sparklyr::spark_dataframe(table)
  names <- as.character(sparklyr::invoke(rows, "columns"))
  rows <- sparklyr::invoke(rows, "toDF", as.list(spark_column(seq_along(names))))
  types <- vapply(sparklyr::sdf_schema(rows), `[[`, "", "type", USE.NAMES = FALSE)
  numeric <- grepl("^(Double|Float|Long|Integer|Short|Byte|Boolean|Decimal)Type", types)
  list(rows = rows, names = names, numeric = numeric, text = types == "StringType")
}

spark_column <- function(positions) {
  sprintf("c%d", positions)
}

sql_double <- function(numbers) {
  sprintf("(%.17eD)", numbers)
}

# In hexadecimal, text needs no escapes, whose rules are a setting of the session.
sql_text <- function(text) {
  bytes <- lapply(enc2utf8(text), charToRaw)
  sprintf("string(X'%s')", vapply(bytes, paste, "", collapse = ""))
}

# NULL becomes NaN, so that one test finds both.
sql_cell <- function(positions) {
  sprintf("coalesce(double(%s), double('NaN'))", spark_column(positions))
}

sql_array <- function(cells) {
  paste0("array(", paste(cells, collapse = ", "), ")")
}

spark_select <- function(rows, expressions) {
  sparklyr::invoke(rows, "selectExpr", as.list(unname(expressions)))
}

# Named aggregates, as a list.
spark_aggregate <- function(rows, expressions) {
  row <- sparklyr::invoke(spark_select(rows, expressions), "first")
  stats::setNames(as.list(row), names(expressions))
}

spark_call <- function(rows, class, method, ...) {
  class <- paste0("org.apache.spark.", class)
  sparklyr::invoke_static(sparklyr::spark_connection(rows), class, method, ...)
}

spark_new <- function(rows, class, ...) {
  sparklyr::invoke_new(sparklyr::spark_connection(rows), paste0("org.apache.spark.", class), ...)
}

jvm_column <- function(rows, expression) {
  spark_call(rows, "sql.functions", "expr", expression)
}

jvm_array <- function(rows, vector) {
  spark_call(rows, "ml.functions", "vector_to_array", vector, "float64")
}

# Adds the column `vector`, an MLlib vector of these SQL expressions.
with_vector <- function(rows, cells) {
  vector <- spark_call(rows, "ml.functions", "array_to_vector", jvm_column(rows, sql_array(cells)))
  sparklyr::invoke(rows, "withColumn", "vector", vector)
}

# Adds the column `product`, which is `vector` times a matrix. A PCAModel does
# just that, with BLAS, where SQL would need a term for every entry.
with_product <- function(rows, matrix) {
  entries <- spark_new(rows, "ml.linalg.DenseMatrix", nrow(matrix), ncol(matrix), as.list(matrix))
  unused <- spark_new(rows, "ml.linalg.DenseVector", as.list(numeric(ncol(matrix))))
  model <- spark_new(rows, "ml.feature.PCAModel", "princax", entries, unused)
  sparklyr::invoke(
    model, "%>%", list("set", "k", ncol(matrix)), list("setInputCol", "vector"),
    list("setOutputCol", "product"), list("transform", rows)
  )
}

# The sum over rows of v v', for the vector v in `column`. MLlib's covariance
# would take three passes and no weights; this is PySpark's way to its Gramian.
spark_cross_product <- function(rows, column, size) {
  rows <- spark_select(rows, c("0L AS index", column))
  rows <- spark_call(rows, "mllib.util.MLUtils", "convertVectorColumnsFromML", rows, list(column))
  entries <- sparklyr::invoke(
    spark_new(rows, "mllib.api.python.PythonMLLibAPI"), "%>%",
    list("createIndexedRowMatrix", rows, 1L, as.integer(size)), list("computeGramianMatrix"),
    list("toArray")
  )
  matrix(as.double(entries), size, size)
}

# The weighted `mean`, the `min` and the `max` of each entry of `vector`.
spark_vector_statistics <- function(rows, weight) {
  metrics <- c("mean", "min", "max")
  summarizer <- spark_call(rows, "ml.stat.Summarizer", "metrics", as.list(metrics))
  summary <- sparklyr::invoke(
    summarizer, "summary", jvm_column(rows, "vector"), jvm_column(rows, weight)
  )
  arrays <- lapply(metrics, function(metric) {
    jvm_array(rows, sparklyr::invoke(summary, "getField", metric))
  })
  row <- sparklyr::invoke(rows, "%>%", list("select", arrays), list("first"))
  stats::setNames(lapply(row, as.double), metrics)
}
