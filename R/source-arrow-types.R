# Types are told by their text, since asking for the type of a UUID field crashes arrow.
arrow_types <- function(schema) {
  fields <- vapply(schema$fields, function(field) field$ToString(), "")
  sub(" not null$", "", substring(fields, nchar(schema$names) + 3L))
}

# The types that are safe to convert, and how. arrow would give the bits of a halffloat as they are.
arrow_conversions <- function(types) {
  safe <- c(
    plain = "^(u?int[0-9]+|float|double|bool|(large_)?string|null)$",
    plain = "^(decimal(128|256)?|date[0-9]+|time[0-9]+|timestamp|duration)[[(]",
    number = "^halffloat$|^decimal(32|64)\\(", text = "^string_view$",
    factor = "^dictionary<values=((large_)?string|u?int[0-9]+|float|double),",
    plain = "^dictionary<values=string, indices=int(8|16|32)[,>]"
  )
  how <- rep("unread", length(types))
  for (i in seq_along(safe)) how[grepl(safe[i], types)] <- names(safe)[i]
  how
}

# A function from an arrow table with this schema to a data frame. A column that is not safe to
# convert is left unread, and stands in the frame as raw zeros so that it is set aside.
arrow_converter <- function(schema, metadata = schema$metadata) {
  names <- schema$names
  types <- arrow_types(schema)
  how <- arrow_conversions(types)
  # Classed columns that R itself wrote.
  for (j in which(how == "unread" & !startsWith(types, "extension<"))) {
    if (inherits(schema$field(j - 1L)$type, "VctrsExtensionType")) how[j] <- "plain"
  }
  pandas <- pandas_columns(metadata[["pandas"]])
  how[names %in% pandas$periods] <- "unread"
  plain <- which(how == "plain")
  is_shown <- !grepl("^__index_level_[0-9]+__$", names)
  function(table) {
    columns <- stats::setNames(vector("list", length(names)), names)
    columns[plain] <- as.data.frame(table$SelectColumns(plain - 1L))
    for (j in which(how != "plain")) {
      cast <- function(type) as.vector(table$column(j - 1L)$cast(type))
      columns[[j]] <- switch(how[j],
        number = cast(arrow::float64()), text = cast(arrow::utf8()),
        factor = factor(cast(arrow::utf8())), unread = raw(table$num_rows)
      )
    }
    frame <- new_frame(columns[is_shown], .set_row_names(table$num_rows))
    attr(frame, "label_columns") <- pandas$labels
    frame
  }
}

# pandas stores its index, its categories of numbers and its periods as plain numbers, and says
# which they are in the schema's metadata.
pandas_columns <- function(json) {
  if (is.null(json)) {
    return(NULL)
  }
  check_installed("jsonlite", "Reading what pandas wrote")
  about <- jsonlite::parse_json(json)
  entry <- function(name) vapply(about$columns, function(column) toString(column[[name]]), "")
  names <- entry("field_name")
  index <- unlist(Filter(is.character, about$index_columns))
  list(
    labels = c(index, names[entry("pandas_type") == "categorical"]),
    periods = names[startsWith(entry("numpy_type"), "period")]
  )
}
