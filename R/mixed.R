#' Factors beside numbers
#'
#' `pca(x, scale = TRUE, factors = "include")` fits factor and text columns
#' beside the numbers. This is factor analysis of mixed data, and the variances
#' are those of `FactoMineR::FAMD()`.
#'
#' Each level becomes a column of 0 and 1 named `factor=level`, centred and
#' divided by the root of the level's share of the rows. A factor of m levels
#' then adds m - 1 to the total variance, and at most 1 to any component, as one
#' scaled number does. The loadings, [variables()] and [fitted()] have a column
#' or row for each level. The maps draw each level at the mean of its rows, which
#' `associations(fit, levels = TRUE)` lists.
#'
#' New rows may hold the levels as text or as a factor in any order, and a level
#' that the fit has not seen is an error. So is an identifier: a column with a
#' level for each row, or with over 20 levels and fewer than two rows to each. A
#' missing level is a gap, which `missing = "omit"` drops and [addNA()] turns into
#' a level. Dates stay set aside. The data must be a data frame in memory, or one
#' file, and can have at most 2,000 levels in all.
#'
#' @references The scaling follows the source of `FactoMineR::FAMD()`.
#' @examples
#' fit <- pca(iris, scale = TRUE, factors = "include")
#' fit
#' predict(fit, iris[c(1, 51, 101), ], k = 2)
#' @name mixed_columns
NULL

most_levels <- 2000L

check_mixed_request <- function(center, scale, missing) {
  if (!isTRUE(center) || !isTRUE(scale)) {
    abort("Levels have no units to compare. Use `scale = TRUE` and `center = TRUE` with factors.")
  }
  if (missing == "impute") {
    abort("Levels cannot be imputed. Use `missing = \"omit\"`, or `addNA()` on the factors.")
  }
}

# The table with the levels of its factors as columns, but for the factors named in `keep`.
include_levels <- function(table, keep) {
  is_factor <- function(column) (is.factor(column) || is.character(column)) && is.null(dim(column))
  factors <- Filter(is_factor, as.list(table$aside)[!names(table$aside) %in% keep])
  check_unique_names(names(factors))
  levels <- Map(function(column, name) {
    column <- if (is.factor(column)) droplevels(column) else factor(column, sort_text(column))
    count <- nlevels(column)
    filled <- sum(!is.na(column))
    if (count == 0L) abort("Column ", enumerate(name), " is empty. Remove it.")
    if (count == filled || count > max(20L, filled / 2)) {
      abort(
        "Column ", enumerate(name), " has ", count_of(count, "level"), " in ",
        count_of(filled, "row"), ", so it identifies rows. Remove it, or make it the row names."
      )
    }
    levels(column)
  }, factors, names(factors))
  if (sum(lengths(levels)) > most_levels) {
    abort(
      "The factors have over ", format_count(most_levels), " levels, most of them in ",
      enumerate(names(which.max(lengths(levels)))), ". Merge rare levels, or remove that column."
    )
  }
  with_indicators(table, levels, "x")
}

# In an order that no locale changes.
sort_text <- function(text) {
  sort(unique(text), method = "radix")
}

indicator_names <- function(levels) {
  paste0(rep(names(levels), lengths(levels)), "=", unlist(levels, use.names = FALSE))
}

# Appends an indicator column for each of `levels`, a named list with the levels of each factor.
with_indicators <- function(table, levels, argument) {
  if (length(levels) == 0L || all(indicator_names(levels) %in% table$names)) {
    return(table)
  }
  given <- c(table$aside, if (is.list(table$cells)) table$cells)
  indicators <- Map(function(known, name) {
    column <- given[[name]]
    if (is.null(column)) abort("`", argument, "` lacks the factor ", enumerate(name), ".")
    codes <- match(column, known)
    unseen <- unique(as.character(column[is.na(codes) & !is.na(column)]))
    if (length(unseen) > 0L) {
      abort(
        "In `", argument, "`, ", enumerate(name), " has the level ", enumerate(unseen),
        ", which the fit has not seen. It knows ", enumerate(known), "."
      )
    }
    lapply(seq_along(known), `==`, codes)
  }, levels, names(levels))
  names <- c(table$names, indicator_names(levels))
  cells <- stats::setNames(c(table$cells, unlist(indicators, recursive = FALSE)), names)
  table[c("cells", "d", "names", "levels")] <- list(cells, length(cells), names, levels)
  table
}

indicator_columns <- function(levels, d) {
  count <- sum(lengths(levels))
  d - count + seq_len(count)
}

# Gives an indicator whose level has the share p the variance 1 - p.
scale_levels <- function(standard, levels, totals) {
  if (is.null(levels)) {
    return(standard)
  }
  columns <- setdiff(indicator_columns(levels, length(standard$scale)), standard$constant)
  standard$scale[columns] <- sqrt(standard$center[columns] * totals$weight / totals$divisor)
  c(standard, list(levels = levels))
}

# Where the maps draw the levels: the mean score `x` of each one's rows, which is its covariance
# with the scores over its share. `column` is its row of the loadings. NULL without factors.
level_positions <- function(fit) {
  levels <- fit$standard$levels
  if (is.null(levels)) {
    return(NULL)
  }
  column <- indicator_columns(levels, nrow(fit$rotation))
  slopes <- fit$rotation[column, , drop = FALSE]
  covariances <- scale_columns(score_covariances(fit, slopes, length(fit$sdev)), fit$sdev)
  list(
    variable = rep(names(levels), lengths(levels)), level = unlist(levels, use.names = FALSE),
    column = column, x = covariances / fit$scale[column]
  )
}
