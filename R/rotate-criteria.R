# Each method of rotate_axes() is a function from the loadings to a turn (see fit-basis.R).
rotation_methods <- list(
  varimax = function(loadings) varimax_search(loadings)$turn,
  promax = function(loadings) {
    start <- varimax_search(loadings)$start
    start %*% t(solve(stats::promax(loadings %*% start)$rotmat))
  },
  oblimin = function(loadings) {
    check_installed("GPArotation", "Oblimin rotation")
    start <- varimax_search(loadings)$start
    steps <- if (nrow(loadings) <= 100L) 1000L else 100L
    rotated <- suppressWarnings(GPArotation::oblimin(loadings %*% start, maxit = steps))
    turn <- start %*% rotated$Th
    finished <- finish_oblimin(loadings, turn)
    # Where GPArotation's answer is sound it stands, so that every digit is psych's.
    if (rotated$convergence && max(abs(finished - turn)) < 1e-3) turn else finished
  }
)

# GPArotation's steepest descent picks the same local minimum as psych, but crawls or stops short
# where the components differ in size or the variables are many. BFGS goes on from there. The
# criterion is sum(L[i, j]^2 * L[i, l]^2) over j != l, for the pattern L. Its log has no units.
finish_oblimin <- function(loadings, turn) {
  k <- ncol(turn)
  unit_columns <- function(m) scale_columns(matrix(m, k), 1 / sqrt(.colSums(m^2, k, k)))
  at <- function(m) {
    inverse <- solve(unit_columns(m), tol = 0)
    pattern <- tcrossprod(loadings, inverse)
    slopes <- crossprod(pattern, pattern * (pattern^2 %*% (1 - diag(k))))
    list(value = sum(diag(slopes)) + 1e-30, inverse = inverse, slopes = slopes)
  }
  gradient <- function(m) {
    here <- at(m)
    free <- -4 * t(here$slopes %*% here$inverse) / here$value
    turn <- unit_columns(m)
    along <- scale_columns(turn, colSums(turn * free))
    scale_columns(free - along, 1 / sqrt(.colSums(m^2, k, k)))
  }
  search <- function(method, ...) {
    criterion <- function(m) log(at(m)$value)
    stats::optim(turn, criterion, gradient, method = method, control = list(maxit = 5000L, ...))
  }
  # BFGS is the surer, but holds k^4 numbers.
  found <- if (k <= 15L) search("BFGS", reltol = 1e-15) else search("L-BFGS-B", factr = 100)
  if (found$convergence == 1L) {
    abort("Oblimin did not converge. Rotate fewer components, or fit with `scale = TRUE`.")
  }
  unit_columns(found$par)
}

# The varimax `turn`, with Kaiser's normalisation. stats::varimax() stalls at a saddle when the
# variables form blocks of equal size, so `start` is the angle from which it went on to a maximum.
varimax_search <- function(loadings) {
  loadings <- loadings / sqrt(rowSums(loadings^2))
  start <- diag(ncol(loadings))
  for (restart in seq_along(start)) {
    turn <- start %*% stats::varimax(loadings %*% start, normalize = FALSE)$rotmat
    escape <- best_plane_turn(loadings %*% turn)
    if (is.null(escape)) break
    start <- turn %*% escape
  }
  list(start = start, turn = turn)
}

# The turn of two axes that raises the varimax criterion most, or NULL where
# none raises it by a hundredth. Within a plane the criterion is a constant plus
# (cosine * cos(4 angle) + sine * sin(4 angle)) / 4.
best_plane_turn <- function(loadings) {
  d <- nrow(loadings)
  products <- crossprod(loadings)
  fourths <- crossprod(loadings^2)
  cubes <- crossprod(loadings^3, loadings)
  gaps <- outer(diag(products), diag(products), "-")
  sine <- 4 * (cubes - t(cubes)) - 4 * gaps * products / d
  cosine <- outer(diag(fourths), diag(fourths), "+") - 6 * fourths - (gaps^2 - 4 * products^2) / d
  gain <- (sqrt(sine^2 + cosine^2) - cosine) / 4 * upper.tri(sine)
  criterion <- sum(diag(fourths) - diag(products)^2 / d)
  if (max(gain) <= 0.01 * criterion + 1e-12 * d) {
    return(NULL)
  }
  best <- which.max(gain)
  plane <- as.vector(arrayInd(best, dim(gain)))
  angle <- atan2(sine[best], cosine[best]) / 4
  turn <- diag(ncol(loadings))
  turn[plane, plane] <- c(cos(angle), sin(angle), -sin(angle), cos(angle))
  turn
}
