stream_source <- function(stream) {
  new_source(
    fit = function(request) fit_stream(stream, request),
    add_to = function(moments, weights, missing) add_stream(moments, stream, weights, missing),
    predict = function(fit, how) predict_stream(fit, stream, how)
  )
}

predict_stream <- function(fit, stream, how) {
  if (!stream$ordered) {
    abort(
      "The rows of this table have no fixed order, so its scores could not be matched to them. ",
      "Give the result of `collect()`, or of `DBI::dbSendQuery()` with an ORDER BY."
    )
  }
  parts <- list(first_columns(fit$rotation, how$k)[0L, , drop = FALSE])
  walk_stream(stream, NULL, function(chunk, weights, rows_before) {
    if (NROW(chunk) > 0L) parts[[length(parts) + 1L]] <<- predict_rows(fit, chunk, how)
  })
  do.call(rbind, parts)
}

fit_stream <- function(stream, request) {
  check_outside_missing(request$missing)
  if (!is.null(request$k)) check_count(request$k, "k")
  if (isTRUE(request$scores) && !stream$repeatable) {
    abort(
      "`scores = TRUE` needs a second reading, and this source can be read only once. ",
      "Use `predict()` on each chunk afterwards."
    )
  }
  moments <- add_stream(new_moments(), stream, request$weights, request$missing)
  if (moments$omitted > 0) announce_omitted(moments$omitted, moments$rows)
  fit <- fit_moments(moments, request)
  if (isTRUE(request$scores)) add_scores(fit, moments, stream, request) else fit
}

# A second reading gives the fit all that it would know of rows in memory.
add_scores <- function(fit, moments, stream, request) {
  parts <- list()
  walk_stream(stream, request$weights, function(chunk, weights, rows_before) {
    table <- chunk_table(chunk, weights, moments$aside)
    if (table$n > 0L) {
      table <- align_table(table, moments$names, length(moments$mean), "chunk")
      part <- score_chunk(fit, table, request$missing)
      part$omitted <- part$omitted + as.integer(rows_before)
      parts[[length(parts) + 1L]] <<- part
    }
  })
  field <- function(name) lapply(parts, `[[`, name)
  x <- do.call(rbind, field("x"))
  if (NROW(x) != moments$rows - moments$omitted) {
    abort("The source changed between its two readings. Fit a copy that stays as it is.")
  }
  omitted <- unlist(field("omitted"))
  if (length(omitted) > 0L) rownames(x) <- row_ids(x, seq_len(moments$rows)[-omitted])
  derive_fit(
    fit,
    rows = new_rows(fit$n, unlist(field("weights")), bind_labels(field("aside")), omitted),
    scores = list(x = x, residual_norm = unlist(field("residual_norm")))
  )
}

score_chunk <- function(fit, table, missing) {
  omitted <- if (missing == "omit") usable_rows(table, missing)$omitted else integer()
  kept <- setdiff(seq_len(table$n), omitted)
  rows <- if (length(omitted) > 0L) as_table(table_matrix(table, kept)) else table
  projected <- if (rows$n > 0L) project(fit, rows, residuals = TRUE)
  list(
    x = projected$x, residual_norm = projected$residual_norm, weights = table$weights[kept],
    omitted = omitted, aside = table$aside[kept, , drop = FALSE]
  )
}

# The set-aside columns that every chunk has.
bind_labels <- function(frames) {
  shared <- Reduce(intersect, lapply(frames, names))
  if (length(shared) > 0L) do.call(rbind, c(lapply(frames, `[`, shared), make.row.names = FALSE))
}
