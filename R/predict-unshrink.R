# How many times wider the fitted rows' scores are than those of new rows, for each of the first k
# principal components. With eigenvalues l and n degrees of freedom it is
#   |1 + sum(l[j] / (l[i] - l[j])) / n|,
# which is the "d" estimator of Dey and Lee, as in hdpca::hdpc_est(). A small imaginary part in each
# difference extends it to neighbours that nearly tie and to components inside the noise.
unshrinking_factors <- function(fit, k) {
  n <- effective_rows(fit) - centre_cost(fit)
  known <- variance_ratio(unrotated_spectrum(fit))
  rest <- unseen_eigenvalues(fit, known, n)
  values <- c(known, rest$values)
  counts <- c(rep(1, length(known)), rest$counts)
  d <- nrow(fit$rotation)
  factors <- vapply(seq_len(k), function(i) {
    # The sampling error of a difference: that of the noise, and that of a signal above it.
    smaller <- pmin(values, known[i])
    blur <- smaller / sqrt(max(n, d)) + 3 * pmax(smaller - 1 / min(n, d), 0) / sqrt(n)
    terms <- counts * values / complex(real = known[i] - values, imaginary = blur)
    Mod(1 + sum(terms) / n)
  }, 0)
  replace(factors, is_null_component(fit)[seq_len(k)], 1)
}

# The eigenvalues that a truncated fit lacks, as nodes of a Marchenko-Pastur law with their mean.
# Columns of unequal leftover variance widen the law as fewer equal ones would.
unseen_eigenvalues <- function(fit, known, n, nodes = 200L) {
  count <- min(n, sum(is_varying(fit))) - length(known)
  share <- 1 - sum(known)
  if (count < 1 || share <= 1e-12) {
    return(NULL)
  }
  explained <- drop(fit$rotation^2 %*% variance_ratio(fit))
  leftover <- pmax((standardised_sdev(fit_standard(fit)) / fit$total_sdev)^2 - explained, 0)
  sides <- c(n - length(known), sum(leftover)^2 / sum(leftover^2))
  aspect <- min(sides) / max(sides)
  angles <- pi * (seq_len(nodes) - 0.5) / nodes
  values <- 1 + aspect + 2 * sqrt(aspect) * cos(angles)
  density <- sin(angles)^2 / values
  list(values = pmin(values * share / count, min(known)), counts = count * density / sum(density))
}
