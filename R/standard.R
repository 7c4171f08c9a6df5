# A standard says how raw cells become the centred and scaled matrix, through the
# `recipe` of a formula where there is one. A published covariance may not know its means.
#
# `statistics` has each column's `mean`, the `mean_low` that rounding took from it, and its
# `spread`, the root of the weighted mean squared deviation. With `missing = "mean"` it also has the
# positions of the `empty` columns, and the standard keeps the means as the `fill` of gaps.
new_standard <- function(statistics, totals, request, names, recipe = NULL, knows_mean = TRUE) {
  mean <- statistics$mean
  d <- length(mean)
  center <- request$center
  center_low <- NULL
  spread <- statistics$spread
  if (isTRUE(center)) {
    center <- mean
    center_low <- statistics$mean_low
    names(center) <- names
  } else {
    if (!isFALSE(center)) center <- per_column(center, "center", names, d)
    # Mod() is hypot(), whose squares do not overflow.
    spread <- Mod(complex(real = spread, imaginary = (mean - center) + statistics$mean_low))
  }
  column_sdev <- spread * sqrt(totals$weight / totals$divisor)
  names(column_sdev) <- names

  empty <- statistics$empty
  if (length(empty) > 0L && !identical(request$scale, "binomial")) {
    warn("There is no value in ", name_columns(names, empty), ", so the fit takes no part of it.")
  }
  scaling <- column_scales(request$scale, statistics, spread, column_sdev)
  column_sdev[scaling$constant] <- 0
  standard <- list(
    center = center, center_low = center_low, scale = scaling$scale, constant = scaling$constant,
    column_sdev = column_sdev, recipe = recipe, knows_mean = knows_mean
  )
  if (!is.null(empty)) standard$fill <- mean
  standard
}

# The `scale` of each column, and the positions of the `constant` ones, which count as zero.
column_scales <- function(scale, statistics, spread, column_sdev) {
  names <- names(column_sdev)
  constant <- integer()
  if (isTRUE(scale)) {
    scale <- column_sdev
    constant <- which(spread <= 2 * .Machine$double.eps * abs(statistics$mean))
    constant <- constant[!constant %in% statistics$empty]
    if (length(constant) > 0L) {
      warn(
        "Cannot scale the constant ", name_columns(names, constant), ", which ",
        if (length(constant) == 1L) "contributes" else "contribute", " nothing to the fit."
      )
    }
    scale[c(constant, statistics$empty)] <- 1
  } else if (is.character(scale)) {
    scale <- binomial_scale(statistics, names)
    constant <- which(unname(scale) == 0)
    scale[constant] <- 1
  } else if (!isFALSE(scale)) {
    scale <- per_column(scale, "scale", names, length(spread))
    wrong <- which(scale <= 0)
    if (length(wrong) > 0L) {
      abort("`scale` must be positive, and is not for ", name_columns(names, wrong), ".")
    }
  }
  if (length(statistics$empty) > 0L) constant <- sort(union(constant, statistics$empty))
  list(scale = scale, constant = constant)
}

# sqrt(2 p (1 - p)), the standard deviation of allele counts under Hardy-Weinberg equilibrium.
# Counts from 0 to 2 with the mean m have a variance of at most m (2 - m) (Bhatia and Davis).
binomial_scale <- function(statistics, names) {
  most <- statistics$mean * (2 - statistics$mean)
  wrong <- which(statistics$spread^2 > most * (1 + 1e-8) + 1e-14)
  if (length(wrong) > 0L) {
    abort(
      "`scale = \"binomial\"` is for allele counts from 0 to 2, and there are other values in ",
      name_columns(names, wrong), "."
    )
  }
  stats::setNames(sqrt(ifelse(most > 1e-14, most / 2, 0)), names)
}

per_column <- function(values, argument, names, d) {
  if (length(values) != d) {
    abort(
      "`", argument, "` must have one number for each of ", count_of(d, "numeric column"),
      ", not ", length(values), "."
    )
  }
  positions <- match_columns(names, d, names(values), d, argument)
  values <- as.double(if (is.null(positions)) values else values[positions])
  names(values) <- names
  values
}

# Each column's standard deviation as the solver sees it. This and is_varying() take a fit too.
standardised_sdev <- function(standard) {
  if (is.numeric(standard$scale)) standard$column_sdev / standard$scale else standard$column_sdev
}

# Columns that vary by more than the rounding of their centre.
is_varying <- function(standard) {
  unname(standard$column_sdev > 2 * .Machine$double.eps * abs(standard$center))
}

check_known_mean <- function(standard) {
  if (!standard$knows_mean) {
    abort(
      "The fit does not know its means, so it cannot centre rows. Give `center` to ",
      "`pca_moments()`; use zeros for rows that are already centred."
    )
  }
}

total_sdev <- function(standard) {
  sdev <- standardised_sdev(standard)
  largest <- max(sdev)
  if (isTRUE(largest == 0)) {
    abort("The data have no variance: every column is constant. Check the columns and rows given.")
  }
  total <- largest * sqrt(sum((sdev / largest)^2))
  if (!is.finite(total)) {
    abort(
      "The spread of ", name_columns(names(sdev), which.max(sdev)),
      " is beyond the largest double. Divide the data by a constant first."
    )
  }
  total
}
