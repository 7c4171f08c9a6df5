// Householder QR that keeps only R.
#include <numeric>

#include "../kernels/matrix_vector.h"
#include "factor.h"
#include "reflectors.h"

namespace princax {
namespace {

class Qr {
 public:
  Qr(View matrix, const std::vector<size_t>& heights, View triangle)
      : matrix_(matrix), heights_(heights), triangle_(triangle), taus_(triangle.rows) {}

  void run() {
    by_blocks({0, matrix_.cols}, kOuterBlock);
    for (size_t col = triangle_.rows; col < matrix_.cols; ++col) {
      std::copy_n(&matrix_(0, col), triangle_.rows, &triangle_(0, col));
    }
  }

 private:
  static constexpr size_t kOuterBlock = 72;
  static constexpr size_t kInnerBlock = 24;

  Range rows_of(Range cols) const {
    return {cols.begin, std::max(cols.end, heights_[cols.end - 1])};
  }

  // Each block is factored by narrower ones, and then applied to the rest of `cols` at once.
  void by_blocks(Range cols, size_t width) {
    const Range pivots{cols.begin, std::min(cols.end, triangle_.rows)};
    for (size_t first = pivots.begin; first < pivots.end; first += width) {
      const Range block = pivots.from(first, width);
      width == kInnerBlock ? by_columns(block) : by_blocks(block, kInnerBlock);
      if (block.end == cols.end) return;
      const View rest = matrix_.block(rows_of(block), {block.end, cols.end});
      const BlockReflector reflector(matrix_.block(rows_of(block), block), &taus_[first]);
      parallel_strips(rest.cols, 4 * static_cast<double>(width * rest.rows * rest.cols),
                      [&](Range strip) { reflector.apply(rest.col_block(strip), true); });
    }
  }

  // A finished column moves to the triangle, and leaves its reflector's vector behind.
  void by_columns(Range cols) {
    for (size_t col = cols.begin; col < cols.end; ++col) {
      const Range rows = rows_of({col, col + 1});
      const View v = matrix_.block(rows, {col, col + 1});
      const Reflector reflector = make_reflector(v.cells, v.rows);
      taus_[col] = reflector.tau;
      std::fill_n(&triangle_(0, col), triangle_.rows, 0.0);
      std::swap_ranges(&matrix_(0, col), v.cells, &triangle_(0, col));
      triangle_(col, col) = reflector.image;

      const View rest = matrix_.block(rows, {col + 1, cols.end});
      double overlaps[kInnerBlock];
      column_dots(rest, v.cells, overlaps);
      for (size_t j = 0; j < rest.cols; ++j) {
        overlaps[j] *= reflector.tau;
        subtract_columns(v, &overlaps[j], &rest(0, j));
      }
    }
  }

  View matrix_;
  const std::vector<size_t>& heights_;
  View triangle_;
  std::vector<double> taus_;
};

// The column of each row's first cell that is not zero.
std::vector<size_t> leading_columns(ConstView matrix) {
  std::vector<size_t> leads(matrix.rows, matrix.cols);
  std::vector<size_t> open(matrix.rows);
  std::iota(open.begin(), open.end(), 0);
  for (size_t col = 0; col < matrix.cols; ++col) {
    size_t still_open = 0;
    for (const size_t row : open) {
      if (matrix(row, col) == 0) {
        open[still_open++] = row;
      } else {
        leads[row] = col;
      }
    }
    open.resize(still_open);
  }
  return leads;
}

}  // namespace

void triangular_factor(View matrix, const std::vector<size_t>& heights, View triangle) {
  Qr(matrix, heights, triangle).run();
}

void triangular_factor(ConstView matrix, View triangle) {
  const std::vector<size_t> leads = leading_columns(matrix);
  std::vector<size_t> order(matrix.rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return leads[a] < leads[b]; });
  std::vector<size_t> heights(matrix.cols + 1);
  for (const size_t lead : leads) ++heights[lead];
  std::partial_sum(heights.begin(), heights.end(), heights.begin());

  const Workspace sorted(matrix.rows, matrix.cols);
  const double operations = 50 * static_cast<double>(matrix.rows * matrix.cols);
  parallel_ranges({0, matrix.cols}, operations, [&](Range cols) {
    for (size_t j = cols.begin; j < cols.end; ++j) {
      for (size_t i = 0; i < heights[j]; ++i) sorted(i, j) = matrix(order[i], j);
      std::fill_n(&sorted(0, j) + heights[j], matrix.rows - heights[j], 0.0);
    }
  });
  triangular_factor(sorted, heights, triangle);
}

}  // namespace princax
