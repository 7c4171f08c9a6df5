predict_stream <- function(fit, stream, how) {
  if (isTRUE(fit$standard$transposed)) abort_needs_rows("transpose = TRUE")
  if (!is.null(how$condition) && !is.character(how$condition)) {
    abort("For rows that come in chunks, `condition` must name their columns.")
  }
  read_scores <- function() {
    parts <- list(first_columns(fit$rotation, how$k)[0L, , drop = FALSE])
    walk_stream(stream, NULL, function(chunk, weights) {
      parts[[length(parts) + 1L]] <<- predict_rows(fit, chunk, how)
    })
    do.call(rbind, parts)
  }
  scores <- read_scores()
  if (!stream$ordered && !is_same_reading(scores, read_scores(), max(abs(scores), 0))) {
    abort_unsteady("gives other rows, or another order, each time")
  }
  scores
}

# A second reading gives the fit all that it would know of rows in memory. Each score and its
# labels come from that one reading, and the fingerprints show that it has the fitted rows.
add_scores <- function(fit, stream, request, first) {
  second <- new_fingerprints(first$probe())
  parts <- list()
  walk_stream(stream, request$weights, function(chunk, weights) {
    table <- chunk_table(chunk, weights)
    second$add(table)
    parts[[length(parts) + 1L]] <<- score_chunk(fit, table, request$missing)
  })
  field <- function(name) lapply(parts, `[[`, name)
  aside <- bind_labels(field("aside"))
  check_same_rows(first$values(), second$values(), aside)
  x <- do.call(rbind, field("x"))
  is_kept <- unlist(field("is_kept"))
  if (!all(is_kept)) rownames(x) <- row_ids(x, which(is_kept))
  derive_fit(
    fit,
    rows = new_rows(fit$n, unlist(field("weights")), aside, which(!is_kept)),
    scores = list(x = x, residual_norm = unlist(field("residual_norm")))
  )
}

score_chunk <- function(fit, table, missing) {
  names <- rownames(fit$rotation)
  # chunk_table() put zeros in the columns that this chunk has no value for.
  table$cells[table$names %in% table$empty] <- list(rep(NA, table$n))
  table <- set_aside(table, setdiff(table$names, names))
  table <- align_table(table, names, nrow(fit$rotation), "chunk")
  is_kept <- !seq_len(table$n) %in% if (missing == "omit") usable_rows(table, missing)$omitted
  kept <- which(is_kept)
  rows <- select_rows(table, kept)
  rows["row_names"] <- list(table$row_names[kept])
  c(
    if (rows$n > 0L) project(fit, rows, residuals = TRUE),
    list(is_kept = is_kept, weights = table$weights[kept], aside = frame_rows(table$aside, kept))
  )
}

# The set-aside columns that every chunk has, but for those that were not read. A reader may type a
# column differently in each chunk: logical where it is empty, integer where 32 bits will do.
bind_labels <- function(frames) {
  names <- Reduce(intersect, lapply(frames, function(frame) names(Filter(Negate(is.raw), frame))))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    pieces <- lapply(frames, `[[`, name)
    is_wide <- vapply(pieces, inherits, NA, "integer64")
    if (any(is_wide)) pieces <- lapply(pieces, bit64::as.integer64)
    is_empty <- vapply(pieces, is.logical, NA)
    model <- pieces[[which.min(is_empty)]]
    pieces[is_empty] <- lapply(pieces[is_empty], function(piece) model[piece + NA_integer_])
    if (!all(vapply(pieces, is.factor, NA))) {
      pieces <- lapply(pieces, function(piece) if (is.factor(piece)) as.character(piece) else piece)
    }
    do.call(c, pieces)
  })
  if (length(names) > 0L) new_frame(columns)
}

# A row's fingerprint is its projection on one arbitrary axis. Unlike a hash it allows for rounding,
# which differs between two runs of a parallel query. `add(table)` takes each chunk.
new_fingerprints <- function(probe = NULL) {
  parts <- list()
  add <- function(table) {
    if (is.null(probe)) probe <<- new_probe(table)
    cells <- align_table(table, probe$names, length(probe$axis), "chunk")
    values <- cpp_project(cells, probe$standard, probe$axis, FALSE)$x[, 1L]
    if (!is.null(table$weights)) values <- values + log(table$weights)
    parts[[length(parts) + 1L]] <<- replace(unname(values), !is.finite(values), 0)
  }
  list(add = add, probe = function() probe, values = function() unlist(parts))
}

# The first rows give each column a rough centre and scale, so that all count alike.
new_probe <- function(table) {
  is_unsettled <- table$names %in% c(table$empty, names(table$tally$ranges))
  if (!all(is_unsettled)) table <- select_columns(table, which(!is_unsettled))
  cells <- unname(table_matrix(table, seq_len(min(table$n, 1000L))))
  cells[!is.finite(cells)] <- 0
  center <- cpp_robust_columns(cells, 0.5)$center
  spread <- colMeans(abs(shift_columns(cells, center)))
  scale <- pmax(spread, 1e-6 * abs(center))
  standard <- list(center = center, scale = replace(scale, scale == 0, 1), column_sdev = spread)
  list(names = table$names, standard = standard, axis = cbind(2 + sin(seq_len(table$d)^2)))
}

check_same_rows <- function(first, second, aside) {
  if (is_same_reading(first, second)) {
    return(invisible())
  }
  if (!is_same_reading(sort(first), sort(second))) abort_unsteady("changed between two readings")
  if (is.null(aside) || anyDuplicated(aside) > 0L) {
    abort_unsteady("gives its rows in another order each time, and no label tells them apart")
  }
}

is_same_reading <- function(first, second, size = 1 + abs(first)) {
  length(first) == length(second) && all(abs(first - second) <= 1e-8 * size)
}

abort_unsteady <- function(fault) {
  abort(
    "The source ", fault, ", so the scores could not be matched to rows. Give a copy that stays ",
    "as it is: for a query, the result of `dplyr::compute()`."
  )
}
