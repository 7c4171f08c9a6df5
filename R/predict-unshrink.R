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
    # The standard error of a gap between eigenvalues: a term for noise, and one for signal.
    smaller <- pmin(values, known[i])
    blur <- smaller / sqrt(max(n, d)) + 3 * pmax(smaller - 1 / min(n, d), 0) / sqrt(n)
    terms <- counts * values / complex(real = known[i] - values, imaginary = blur)
    Mod(1 + sum(terms) / n)
  }, 0)
  replace(factors, is_null_component(fit)[seq_len(k)], 1)
}

# The eigenvalues that a truncated fit lacks, as nodes of a Marchenko-Pastur law with their mean.
# Columns with unequal leftover variances v count as sum(v)^2 / sum(v^2) equal ones.
unseen_eigenvalues <- function(fit, known, n) {
  count <- min(n, sum(is_varying(fit))) - length(known)
  share <- 1 - sum(known)
  if (count < 1 || share <= 1e-12) {
    return(NULL)
  }
  explained <- drop(fit$rotation^2 %*% variance_ratio(fit))
  leftover <- pmax((standardised_sdev(fit) / fit$total_sdev)^2 - explained, 0)
  sides <- c(n - length(known), sum(leftover)^2 / sum(leftover^2))
  law <- marchenko_pastur_nodes(min(sides) / max(sides), 200L)
  list(values = pmin(law$values * share / count, min(known)), counts = count * law$masses)
}
