# A key turns a layer's `key` column into colours: a factor into one colour and
# shape for each level, numbers into a ramp.

# Okabe and Ito's colours for colour-blind readers come first. Twelve colours
# and five shapes pair up differently for every group that a legend can hold.
group_colours <- c(
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#E3D326",
  "#882255", "#332288", "#999933", "#7FD4C1"
)
group_shapes <- c(16L, 17L, 15L, 18L, 8L)
most_groups <- 20L

group_key <- function(values, title = NULL) {
  count <- nlevels(values)
  is_plain <- length(values) > crowd_size && count <= length(group_colours)
  list(
    title = title, values = values, labels = plot_text(levels(values)),
    colours = rep_len(group_colours, count),
    shapes = rep_len(if (is_plain) 16L else group_shapes, count)
  )
}

# Groups that no legend could tell apart merge, and are grey like missing ones.
label_key <- function(values, title) {
  groups <- factor(values, exclude = c(NA, if (is.double(values)) NaN))
  sizes <- tabulate(groups, nlevels(groups))
  kept <- seq_along(sizes)
  if (length(kept) > most_groups) kept <- sort(order(-sizes)[seq_along(group_colours)])
  merged <- length(sizes) - length(kept)
  codes <- match(as.integer(groups), kept, nomatch = length(kept) + 1L)
  codes[is.na(groups)] <- length(kept) + (merged > 0L) + 1L
  rest <- c(if (merged > 0L) paste(format_count(merged), "others"), if (anyNA(groups)) "(missing)")
  levels <- make.unique(c(levels(groups)[kept], rest))
  key <- group_key(structure(codes, levels = levels, class = "factor"), title)
  key$rest <- length(kept) + seq_along(rest)
  key$colours[key$rest] <- inks[["absent"]]
  key$shapes[key$rest] <- c(if (merged > 0L) 16L, if (anyNA(groups)) 1L)
  key
}

ramp_key <- function(values, title) {
  known <- is.finite(values)
  if (!any(known) || min(values[known]) == max(values[known])) {
    return(label_key(values, title))
  }
  limits <- range(values[known])
  breaks <- pretty(limits, n = 4L)
  inside <- breaks >= limits[1L] & breaks <= limits[2L]
  breaks <- if (sum(inside) < 2L) limits else breaks[inside]
  list(
    title = title, values = replace(as.double(values), !known, NA), limits = as.double(limits),
    breaks = as.double(breaks), labels = format(breaks, trim = TRUE),
    # The last of these colours is too pale for white paper.
    colours = grDevices::hcl.colors(12L, "viridis")[-12L]
  )
}

is_ramp <- function(key) {
  !is.null(key$limits)
}

key_colours <- function(key, values) {
  if (!is_ramp(key)) {
    return(key$colours[as.integer(values)])
  }
  ramp <- grDevices::colorRampPalette(key$colours, space = "Lab")(256L)
  colours <- ramp[1 + round(255 * (values - key$limits[1L]) / diff(key$limits))]
  replace(colours, is.na(colours), inks[["absent"]])
}

# The key for the fitted rows, or NULL for one colour.
row_key <- function(fit, colour, col, data) {
  if (isFALSE(colour)) {
    return(NULL)
  }
  title <- NULL
  if (is.null(colour)) {
    colour <- default_group_column(fit$aside)
    if (is.null(colour) || !(is.null(col) || is_palette_for(col, fit$aside[[colour]]))) {
      return(NULL)
    }
  }
  if (is_string(colour)) title <- plot_text(colour)
  values <- row_values(fit, colour, data, "colour")
  is_amount <- is.numeric(values) || inherits(values, c("Date", "POSIXct", "difftime"))
  if (is_amount) ramp_key(values, title) else label_key(values, title)
}

is_string <- function(value) {
  is.character(value) && length(value) == 1L
}

is_palette_for <- function(col, groups) {
  length(col) > 1L && length(col) == nlevels(factor(groups))
}

# The first set-aside column that reads as a grouping and not as row labels.
default_group_column <- function(aside) {
  is_grouping <- function(column) {
    if (!is.factor(column) && !is.character(column)) {
      return(FALSE)
    }
    count <- sum(!is.na(unique(column)))
    count >= 2L && count <= min(length(group_colours), length(column) / 2)
  }
  position <- Position(is_grouping, aside)
  if (!is.na(position)) names(aside)[position]
}

# One value for each fitted row, from a column's name or from a vector.
row_values <- function(fit, values, data, argument) {
  if (is_string(values)) values <- named_column(fit, values, data, argument)
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  values <- without_omitted(as_plain_numbers(values), fit)
  if (!is.atomic(values) || length(values) != nrow(fit$x)) {
    abort(
      "`", argument, "` must be a column's name or one value for each of ",
      count_of(nrow(fit$x), "row"), ", not ", describe(values), "."
    )
  }
  values
}

named_column <- function(fit, name, data, argument) {
  if (name %in% colnames(data)) {
    align_rows(fit, data, "data")
    return(if (is.data.frame(data)) data[[name]] else data[, name])
  }
  if (!name %in% names(fit$aside)) {
    abort(
      "`", argument, "` names ", enumerate(name), ", which is no set-aside column",
      if (!is.null(fit$aside)) paste0(" (the fit has ", enumerate(names(fit$aside)), ")"),
      ". Give its values, or give the table that holds it as `data`."
    )
  }
  fit$aside[[name]]
}

# A vector as long as the original data loses the rows that the fit omitted.
without_omitted <- function(values, fit) {
  rows <- find_fitted_rows(fit, length(values))
  if (length(rows) %in% c(0L, length(values))) values else values[rows]
}
