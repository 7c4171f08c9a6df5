# A standard says how raw cells become the centred and scaled matrix, through the
# `recipe` of a formula where there is one. A published covariance may not know its means.
#
# `statistics` has each column's `mean`, the `mean_low` that rounding took from
# it, and its `spread`, the root of the weighted mean squared deviation.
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
    spread <- Mod(complex(real = spread, imaginary = (mean - center) + statistics$mean_low))
  }
  column_sdev <- spread * sqrt(totals$weight / totals$divisor)
  names(column_sdev) <- names

  scale <- request$scale
  constant <- integer()
  if (isTRUE(scale)) {
    constant <- which(spread <= 2 * .Machine$double.eps * abs(mean))
    scale <- column_sdev
    if (length(constant) > 0L) {
      warn(
        "Cannot scale the constant ", name_columns(names, constant), ", which ",
        if (length(constant) == 1L) "contributes" else "contribute", " nothing to the fit."
      )
      scale[constant] <- 1
      column_sdev[constant] <- 0
    }
  } else if (!isFALSE(scale)) {
    scale <- per_column(scale, "scale", names, d)
    wrong <- which(scale <= 0)
    if (length(wrong) > 0L) {
      abort("`scale` must be positive, and is not for ", name_columns(names, wrong), ".")
    }
  }
  list(
    center = center, center_low = center_low, scale = scale, constant = constant,
    column_sdev = column_sdev, recipe = recipe, knows_mean = knows_mean
  )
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

# Each column's standard deviation as the solver sees it.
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
