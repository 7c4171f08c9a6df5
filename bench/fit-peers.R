# Which peers bench/fit.R runs. scikit-learn's are named "SOLVER PRECISION".

is_python_peer <- function(peer) grepl(" float(32|64)$", peer)

# Every peer that can take a workload.
possible_peers <- function(facts) {
  is_small <- min(facts$n, facts$d) <= 3000
  solvers <- c(
    if (facts$d <= 3000) "covariance_eigh",
    if (!facts$is_whole) "arpack",
    if (facts$is_dense) if (facts$is_whole) "full" else "randomized"
  )
  c(
    if (!facts$is_whole) c("irlba", "RSpectra", if (facts$is_dense && is_small) "eigs_sym"),
    if (facts$is_dense && is_small) c("by hand", "prcomp"),
    outer(solvers, c("float32", "float64"), paste)
  )
}

# The peers that keep the error limit and are not far behind the fastest that does: first with
# OpenBLAS, then with the reference BLAS. `bench/fit.R --all-peers` runs the rest as well.
contenders <- list(
  thin = list(c("covariance_eigh float64", "by hand"), "by hand"),
  tall = list(c("covariance_eigh float64", "by hand"), "by hand"),
  images = list(c("covariance_eigh float64", "eigs_sym"), "irlba"),
  fashion = list("covariance_eigh float32", "irlba"),
  cells = list(c("arpack float32", "eigs_sym"), "irlba"),
  scaled = list(c("covariance_eigh float32", "eigs_sym"), "RSpectra"),
  square = list(c("covariance_eigh float64", "by hand"), "by hand"),
  big = list(c("arpack float32", "irlba"), "irlba"),
  wide = list("by hand", "by hand"),
  genotypes = list(c("arpack float32", "eigs_sym"), "irlba"),
  sparse = list("arpack float32", "RSpectra"),
  fashion_few = list(c("covariance_eigh float32", "irlba"), "irlba"),
  flat = list(c("arpack float32", "eigs_sym"), "irlba"),
  flat_wide = list("eigs_sym", "RSpectra"),
  clustered = list("randomized float32", "irlba"),
  low_rank = list("full float64", "prcomp"),
  above_rank = list("randomized float64", "prcomp"),
  collinear = list("covariance_eigh float64", "prcomp"),
  steep = list("full float64", "prcomp"),
  many = list("covariance_eigh float64", "RSpectra"),
  small = list(c("RSpectra", "eigs_sym"), "RSpectra"),
  sparse_tall = list(c("arpack float32", "RSpectra"), "RSpectra")
)

error_limit <- 1e-6

# For when no contender keeps the error limit, as floats may not on another CPU.
safe_peer <- function(facts) if (facts$is_whole) "prcomp" else "RSpectra"

chosen_peers <- function(name, facts, setting, all) {
  is_reference <- setting == "reference"
  peers <- if (all) possible_peers(facts) else contenders[[name]][[1 + is_reference]]
  peers[!(is_reference & is_python_peer(peers))]
}
