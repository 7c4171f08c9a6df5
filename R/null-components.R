# Components below the accuracy promise's floor cannot be told from zero. Where
# the columns' units explain a small component, it is real.
is_null_component <- function(fit) {
  own_units <- colSums(abs(fit$rotation) * standardised_sdev(fit))
  reference <- if (is_whole(fit) && nrow(fit$rotation) <= 10L) own_units else Inf
  unname(fit$sdev <= 1e-13 * pmin(fit$sdev[1L], reference))
}

check_has_variance <- function(fit, k, action) {
  first_null <- match(TRUE, is_null_component(fit)[seq_len(k)])
  if (!is.na(first_null)) {
    abort(
      "Cannot ", action, " ", colnames(fit$rotation)[first_null], ", which has no variance. ",
      "Keep at most `k = ", first_null - 1L, "` components."
    )
  }
}
