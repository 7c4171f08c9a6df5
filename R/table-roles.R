# The one rule for what is a measurement, a label, a row counter or a summary
# row. It decides from counts and a few rows, so that data frames, files, chunks
# and Spark can all ask it. A matrix is taken as it stands.

is_measurement_column <- function(column) {
  is.logical(column) || !inherits(column, "factor") && is.numeric(column)
}

# Labels ----------------------------------------------------------------------

# Numbers as people write them: 1,234.5  1 234,5  $12  (3.1)  5%  4.2-
# Java reads this pattern as PCRE does.
written_number <- local({
  mark <- "[,.' \u00a0\u2009\u202f\u2019]"
  paste0(
    "^[-+(' $\u20ac\u00a3\u00a5\u2212\u2013]*",
    "(\\d{1,3}(", mark, "\\d{2,3})*", mark, "\\d{3}|\\d+|(?=[.,]\\d))([.,]\\d*)?",
    "([eE][-+]?\\d+)?[-%)$ \u20ac\u00a0]*$"
  )
})

# These cells count neither as numbers nor as labels. as.numeric() reads the first set.
empty_cells <- c("", " ", "NA", "NaN", "Inf", "-Inf")
gap_marks <- c(empty_cells, "N/A", "n/a", "#N/A", "#DIV/0!", "NULL", "null", "ND", "-", ".", "?")

looks_like_number <- function(text) {
  grepl(written_number, iconv(enc2utf8(text), "UTF-8", "UTF-8"), perl = TRUE)
}

text_to_numbers <- function(text, dec = ".") {
  text <- iconv(text, "latin1", "ASCII", sub = "?")
  suppressWarnings(as.numeric(if (dec == ",") chartr(",.", ".,", text) else text))
}

# Of `filled` cells that are no gap marks, `numbers` look like numbers.
is_mostly_numbers <- function(numbers, filled) {
  numbers > 0 & numbers >= 2 / 3 * filled
}

# The numbers in a text column, or NULL for a label. Numbers with a stray cell
# are an error, since setting them aside would hide a measurement.
numbers_in_text <- function(text, name, dec = ".") {
  # Reading all of a long label would cost more than the fit.
  cells <- if (length(text) > 500L) text[seq.int(1L, length(text), length.out = 500L)] else text
  cells <- cells[!cells %in% c(NA, gap_marks)]
  has_no_word <- !grepl("[A-DF-Za-df-z]", cells, perl = TRUE, useBytes = TRUE)
  if (!any(has_no_word) ||
    !is_mostly_numbers(sum(looks_like_number(cells[has_no_word])), length(cells))) {
    return(NULL)
  }
  numbers <- text_to_numbers(text, dec)
  row <- match(TRUE, is.na(numbers) & !text %in% c(NA, empty_cells))
  if (!is.na(row)) abort_stray_cell(name, text[[row]], row, dec)
  numbers
}

abort_stray_cell <- function(name, cell, row = NULL, dec = ".") {
  abort(
    "Column ", enumerate(name), " is mostly numbers, but ",
    if (!is.null(row)) paste0("row ", format_count(row), " "), "holds ", describe(cell),
    ". Make such cells missing, or plain numbers such as 1234", dec, "5. ",
    "If the column is a label, remove it or make it a factor."
  )
}

# Refuses set-aside columns that hide measurements. Gives the names of the text columns that hold
# nothing but numbers.
check_aside <- function(aside) {
  digits <- NULL
  for (j in seq_along(aside)) {
    column <- .subset2(aside, j)
    if (is.character(column)) {
      if (!is.null(numbers_in_text(unclass(column), names(aside)[j]))) {
        digits <- c(digits, names(aside)[j])
      }
    } else if (is.complex(column) || inherits(column, "data.frame")) {
      abort(
        "Column ", enumerate(names(aside)[j]), " holds ",
        if (is.complex(column)) "complex numbers" else "a data frame",
        ". Split it into plain columns or remove it."
      )
    }
  }
  digits
}

announce_aside <- function(aside, counters, digits = NULL) {
  labels <- names(aside)
  if (length(labels) + length(counters) > 0L) {
    inform(
      "Set aside as ",
      if (length(labels) > 0L) paste0("not numeric: ", enumerate(labels, 10L)),
      if (length(labels) > 0L && length(counters) > 0L) "; as ",
      if (length(counters) > 0L) paste0("row numbers: ", enumerate(counters), " (rename to fit)"),
      ".",
      if (length(digits) > 0L) {
        paste0(" To include ", enumerate(digits), ", convert the text with `as.numeric()`.")
      }
    )
  }
}

# Row counters ----------------------------------------------------------------

# What read.csv(), readr, pandas and Spark call a column without a name, and what
# people call row numbers. Only `key_names` can hardly name a measurement.
made_up_names <- c("X", "X.1", "...1", "Unnamed: 0", "Unnamed..0", "_c0")
key_names <- c("id", "Id", "ID", "Unnamed: 0", "Unnamed..0", "rowid", "row_id", "row_names")
counter_names <- unique(c(
  made_up_names, key_names, "index", "Index", "INDEX", "row", "Row", "ROW", "idx", "Obs",
  "rownames", "Row.names", "__index_level_0__"
))

# fread() calls an unnamed first column V1, which is a measurement only beside a V2.
is_counter_name <- function(names) {
  names %in% c(counter_names, if (length(names) > 1L && !"V2" %in% names) "V1")
}

# Whether n different whole numbers whose range is `span` count rows. They do if they are
# consecutive. Filtering rows leaves holes, so they also do if they are too dense for measurements,
# which would avoid a repeat only with the birthday probability exp(-n^2 / (2 span)). An even grid
# is no such evidence. `pairs` replaces n^2 where repeats were sought only within chunks.
is_row_counter <- function(name, n, span, pairs = n^2) {
  has_holes <- pairs > 10 * span & span %% (n - 1) != 0
  n > 1 & span >= n - 1 & (span == n - 1 | has_holes | name %in% key_names)
}

# The `ranges` of a tally. Columns named in `keep` are no counters.
counter_ranges <- function(table, keep = NULL) {
  ranges <- list()
  for (j in which(is_counter_name(table$names))) {
    values <- table$cells[[j]]
    is_whole <- is.integer(values) || is.double(values) && all(values == trunc(values))
    if (isTRUE(is_whole) && !table$names[j] %in% c(keep, table$names[-j])) {
      ends <- as.double(c(min(values), max(values)))
      is_key <- all(is.finite(ends)) &&
        (!is.unsorted(values, strictly = TRUE) || anyDuplicated(values) == 0L)
      if (is_key) ranges[[table$names[j]]] <- c(ends, as.double(table$n)^2)
    }
  }
  ranges
}

own_counters <- function(table, keep = NULL) {
  if (table$n > 0L) row_counters(list(n = table$n, ranges = counter_ranges(table, keep)))
}

row_counters <- function(tally) {
  counters <- NULL
  for (name in names(tally$ranges)) {
    range <- tally$ranges[[name]]
    if (is_row_counter(name, tally$n, diff(range[1:2]), range[3L])) counters <- c(counters, name)
  }
  counters
}

# Summary rows ----------------------------------------------------------------

summary_words <- c(
  "total", "sum", "mean", "average", "avg", "overall", "summe", "gesamt", "mittelwert", "moyenne"
)
summary_label <- paste0(
  "(?i)^\\W*(grand\\W|sub)?(", paste(summary_words, collapse = "|"), ")[es]?\\b"
)

# A total would pass for one huge observation. A row is a summary if most of its
# cells are the totals of the other rows or, where its label says so, their means.
check_summary_rows <- function(tally) {
  suspects <- summary_suspects(tally)
  for (i in suspects$rows) {
    row <- tally$edges[i, ]
    left_out <- tally$edges[union(i, suspects$named), , drop = FALSE]
    total <- tally$sums - colSums(left_out, na.rm = TRUE)
    others <- tally$counts - colSums(!is.na(left_out))
    digits <- Find(function(digits) all(row == round(row, digits), na.rm = TRUE), 0:2)
    agrees <- suspects$stands_out[i, ] & is_rounded(row, total, digits)
    is_summary <- if (i %in% suspects$named) {
      # Subtotals, or rows left out of the table, put a total off the sum. "Total SA" is a firm.
      is_bare <- length(having(paste0(summary_label, "\\W*$"), tally$labels[i, ])) > 0L
      agrees <- is_rounded(row, total) | is_rounded(row, total / others) |
        is_bare & suspects$stands_out[i, ] & row / total > 0.45
      any(others > 1)
    } else {
      # A few small numbers can add up by chance.
      sum(agrees, na.rm = TRUE) > 1 && max(others) > 2 && sum(others[which(agrees)]) >= 9
    }
    if (is_summary && sum(agrees, na.rm = TRUE) > sum(!is.na(row)) / 2) abort_summary_row(tally, i)
  }
}

# The edge rows that are `named` like a summary, or that mostly exceed all others.
summary_suspects <- function(tally) {
  is_named <- grepl(summary_label, tally$labels, perl = TRUE, useBytes = TRUE)
  named <- NULL
  if (any(is_named)) {
    # A label that repeats is a group's name.
    cells <- paste(col(tally$labels), tally$labels)
    named <- unique(row(tally$labels)[is_named & !cells %in% cells[duplicated(cells)]])
  }
  size <- abs(tally$edges)
  size[is.na(size)] <- 0
  stands_out <- size > 0
  for (j in seq_len(ncol(size))) {
    column <- size[, j]
    stands_out[, j] <- column > max(column[-which.max(column)], 0)
  }
  large <- which(rowSums(stands_out) > ncol(size) / 2)
  list(rows = c(named, large), named = named, stands_out = stands_out)
}

is_rounded <- function(shown, exact, digits = 0:2) {
  matches <- lapply(digits, function(digits) shown == round(exact, digits))
  Reduce(`|`, matches, abs(shown - exact) <= 0.005 * abs(exact))
}

abort_summary_row <- function(tally, i) {
  if (isTRUE(tally$transposed)) {
    abort(
      "Column ", enumerate(tally$labels[i, 1L]), " holds the mean or total of the other columns. ",
      "Remove it, or give a matrix to fit it too."
    )
  }
  labels <- tally$labels[i, ]
  label <- c(grep(summary_label, labels, perl = TRUE, useBytes = TRUE), which(!is_blank(labels)))
  abort(
    if (is.null(tally$rows)) "A row" else paste("Row", format_count(tally$rows[i])),
    if (length(label) > 0L) paste0(" (", describe(labels[[label[1L]]]), ")"),
    " holds the mean or total of the other rows. Remove it, or give a matrix to fit it too."
  )
}
