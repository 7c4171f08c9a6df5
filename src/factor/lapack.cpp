#include "lapack.h"

#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace princax::lapack {

bool tridiagonal_eigenpairs(double* diagonal, double* beside, View vectors) {
  const size_t order = vectors.rows;
  const int size = static_cast<int>(order);
  const int stride = static_cast<int>(vectors.stride);
  std::vector<double> work(2 * order);
  int info = 0;
  F77_CALL(dsteqr)("I", &size, diagonal, beside, vectors.cells, &stride, work.data(), &info FCONE);
  std::reverse(diagonal, diagonal + order);
  for (size_t j = 0; j < order / 2; ++j) {
    std::swap_ranges(&vectors(0, j), &vectors(0, j) + order, &vectors(0, order - 1 - j));
  }
  return info == 0;
}

bool tridiagonal_eigenvalues(double* diagonal, double* beside, size_t order) {
  const int size = static_cast<int>(order);
  int info = 0;
  F77_CALL(dsterf)(&size, diagonal, beside, &info);
  std::reverse(diagonal, diagonal + order);
  return info == 0;
}

bool bidiagonal_right_pairs(double* diagonal, double* beside, View vectors) {
  const size_t order = vectors.rows;
  const int size = static_cast<int>(order);
  const int none = 0;
  const int one = 1;
  std::vector<double> transposed(order * order);
  for (size_t j = 0; j < order; ++j) transposed[j * order + j] = 1;
  std::vector<double> work(4 * order);
  double unused = 0;
  int info = 0;
  F77_CALL(dbdsqr)
  ("U", &size, &size, &none, &none, diagonal, beside, transposed.data(), &size, &unused, &one,
   &unused, &one, work.data(), &info FCONE);
  for (size_t j = 0; j < order; ++j) {
    for (size_t i = 0; i < order; ++i) vectors(i, j) = transposed[i * order + j];
  }
  return info == 0;
}

double reflector(double* x, size_t length) {
  const int size = static_cast<int>(length);
  const int one = 1;
  double tau = 0;
  F77_CALL(dlarfg)(&size, x, x + 1, &one, &tau);
  return tau;
}

}  // namespace princax::lapack
