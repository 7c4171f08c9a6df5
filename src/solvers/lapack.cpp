#include "lapack.h"

#include <vector>

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "../runtime/serial_blas.h"
#include "../runtime/threads.h"

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace princax {
namespace {

// Applies the reflectors that dsytrd left below the subdiagonal, last first. A block of them is
// I - V T V'.
void undo_reduction(View reduced, const double* factors, View vectors) {
  constexpr size_t kBlock = 96;
  const SerialBlas serial;
  const Range reflectors{0, reduced.cols - 1};
  const Buffer buffer(kBlock * (kBlock + 2 * vectors.cols));
  for (size_t block = divide_up(reflectors.end, kBlock); block-- > 0;) {
    const Range cols = reflectors.from(block * kBlock, kBlock);
    const Range rows{cols.begin + 1, reduced.rows};
    const View v = reduced.block(rows, cols);
    const View room{buffer.data(), v.cols, v.cols + 2 * vectors.cols, kBlock};
    const View t = room.col_block({0, v.cols});
    for (size_t j = 0; j < v.cols; ++j) {
      std::fill_n(&v(0, j), j, 0.0);
      std::fill_n(&t(0, j), v.cols, 0.0);
      v(j, j) = 1;
    }
    const int height = static_cast<int>(v.rows);
    const int width = static_cast<int>(v.cols);
    const int v_stride = static_cast<int>(v.stride);
    const int t_stride = static_cast<int>(t.stride);
    F77_CALL(dlarft)
    ("F", "C", &height, &width, v.cells, &v_stride, factors + cols.begin, t.cells,
     &t_stride FCONE FCONE);

    const View overlap = room.col_block({v.cols, v.cols + vectors.cols});
    const View weights = room.col_block({v.cols + vectors.cols, room.cols});
    multiply(Operand(v).t(), vectors.row_block(rows), overlap);
    multiply(t, overlap, weights);
    multiply(v, weights, vectors.row_block(rows), Write::kSubtract);
  }
}

}  // namespace

bool all_eigenpairs(View matrix, double* values, View vectors) {
  const size_t order = matrix.rows;
  const size_t work_cells = order * (order + 64) + 1;
  if (work_cells > INT_MAX) return false;
  const int size = static_cast<int>(order);
  const int stride = static_cast<int>(matrix.stride);
  const int vector_stride = static_cast<int>(vectors.stride);
  const int work_size = static_cast<int>(work_cells);
  const int integer_work_size = 5 * size + 3;
  const Buffer work(work_cells);
  std::vector<int> integer_work(static_cast<size_t>(integer_work_size));
  std::vector<double> subdiagonal(order);
  std::vector<double> factors(order);
  int info = 0;
  F77_CALL(dsytrd)
  ("L", &size, matrix.cells, &stride, values, subdiagonal.data(), factors.data(), work.data(),
   &work_size, &info FCONE);
  checkpoint();
  F77_CALL(dstedc)
  ("I", &size, values, subdiagonal.data(), vectors.cells, &vector_stride, work.data(), &work_size,
   integer_work.data(), &integer_work_size, &info FCONE);
  if (info != 0) return false;
  undo_reduction(matrix, factors.data(), vectors);
  return true;
}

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
