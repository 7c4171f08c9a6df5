# Each signal pastes its arguments, so users' text is never read as a format.

abort <- function(...) {
  stop(errorCondition(paste0(...), class = "princax_error"))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "princax_warning"))
}

inform <- function(...) {
  condition <- list(message = paste0(..., "\n"), call = NULL)
  class(condition) <- c("princax_message", "message", "condition")
  message(condition)
}

# Runs `code`, and gives an error that is not ours our class, a `context` and some `advice`.
explain_errors <- function(code, context, advice = NULL) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "princax_error")) {
      abort(context, ": ", trimws(conditionMessage(error)), advice)
    }
  })
}

# For a preliminary fit, whose warnings the final one gives again.
without_warnings <- function(code) {
  suppressWarnings(code, classes = "princax_warning")
}

# "`a`, `b` and 3 more"
enumerate <- function(names, most = 5L) {
  shown <- encodeString(as.character(names[seq_len(min(most, length(names)))]))
  shown <- paste0("`", shown, "`", collapse = ", ")
  hidden <- length(names) - most
  if (hidden > 0L) paste0(shown, " and ", format_count(hidden), " more") else shown
}

# "column `a`", or "columns 2, 5" where there are no names
name_columns <- function(names, positions) {
  listed <- if (is.null(names) || any(is_blank(names[positions]))) {
    gsub("`", "", enumerate(positions), fixed = TRUE)
  } else {
    enumerate(names[positions])
  }
  paste(if (length(positions) == 1L) "column" else "columns", listed)
}

name_rows <- function(positions) {
  sub("column", "row", name_columns(NULL, positions), fixed = TRUE)
}

format_count <- function(count) {
  if (length(count) == 1L && abs(count) < 1000) {
    return(as.character(count))
  }
  format(count, big.mark = ",", decimal.mark = ".", scientific = FALSE, trim = TRUE)
}

# "1 row", "1,200 rows"
count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, if (count != 1) "s")
}

# What a user passed, short enough for a message.
describe <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.atomic(value) && length(value) == 1L && !is.object(value)) {
    if (is.character(value)) encodeString(value, quote = "\"") else format(value, digits = 15L)
  } else if (is.numeric(dim(value))) {
    kind <- if (is.array(value) && !is.object(value)) paste(mode(value), class(value)[1L])
    paste("a", paste(dim(value), collapse = " x "), c(kind, class(value))[1L])
  } else if (is.vector(value)) {
    paste0("a ", mode(value), if (is.atomic(value)) " vector", " of length ", length(value))
  } else {
    paste0("an object of class ", class(value)[1L], " and length ", length(value))
  }
}
