# A spectrum is what the rules of choose_k() see of a fit:
#   shares   of the total variance, for the components that the fit holds
#   rows     degrees of freedom
#   columns  how many vary freely
#   sdev     of the columns that vary, as fractions of the total standard deviation
#   size     how many components the data hold
#   whole    whether `shares` has them all
#   weights  of the rows, or NULL
# `copies` of a row share its noise, so they are one row of their summed weight.
new_spectrum <- function(fit, copies = NULL) {
  varying <- is_varying(fit)
  columns <- free_columns(fit)
  # Up to ten varying columns among more constant ones are noise-free data of low rank.
  if (columns <= min(10, sum(!varying))) columns <- length(varying)
  rows <- fit_rows(fit)
  if (!is.null(copies)) {
    weights <- if (is.null(fit$weights)) tabulate(copies) else rowsum(row_weights(fit), copies)
    rows <- new_rows(sum(weights > 0), as.double(weights))
  }
  size <- min(rows$n - centre_cost(fit), columns)
  shares <- variance_ratio(fit)[seq_len(min(size, length(fit$sdev)))]
  # After a component without variance, all others have none.
  is_complete <- min(shares) <= rounding_share(shares) || length(shares) >= free_columns(fit)
  if (is_complete) shares <- c(shares, numeric(size - length(shares)))
  list(
    shares = shares, rows = max(rows$effective - centre_cost(fit), 1), columns = columns,
    sdev = (standardised_sdev(fit) / fit$total_sdev)[varying], size = size,
    whole = length(shares) == size, weights = relative_weights(rows$weights),
    is_correlation = is_self_scaled(fit)
  )
}

# The indicators of a factor's levels add up to 1, so one of them is not free.
free_columns <- function(fit) {
  max(sum(is_varying(fit)) - length(fit$standard$levels), 1L)
}

# The smallest share of variance that rounding lets a covariance matrix tell from zero.
rounding_share <- function(shares) {
  1e-13 * shares[1L]
}

# For each fitted row, the number of the distinct row that it copies. NULL if there are no copies,
# or if equal rows may be separate observations: at most ten rows are distinct, one is ten times as
# common as another, or there are more distinct rows than columns and the cells take few values.
find_copies <- function(fit) {
  if (is.null(fit$x)) {
    return(NULL)
  }
  # A row's key is its place along an arbitrary direction and along the widest column. One alone
  # would match by chance among a million rows.
  directions <- cbind(sin(seq_along(fit$sdev)), fit$rotation[which.max(standardised_sdev(fit)), ])
  places <- round(cpp_product(fit$x, directions) / fit$sdev[1L] * 1e11)
  keys <- complex(real = places[, 1L], imaginary = places[, 2L])
  if (anyDuplicated(keys) == 0L) {
    return(NULL)
  }
  copies <- match(keys, unique(keys))
  counts <- tabulate(copies)
  most <- max(length(fit$column_sdev), if (is_whole(fit)) 2 * length(unique(Im(keys))))
  if (length(counts) > 10L && length(counts) <= most && max(counts) <= 10 * min(counts)) copies
}

# Components without variance come from exact relations, and say nothing about noise. Where
# totals or copies explain them, `rule` sees the other columns. Otherwise, few components among
# many are data without noise, whose rank is the answer.
apply_to_noisy_part <- function(rule, spectrum, fit) {
  floor <- rounding_share(spectrum$shares)
  rank <- sum(spectrum$shares > floor)
  if (rank < length(spectrum$shares) && spectrum$shares[rank] > 100 * floor) {
    is_tall <- spectrum$columns <= spectrum$size
    relations <- if (is_tall && rank >= max(3, spectrum$size / 3)) find_relations(fit, rank)
    if (!isTRUE(relations$are_derived) && rank <= max(spectrum$size / 2, 5)) {
      return(rank)
    }
    shares <- if (is.null(relations)) spectrum$shares[seq_len(rank)] else relations$shares
    spectrum[c(if (is_tall) "columns" else "rows", "size", "shares")] <- list(rank, rank, shares)
  }
  spectrum$shares <- pmax(spectrum$shares, floor)
  if (spectrum$size == 1L) 1L else rule(spectrum)
}

# Drops a column from each linear relation. Gives the `shares` of the others' components, and
# whether the dropped ones `are_derived`: one alone, or with equal slopes as sums and copies have.
find_relations <- function(fit, rank) {
  varying <- is_varying(fit)
  first <- seq_len(rank)
  root <- t(fit$rotation[varying, first]) * (fit$sdev[first] / fit$sdev[1L])
  if (ncol(root) == rank) {
    return(NULL)
  }
  # As in lm(), each dependent column is regressed on the independent ones before it.
  solved <- qr(scale_columns(root, 1 / sqrt(colSums(root^2))))
  kept <- solved$pivot[first]
  terms <- backsolve(solved$qr, solved$qr[, -first, drop = FALSE], rank)
  slopes <- t(abs(terms) / fit$column_sdev[varying][kept])
  slopes <- slopes / apply(slopes, 1L, max)
  # If a total precedes its parts, qr() drops the last part, as total - the other parts. That shows
  # as one positive term among negative ones, and the total is dropped instead. With no positive
  # term the columns add up to a constant, as percentages do, and all are kept.
  swaps <- colSums(terms > 1e-8) == 1L & colSums(terms < -1e-8) > 1L
  kept[max.col(t(terms), "first")[swaps]] <- solved$pivot[-first][swaps]
  if (all(terms < 0)) kept <- TRUE
  variances <- svd(root[, kept], 0L, 0L)$d^2
  are_derived <- nrow(slopes) == 1L || all(pmin(slopes, 1 - slopes) < 1e-5)
  list(shares = variances / sum(variances), are_derived = are_derived)
}
