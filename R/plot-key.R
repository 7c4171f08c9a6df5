# A key turns a column of the layers into `styles`, such as `col` and `pch`. The marks and the
# legend both read them there, so the two cannot differ.
#   A factor  has one style for each of its `levels`. Those in `rest`, such as "(missing)", are
#             no groups of the user's.
#   Numbers   have a ramp of colours between their `limits`.

# Okabe and Ito's colours for colour-blind readers come first. Twelve colours
# and five shapes pair up differently for every group that a legend can hold.
group_colours <- c(
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#E3D326",
  "#882255", "#332288", "#999933", "#7FD4C1"
)
group_shapes <- c(16L, 17L, 15L, 18L, 8L, 1L, 2L, 0L, 5L, 6L, 3L, 7L, 9L, 11:14)
most_groups <- 20L

new_key <- function(values, title = NULL, col = group_colours, pch = NULL, rest = NULL) {
  list(
    title = title, values = values, levels = levels(values), labels = plot_text(levels(values)),
    styles = lapply(without_nulls(list(col = col, pch = pch)), rep_len, nlevels(values)),
    rest = rest
  )
}

coded_factor <- function(codes, levels) {
  structure(as.integer(codes), levels = make.unique(levels), class = "factor")
}

# Groups that no legend could tell apart merge, and are grey like missing ones.
group_key <- function(values, title) {
  groups <- factor(values, exclude = c(NA, if (is.double(values)) NaN))
  sizes <- tabulate(groups, nlevels(groups))
  kept <- seq_along(sizes)
  if (length(kept) > most_groups) kept <- sort(order(-sizes)[seq_along(group_colours)])
  merged <- length(sizes) - length(kept)
  codes <- match(as.integer(groups), kept, nomatch = length(kept) + 1L)
  codes[is.na(groups)] <- length(kept) + (merged > 0L) + 1L
  rest <- c(if (merged > 0L) paste(format_count(merged), "others"), if (anyNA(groups)) "(missing)")
  is_plain <- length(values) > crowd_size && length(kept) <= length(group_colours)
  shapes <- rep_len(group_shapes[if (is_plain) 1L else 1:5], length(kept))
  new_key(
    coded_factor(codes, c(levels(groups)[kept], rest)), title,
    col = c(rep_len(group_colours, length(kept)), rep(inks[["absent"]], length(rest))),
    pch = c(shapes, if (merged > 0L) 16L, 1L), rest = length(kept) + seq_along(rest)
  )
}

# The last of viridis' colours is too pale for white paper.
ramp_key <- function(values, title, limits = range(values[is.finite(values)]),
                     col = grDevices::hcl.colors(12L, "viridis")[-12L]) {
  breaks <- pretty(limits, n = 4L)
  inside <- breaks >= limits[1L] & breaks <= limits[2L]
  breaks <- if (sum(inside) < 2L) limits else breaks[inside]
  list(
    title = title, values = replace(as.double(values), !is.finite(values), NA),
    limits = as.double(limits), breaks = as.double(breaks), labels = format(breaks, trim = TRUE),
    styles = list(col = col)
  )
}

is_ramp <- function(key) {
  !is.null(key$limits)
}

# The styles of marks that have these values.
key_styles <- function(key, values) {
  if (!is_ramp(key)) {
    return(lapply(key$styles, `[`, match(levels(values), key$levels)[values]))
  }
  ramp <- grDevices::colorRampPalette(key$styles$col, space = "Lab")(256L)
  col <- ramp[1 + round(255 * (values - key$limits[1L]) / diff(key$limits))]
  list(col = replace(col, is.na(col), inks[["absent"]]))
}

# The key with only the entries that some mark has, or NULL if it styles nothing.
drawn_key <- function(key, column, layers) {
  if (is.null(key$styles$col) && is.null(key$styles$pch)) {
    return(NULL)
  }
  if (is_ramp(key)) {
    return(key)
  }
  codes <- lapply(layers, function(layer) {
    as.integer(layer$data[[column]])[is.finite(layer$data$x + layer$data$y)]
  })
  is_drawn <- tabulate(unlist(codes, use.names = FALSE), length(key$levels)) > 0L
  key[c("levels", "labels")] <- lapply(key[c("levels", "labels")], `[`, is_drawn)
  key$styles <- lapply(key$styles, `[`, is_drawn)
  key
}
