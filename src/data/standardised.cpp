#include "standardised.h"

#include "dense.h"
#include "sparse.h"

namespace princax {
namespace {

double value_or(const double* values, size_t index, double otherwise) {
  return values == nullptr ? otherwise : values[index];
}

// The smallest and the largest spread of the standardised columns that have any.
std::pair<double, double> spread_range(const Standard& standard, size_t cols) {
  double smallest = HUGE_VAL;
  double largest = 0;
  for (size_t col = 0; col < cols; ++col) {
    const double spread = standard.sdev[col] / value_or(standard.scale, col, 1);
    if (spread > 0) smallest = std::min(smallest, spread);
    largest = std::max(largest, spread);
  }
  return {smallest, largest};
}

double common_unit(const Standard& standard, size_t cols) {
  const double largest = spread_range(standard, cols).second;
  const int exponent = largest == 0 ? 0 : std::clamp(std::ilogb(largest), -880, 880);
  return std::abs(exponent) <= 32 ? 1 : std::ldexp(1.0, -exponent);
}

// Near the ends of the doubles' range, a difference or a reciprocal needs room.
double column_unit(double magnitude) {
  if (magnitude > 0x1p900) return 0x1p-128;
  return magnitude > 0 && magnitude < 0x1p-900 ? 0x1p128 : 1;
}

}  // namespace

bool units_differ(const Standard& standard, size_t cols) {
  const auto [smallest, largest] = spread_range(standard, cols);
  return largest / 100 > smallest;
}

Standardised::Standardised(const Cells& cells, const Standard& standard, const double* weights)
    : unit_(common_unit(standard, cells.cols)), columns_(cells.columns) {
  columns_.resize(cells.cols);
  for (size_t col = 0; col < cells.cols; ++col) {
    Column& column = columns_[col];
    const double center = value_or(standard.center, col, 0);
    column.unit = column_unit(std::max(std::abs(center), standard.sdev[col]));
    column.shift = center * column.unit;
    column.factor = unit_ / (value_or(standard.scale, col, 1) * column.unit);
    column.offset = value_or(standard.center_low, col, 0) * column.unit * column.factor;
  }
  for (const size_t col : standard.constant) columns_[col].factor = columns_[col].offset = 0;

  for (size_t row = 0; weights != nullptr && row < cells.rows; ++row) {
    row_factors_.push_back(std::sqrt(weights[row]));
  }
  const double* row_factors = weights == nullptr ? nullptr : row_factors_.data();
  if (cells.sparse) {
    data_ =
        std::make_unique<SparseData>(store_.emplace(cells, columns_, standard.sdev, row_factors));
  } else {
    data_ =
        std::make_unique<DenseData>(Operand(columns_.data(), cells.rows, cells.cols, row_factors));
  }
}

}  // namespace princax
