// Uses of LAPACK that Armadillo does not offer. R's declarations of LAPACK clash with
// Armadillo's, so these know nothing of it.
#pragma once

#include "../kernels/operand.h"

namespace princax {

// Every eigenpair of a symmetric matrix, smallest first, by the steps of Armadillo's eig_sym
// (dsyevd). The last step is one long run of products, which the tuned kernels take over. The
// matrix is overwritten. False if LAPACK fails.
bool all_eigenpairs(View matrix, double* values, View vectors);

// The largest `vectors.cols` eigenpairs of a symmetric matrix, smallest first (dsyevr). The matrix
// is overwritten. False if LAPACK fails.
bool largest_eigenpairs(View matrix, double* values, View vectors);

// Replaces a matrix by the R of its QR decomposition, without forming Q (dgeqrf).
void reduce_to_triangle(View matrix);

}  // namespace princax
