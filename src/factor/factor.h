// Dense decompositions on the package's own kernels and threads, so that their speed does not
// depend on the BLAS and they can be interrupted. Each is backward stable, as LAPACK's are.
#pragma once

#include <vector>

#include "../kernels/operand.h"

namespace princax {

// The largest `vectors.cols` eigenvalues of a symmetric matrix and their vectors, largest first.
// False if the matrix is not finite or an iteration does not converge.
bool symmetric_eigenpairs(ConstView matrix, double* values, View vectors);

// Every eigenvalue, and no vectors.
bool symmetric_eigenvalues(ConstView matrix, double* values);

// The largest singular values and right singular vectors of a square matrix, which is overwritten.
// Its norm must lie between 1e-100 and 1e100, or be zero.
bool right_singular_pairs(View matrix, double* values, View vectors);

// Writes the R of matrix = QR, which has min(rows, cols) rows. The matrix is overwritten. Column j
// is zero from row `heights[j]` on, and the heights do not fall; those zeros cost nothing.
void triangular_factor(View matrix, const std::vector<size_t>& heights, View triangle);

// The same for a matrix that stays as it is, with its zeros found by sorting the rows.
void triangular_factor(ConstView matrix, View triangle);

}  // namespace princax
