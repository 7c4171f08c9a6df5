#include "whole_numbers.h"

#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "lanes.h"
#include "part.h"

namespace princax {
namespace {

// The column's cells less the whole number nearest to its centre. A constant column reads as zero.
Column about_whole_centre(const Column& column) {
  Column whole{column.cells, column.is_integer, 1, std::round(column.shift),
               column.factor == 0 ? 0.0 : 1.0};
  whole.is_calls = column.is_calls;
  return whole;
}

}  // namespace

bool suits_whole_numbers(const Operand& a) {
  constexpr size_t kSample = 61;
  constexpr double kLargestTypical = 2047;  // of cells whose sums fit in 32 bits
  if (a.is_transposed() || a.row_terms().standard != nullptr || a.cols() < 32 || a.rows() < 256) {
    return false;
  }
  for (size_t i = 0; i < kSample; ++i) {
    const Column column = a.stored_column(a.stored_cols().begin + i * a.cols() / kSample);
    const size_t row = a.stored_rows().begin + i * 23 % kSample * a.rows() / kSample;
    const double cell = read_one(about_whole_centre(column), a.row_terms(), row);
    if (cell != std::round(cell) || std::abs(cell) > kLargestTypical) return false;
  }
  return true;
}

// With Z the whole numbers and w the rows' factors, column j of `a` is f[j] Z[, j] - g[j] w. The
// product of [Z w] with itself has every term of a' * a. They cannot cancel, because no whole
// number is nearer to a column's centre than the one that was taken from it.
bool cross_of_whole_numbers(const Operand& a, View out) {
  if (!suits_whole_numbers(a)) return false;
  const size_t size = a.cols();
  std::vector<Column> columns;
  std::vector<double> f;
  std::vector<double> g;
  for (size_t col = a.stored_cols().begin; col < a.stored_cols().end; ++col) {
    const Column column = a.stored_column(col);
    if (column.unit != 1) return false;
    columns.push_back(about_whole_centre(column));
    f.push_back(column.factor);
    g.push_back((column.shift - columns.back().shift) * column.factor + column.offset);
  }
  Column ones = columns.front();
  ones.factor = 0;
  ones.offset = -1;
  columns.push_back(ones);

  const Range rows = a.stored_rows();
  const Operand both(columns.data(), rows.end, size + 1, a.row_terms().factors);
  const size_t stride = round_up(size + 1, 8);
  const Buffer buffer(stride * (size + 1));
  const View sums{buffer.data(), size + 1, size + 1, stride};
  if (!cross_in_shorts(both.block(rows, {0, size + 1}), sums)) return false;
  const double* zw = &sums(0, size);
  const double ww = zw[size];
  parallel_ranges({0, size}, kOperationsPerRead * static_cast<double>(size * size),
                  [&](Range cols) {
                    for (size_t j = cols.begin; j < cols.end; ++j) {
                      const double w_by_column = f[j] * zw[j] - g[j] * ww;
                      for (size_t i = 0; i <= j; ++i) {
                        out(i, j) = f[i] * (f[j] * sums(i, j) - g[j] * zw[i]) - g[i] * w_by_column;
                      }
                    }
                  });
  return true;
}

}  // namespace princax
