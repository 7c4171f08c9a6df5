#pragma once

#include "../kernels/operand.h"

namespace princax {

// Which cells count, and how much. Rows of weight zero are not looked at.
struct Counted {
  const double* weights = nullptr;  // or all 1
  bool skips_gaps = false;

  double weight(size_t row) const { return weights == nullptr ? 1 : weights[row]; }
  Counted from(size_t row) const {
    return {weights == nullptr ? nullptr : weights + row, skips_gaps};
  }
};

// One column's weighted mean, to twice a double's precision, and the root of its weighted mean
// squared deviation. The mean is NaN if a cell that counts is not finite.
struct ColumnStatistics {
  double mean = 0;
  double mean_low = 0;
  double spread = 0;
  double weight = 0;  // of the cells that count

  // Takes in the statistics of other rows (Chan, Golub and LeVeque's update).
  void merge(ColumnStatistics other);
};

constexpr ColumnStatistics kNotFinite{NAN, NAN, NAN, 1};

ColumnStatistics summarise(const Column& column, size_t rows, const Counted& counted);

// A sum that keeps what rounding takes from it (Knuth's two-sum).
struct ExactSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double added = sum - high;
    low += (high - (sum - added)) + (term - added);
    high = sum;
  }
  double value() const { return high + low; }
};

ExactSum total_weight(const Counted& counted, size_t rows);

}  // namespace princax
