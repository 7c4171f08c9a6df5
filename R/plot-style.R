# From the arguments of plot() or autoplot() to a styled figure.

figure_makers <- function() {
  list(
    scree = scree_figure, cumulative = cumulative_figure, scores = scores_figure,
    pairs = pairs_figure, loadings = loadings_figure, biplot = biplot_figure,
    circle = circle_figure, axes = axes_figure, outliers = outliers_figure,
    contributions = contributions_figure, associations = associations_figure
  )
}

figure_maker <- function(type) {
  maker <- screeplot_maker(type)
  if (!is.null(maker)) {
    return(maker)
  }
  makers <- figure_makers()
  check_choice(type, names(makers), "type")
  makers[[type]]
}

# The types of prcomp()'s plots, which people shorten as in `type = "l"`; NULL for others.
screeplot_maker <- function(type) {
  if (is_string(type)) list(scree_figure, elbow_figure)[[pmatch(type, c("barplot", "lines"))]]
}

frame_arguments <- c("main", "sub", "xlab", "ylab", "xlim", "ylim", "asp")
mark_arguments <- c("col", "pch", "cex", "lwd", "lty", "opacity")

# Each argument goes to the figure's maker, its frame, its marks or its legend. Those named in
# `passed` are left for the renderer, as the figure's `settings`.
make_figure <- function(fit, maker, arguments, env, passed = character()) {
  fit <- open_fit(fit)
  own <- setdiff(names(formals(maker)), c("fit", "env"))
  arguments <- resolve_colour(without_nulls(arguments), fit, "colour" %in% own)
  graphical <- c(frame_arguments, mark_arguments, "legend", "legend_title", passed)
  check_plot_arguments(arguments, own, graphical)
  given <- function(names) arguments[intersect(names, names(arguments))]
  # A factor of symbols is a second grouping, and gets its own key.
  if (is.factor(arguments[["pch"]]) && is.null(arguments[["shape"]])) {
    arguments$shape <- arguments[["pch"]]
  }
  call_arguments <- c(list(fit), given(own), if ("env" %in% names(formals(maker))) list(env = env))
  figure <- do.call(maker, call_arguments, quote = TRUE)
  figure[names(given(frame_arguments))] <- given(frame_arguments)
  style <- given(c(mark_arguments, "bg"))
  if (!is.null(figure$layers$main$row)) style <- lapply(style, without_omitted, fit)
  figure <- style_legend(style_marks(figure, style), arguments[["legend"]], arguments$legend_title)
  c(figure, list(settings = given(passed)))
}

# `color` is `colour`. So is a `col` that holds groups, while a `colour` that
# names one colour and no column is `col`.
resolve_colour <- function(arguments, fit, takes_colour) {
  names <- sub("^color$", "colour", methods::allNames(arguments))
  position <- which(names %in% c("col", "colour"))
  if (length(position) == 1L) {
    value <- arguments[[position]]
    if (is_string(value)) {
      columns <- c(names(fit$aside), colnames(arguments[["data"]]))
      if (value %in% columns) {
        names[position] <- "colour"
      } else if (are_colours(value)) {
        names[position] <- "col"
      }
    } else if (takes_colour && length(value) > 1L && !are_colours(value)) {
      names[position] <- "colour"
    }
  }
  stats::setNames(arguments, names)
}

are_colours <- function(col) {
  if (is.numeric(col)) {
    return(all(col >= 0, na.rm = TRUE))
  }
  is.character(col) && !inherits(try(grDevices::col2rgb(unique(col)), silent = TRUE), "try-error")
}

check_plot_arguments <- function(arguments, own, graphical) {
  if (any(is_blank(names(arguments)))) {
    abort("There is an unnamed argument too many. Name it or remove it.")
  }
  unknown <- setdiff(names(arguments), c(own, graphical))
  if (length(unknown) > 0L) {
    abort(
      "This plot has no argument ", enumerate(unknown), ". Besides graphical ones such as ",
      "`main`, it takes ", enumerate(setdiff(own, graphical), most = 15L), ". ",
      "Is `type` right?"
    )
  }
  for (name in intersect(names(arguments), names(plot_argument_rules))) {
    rule <- plot_argument_rules[[name]]
    if (!rule$holds(arguments[[name]])) {
      abort("`", name, "` must be ", rule$wanted, ", not ", describe(arguments[[name]]), ".")
    }
  }
}

plot_argument_rules <- local({
  rule <- function(wanted, holds) list(wanted = wanted, holds = holds)
  are_numbers <- function(x) is.numeric(x) && length(x) > 0L && all(is.finite(x))
  limits <- rule("two finite numbers", function(x) are_numbers(x) && length(x) == 2L)
  size <- rule("positive", function(x) are_numbers(x) && all(x > 0))
  fraction <- rule("a number from 0 to 1", function(x) is_number(x) && x >= 0 && x <= 1)
  flag <- rule("TRUE or FALSE", function(x) is_flag(x))
  list(
    xlim = limits, ylim = limits, cex = size, lwd = size,
    axes = flag, ann = flag, frame.plot = flag, levels = flag, parallel = flag, eigenvalues = flag,
    legend = rule('TRUE, FALSE, "right" or "bottom"', function(x) {
      is_flag(x) || (is_string(x) && x %in% c("right", "bottom"))
    }),
    legend_title = rule("one or two strings", function(x) is.character(x) && length(x) %in% 1:2),
    asp = rule("a positive number or NA", function(x) identical(x, NA) || (is_number(x) && x > 0)),
    log = rule('"x", "y", "xy" or ""', function(x) is_string(x) && grepl("^[xy]{0,2}$", x)),
    col = rule("colours", function(x) length(x) > 0L && are_colours(x)),
    opacity = fraction, scale = fraction,
    data = rule("a data frame or a matrix", function(x) length(dim(x)) == 2L)
  )
})

# The styles that can tell groups apart, for each kind of main layer.
group_styles <- list(points = c("col", "pch", "bg"), line = c("col", "lty"), bars = "col")

# A style goes to a key where it follows that key's groups, and otherwise to the marks.
style_marks <- function(figure, style) {
  if (is.factor(style$pch)) style$pch <- as.integer(style$pch)
  if (is.numeric(style$col)) style$col <- with_opacity(style$col, 1)
  main <- figure$layers$main
  for (name in intersect(names(style), group_styles[[main$kind]])) {
    column <- if (name == "pch" && !is.null(figure$keys$shape_key)) "shape_key" else "key"
    key <- figure$keys[[column]]
    if (is.null(key) || (is_ramp(key) && name != "col")) next
    grouped <- style_by_group(style[[name]], key, name, max(main$row, 0L))
    figure$keys[[column]]$styles[[name]] <- grouped
    if (!is.null(grouped)) style[[name]] <- NULL
  }
  restyle <- function(layers, names, style) {
    for (name in intersect(names, names(layers))) layers[[name]][names(style)] <- style
    layers
  }
  # As in stats::biplot(), the second of two values is for the arrows.
  pairs <- if (!is.null(figure$layers[["arrows"]])) names(style)[lengths(style) == 2L]
  layers <- restyle(figure$layers, c("arrows", "arrows_labels"), lapply(style[pairs], `[`, 2L))
  style[pairs] <- lapply(style[pairs], `[`, 1L)
  figure$layers <- restyle(layers, c("main", "main_dots", "main_labels"), style)
  figure
}

# One value for each entry of the key, or NULL where the `n` rows have values that differ within
# a group, which no key could show.
style_by_group <- function(values, key, name, n) {
  if (is_ramp(key)) {
    return(rep_len(values, max(length(values), 2L)))
  }
  groups <- key$levels[setdiff(seq_along(key$levels), key$rest)]
  styles <- key$styles[[name]]
  if (all(groups %in% names(values))) {
    values <- values[groups]
  } else if (length(values) == n && n > length(groups)) {
    codes <- as.integer(key$values)[seq_len(n)]
    by_group <- values[match(seq_along(key$levels), codes)]
    if (!identical(unname(by_group[codes]), unname(values))) {
      return(NULL)
    }
    return(unname(if (is.null(styles)) by_group else ifelse(is.na(by_group), styles, by_group)))
  }
  # Entries such as "(missing)" keep their own look, unless symbols and letters would mix.
  if (mode(styles) != mode(values) || length(values) == length(key$levels)) groups <- key$levels
  c(rep_len(values, length(groups)), styles[-seq_along(groups)])
}

style_legend <- function(figure, place, titles) {
  keys <- without_nulls(Map(drawn_key, figure$keys, names(figure$keys), list(figure$layers)))
  for (i in seq_len(min(length(keys), length(titles)))) keys[[i]]["title"] <- titles[i]
  if (is.character(place)) figure$legend <- place
  if (isFALSE(place) || length(keys) == 0L) figure$legend <- character()
  replace(figure, "keys", list(keys))
}

with_opacity <- function(col, opacity) {
  parts <- grDevices::col2rgb(col, alpha = TRUE)
  grDevices::rgb(parts[1L, ], parts[2L, ], parts[3L, ], parts[4L, ] * opacity, maxColorValue = 255)
}

# A fixed shuffle by multiples of the golden ratio, so that no group of a sorted table hides the
# others. Rare groups go on top.
drawing_order <- function(n, groups) {
  order(is_rare(n, groups) + (seq_len(n) * 0.6180339887498949) %% 1)
}

is_rare <- function(n, groups) {
  if (is.factor(groups)) (tabulate(groups) < n / 100)[groups] else logical(n)
}
