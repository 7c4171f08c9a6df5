#include "standardised.h"

#include "residuals.h"
#include "units.h"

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

// A standard deviation has the divisor of cov.wt(). This turns it into a root mean square, which is
// far smaller where one weight dominates.
double spread_per_sdev(const double* weights, size_t rows) {
  if (weights == nullptr) return 1;
  double total = 0;
  double pairs = 0;
  for (size_t row = 0; row < rows; ++row) {
    pairs += weights[row] * total;
    total += weights[row];
  }
  return total > 0 ? std::sqrt(2 * pairs) / total : 1;
}

Column column_terms(const Standard& standard, size_t col, double unit) {
  Column column;
  const double center = value_or(standard.center, col, 0);
  // Near the ends of the doubles' range, a difference or a reciprocal needs room.
  column.unit = unit_for(std::max(std::abs(center), standard.sdev[col]), 900, 128);
  column.shift = center * column.unit;
  column.factor = unit / (value_or(standard.scale, col, 1) * column.unit);
  column.offset = value_or(standard.center_low, col, 0) * column.unit * column.factor;
  if (standard.fill != nullptr) {
    column.fill = standard.fill[col] == center ? 0 : column.standardise(standard.fill[col]);
    column.fills_gaps = true;
  }
  return column;
}

}  // namespace

bool units_differ(const Standard& standard, size_t cols) {
  const auto [smallest, largest] = spread_range(standard, cols);
  return largest / 100 > smallest;
}

Standardised::Standardised(const Cells& cells, const Standard& standard, const double* weights)
    : unit_(unit_for(spread_range(standard, cells.cols).second, 32)),
      columns_(cells.cols),
      spreads_(cells.cols),
      row_factors_(weights == nullptr ? 0 : cells.rows) {
  const double to_spread = spread_per_sdev(weights, cells.rows);
  for (size_t col = 0; col < cells.cols; ++col) {
    columns_[col] = column_terms(standard, col, unit_);
    spreads_[col] = standard.sdev[col] * to_spread;
  }
  for (const size_t col : standard.constant) {
    columns_[col].factor = columns_[col].offset = columns_[col].fill = 0;
  }
  for (size_t row = 0; row < row_factors_.size(); ++row)
    row_factors_[row] = std::sqrt(weights[row]);
  const Scaling scaling{columns_.data(), spreads_.data(),
                        weights == nullptr ? nullptr : row_factors_.data(), unit_};
  if (standard.conditions) {
    remove_conditions(cells, scaling, *standard.conditions);
  } else {
    data_ = cells.standardise(scaling);
  }
}

void Standardised::remove_conditions(const Cells& cells, const Scaling& scaling,
                                     const Conditions& conditions) {
  const Design& design = design_.emplace(conditions, scaling.row_factors);
  data_ = conditions.coarse.cols > 0 ? subtract_exactly(cells, scaling, conditions)
                                     : cells.standardise(scaling);
  ConstView effects = conditions.effects;
  if (effects.cols == 0) return;
  if (unit_ != 1) {
    effects_.assign(effects.cells, effects.cells + effects.rows * effects.cols);
    for (double& effect : effects_) effect *= unit_;
    effects.cells = effects_.data();
  }
  data_ = subtract_effects(data_, design, effects, conditions.cancellation);
}

}  // namespace princax
