#include "lapack.h"

#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace princax {

bool largest_eigenpairs(View matrix, double* values, View vectors) {
  const int size = static_cast<int>(matrix.rows);
  const int stride = static_cast<int>(matrix.stride);
  const int vector_stride = static_cast<int>(vectors.stride);
  const int wanted = static_cast<int>(vectors.cols);
  const int first = size - wanted + 1;
  const int work_size = 96 * size;
  const int integer_work_size = 10 * size;
  const double unused = 0;
  std::vector<double> all_values(matrix.rows);
  std::vector<double> work(static_cast<size_t>(work_size));
  std::vector<int> integer_work(static_cast<size_t>(integer_work_size));
  std::vector<int> support(2 * matrix.rows);
  int found = 0;
  int info = 0;
  F77_CALL(dsyevr)
  ("V", "I", "L", &size, matrix.cells, &stride, &unused, &unused, &first, &size, &unused, &found,
   all_values.data(), vectors.cells, &vector_stride, support.data(), work.data(), &work_size,
   integer_work.data(), &integer_work_size, &info FCONE FCONE FCONE);
  std::copy_n(all_values.begin(), wanted, values);
  return info == 0 && found == wanted;
}

void reduce_to_triangle(View matrix) {
  const int rows = static_cast<int>(matrix.rows);
  const int cols = static_cast<int>(matrix.cols);
  const int stride = static_cast<int>(matrix.stride);
  const int work_size = 64 * cols;
  std::vector<double> reflectors(matrix.cols);
  std::vector<double> work(static_cast<size_t>(work_size));
  int info = 0;  // reports bad arguments only
  F77_CALL(dgeqrf)
  (&rows, &cols, matrix.cells, &stride, reflectors.data(), work.data(), &work_size, &info);
  for (size_t j = 0; j < matrix.cols; ++j) {
    for (size_t i = j + 1; i < matrix.rows; ++i) matrix(i, j) = 0;
  }
}

}  // namespace princax
