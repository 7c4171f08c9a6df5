// The small pieces that are left to LAPACK. R's declarations of it clash with Armadillo's, so they
// stay in one file.
#pragma once

#include "../kernels/operand.h"

namespace princax::lapack {

// Each replaces `diagonal` by the values, largest first, and spoils `beside`. False if LAPACK
// fails.
bool tridiagonal_eigenpairs(double* diagonal, double* beside, View vectors);
bool tridiagonal_eigenvalues(double* diagonal, double* beside, size_t order);
bool bidiagonal_right_pairs(double* diagonal, double* beside, View vectors);

// dlarfg, which is safe at any magnitude. Returns tau.
double reflector(double* x, size_t length);

}  // namespace princax::lapack
