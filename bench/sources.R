# Times the sources beyond memory beside their peers; docs/sources.md shows the result.
#   tools/test-sources Rscript bench/sources.R [JOB...]
# The jobs are named at the end. Linux only, for the peak memory.
library(princax)

d <- 50L
chunk_rows <- 50000L
chunk_count <- 40L

# Ten factors of falling size, noise, and means between -10 and 10.
make_rows <- function(n) {
  mixing <- matrix(rnorm(10L * d), 10L) * 3 / 1:10
  x <- matrix(rnorm(n * 10L), n) %*% mixing + rnorm(n * d, sd = 0.5)
  colnames(x) <- paste0("v", seq_len(d))
  x + rep(seq(-10, 10, length.out = d), each = n)
}

set.seed(1)
chunk <- make_rows(chunk_rows)

best_time <- function(run, times = 3L) {
  min(replicate(times, system.time(run())[["elapsed"]]))
}

report <- function(job, seconds, comparison) {
  cat(sprintf("| %s | %.2f s | %s |\n", job, seconds, comparison))
}

against <- function(peer, peer_seconds, seconds) {
  sprintf("%s %.2f s (%.1fx)", peer, peer_seconds, peer_seconds / seconds)
}

# Seconds and peak resident megabytes of a fit in a fresh R.
measure_alone <- function(setup, source) {
  code <- c(
    setup, sprintf("seconds <- system.time(princax::pca(%s))[['elapsed']]", source),
    "peak <- grep('VmHWM', readLines('/proc/self/status'), value = TRUE)",
    "cat(seconds, as.numeric(gsub('[^0-9]', '', peak)) / 1024)"
  )
  script <- tempfile()
  writeLines(code, script)
  as.list(stats::setNames(
    scan(text = system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE), quiet = TRUE),
    c("seconds", "peak")
  ))
}

bench_csv <- function() {
  path <- tempfile(fileext = ".csv")
  on.exit(unlink(path))
  data.table::setDTthreads(0L)
  rows <- as.data.frame(signif(chunk, 6L))
  for (i in seq_len(chunk_count)) data.table::fwrite(rows, path, append = i > 1L)
  seconds <- best_time(function() pca(path))
  peer <- best_time(function() prcomp(data.table::fread(path)), 1L)
  job <- sprintf("CSV, 2,000,000 x 50, %.0f MB, with scores", file.size(path) / 1e6)
  report(job, seconds, against("`fread` + `prcomp`", peer, seconds))
}

bench_update <- function() {
  # Distinct copies, so that no chunk is still in the cache.
  chunks <- lapply(seq_len(chunk_count), function(i) chunk + i / chunk_count)
  seconds <- best_time(function() pca(Reduce(update, chunks, pca_moments())))
  path <- tempfile()
  writeBin(as.vector(t(chunk)), path)
  peer <- system2(
    Sys.getenv("PRINCAX_PYTHON"), c("bench/incremental_pca.py", path, d, chunk_count),
    stdout = TRUE
  )
  comparison <- against("IncrementalPCA", as.numeric(peer), seconds)
  report("`update()`, 40 chunks of 50,000 x 50", seconds, comparison)
}

# Chunks that are too short or too sparse to pool, beside the same rows in memory.
bench_chunks <- function(job, make_chunk, counts) {
  for (count in counts) {
    chunks <- replicate(count, make_chunk(), simplify = FALSE)
    seconds <- best_time(function() pca(Reduce(update, chunks, pca_moments()), 10L), 1L)
    rows <- chunks
    while (length(rows) > 1L) {
      rows <- lapply(split(rows, ceiling(seq_along(rows) / 4)), do.call, what = rbind)
    }
    whole <- best_time(function() pca(rows[[1L]], 10L, scores = FALSE), 1L)
    size <- paste(format(dim(rows[[1L]]), big.mark = ",", trim = TRUE), collapse = " x ")
    report(paste0(job, ", ", size), seconds, sprintf("in memory %.2f s", whole))
  }
}

sparse_chunk <- function(n, d) {
  count <- n * d / 100
  places <- lapply(c(n, d), sample.int, count, replace = TRUE)
  Matrix::sparseMatrix(places[[1L]], places[[2L]], x = rexp(count), dims = c(n, d))
}

# One file, read once and ten times. `source` is the code that opens `paths`.
bench_parquet <- function(job, source) {
  path <- tempfile(fileext = ".parquet")
  on.exit(unlink(path))
  rows <- arrow::as_arrow_table(as.data.frame(chunk))
  rows <- do.call(arrow::concat_tables, rep(list(rows), chunk_count))
  arrow::write_parquet(rows, path, chunk_size = 100000L, use_dictionary = FALSE)
  links <- replicate(10L, tempfile(fileext = ".parquet"))
  file.symlink(path, links)
  for (copies in c(1L, 10L)) {
    setup <- c(paste("paths <-", deparse1(links[seq_len(copies)])), paste("x <-", source))
    run <- measure_alone(c("invisible(loadNamespace('arrow'))", setup), "x")
    size <- paste0(", ", 2L * copies, ",000,000 x 50")
    report(paste0(job, size), run$seconds, sprintf("peak %.0f MB", run$peak))
  }
}

bench_duckdb <- function() {
  columns <- toString(sprintf("random() AS v%d", 1:20))
  runs <- lapply(c(1000000L, 5000000L), function(n) {
    query <- deparse1(sprintf("SELECT %s FROM range(%d)", columns, n))
    setup <- sprintf("x <- dplyr::tbl(DBI::dbConnect(duckdb::duckdb()), dplyr::sql(%s))", query)
    measure_alone(setup, "x")
  })
  report(
    "DuckDB, 5,000,000 x 20", runs[[2L]]$seconds,
    sprintf("peak %.0f MB; %.0f MB for a fifth of the rows", runs[[2L]]$peak, runs[[1L]]$peak)
  )
}

bench_database <- function() {
  columns <- toString(sprintf("random() * 1e-18 AS v%d", seq_len(d)))
  servers <- c(
    RSQLite = "RSQLite::SQLite()",
    RPostgres = sprintf(
      "RPostgres::Postgres(), host = '127.0.0.1', port = %s, user = 'princax', dbname = 'postgres'",
      Sys.getenv("PRINCAX_POSTGRES_PORT")
    )
  )
  for (driver in names(servers)) {
    runs <- lapply(c(250000L, 750000L), function(n) {
      query <- paste(
        "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i <", n, ")",
        "SELECT", columns, "FROM r"
      )
      measure_alone(
        sprintf("connection <- DBI::dbConnect(%s)", servers[[driver]]),
        sprintf("DBI::dbSendQuery(connection, %s)", deparse(query))
      )
    })
    report(
      paste0(driver, ", 750,000 x 50"), runs[[2L]]$seconds,
      sprintf("peak %.0f MB; %.0f MB for a third of the rows", runs[[2L]]$peak, runs[[1L]]$peak)
    )
  }
}

bench_spark <- function() {
  config <- sparklyr::spark_config()
  config[c("spark.ui.enabled", "sparklyr.connect.enablehivesupport")] <- list("false", FALSE)
  home <- Sys.getenv("PRINCAX_SPARK_HOME")
  spark <- suppressWarnings(sparklyr::spark_connect("local[2]", home, config = config))
  on.exit(sparklyr::spark_disconnect(spark))
  folder <- tempfile()
  dir.create(folder)
  paths <- file.path(folder, paste0(1:10, ".parquet"))
  for (path in paths) arrow::write_parquet(as.data.frame(chunk), path)
  table <- sparklyr::spark_read_parquet(spark, "rows", folder, memory = TRUE)
  peer <- best_time(function() sparklyr::ml_pca(table), 2L)
  seconds <- best_time(function() pca(table), 2L)
  report("Spark `local[2]`, 500,000 x 50, cached", seconds, against("`ml_pca()`", peer, seconds))
  dependent <- dplyr::mutate(table, v1 = dplyr::sql("v2 + v3"))
  seconds <- best_time(function() pca(dependent), 1L)
  report("The same with a dependent column", seconds, "one more pass")
}

benches <- list(
  csv = bench_csv, update = bench_update,
  rows = function() bench_chunks("Single rows", function() t(rnorm(3000L)), c(1000L, 10000L)),
  wide = function() bench_chunks("Sparse chunks", function() sparse_chunk(100, 6e4), c(10L, 100L)),
  tall = function() bench_chunks("Sparse chunks", function() sparse_chunk(1e4, 2000), c(10L, 100L)),
  parquet = function() bench_parquet("Parquet", "paths"),
  dataset = function() {
    bench_parquet("Filtered data set", "dplyr::filter(arrow::open_dataset(paths), v1 > -99)")
  },
  duckdb = bench_duckdb, database = bench_database, spark = bench_spark
)
chosen <- commandArgs(trailingOnly = TRUE)
cat("| Job | princax | Beside it |\n|---|---|---|\n")
for (bench in if (length(chosen) > 0L) benches[chosen] else benches) bench()
