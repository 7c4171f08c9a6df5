#pragma once

#include <vector>

#include "data.h"

namespace princax {

// The conditions of a table's rows, and what has been fitted to them: see R/condition.R.
struct Conditions {
  const int* level;            // each row's level of the largest factor, from 1
  size_t levels;               // 1 without a factor, which leaves the intercept
  const double* level_values;  // for each level, one over the root of its weight
  ConstView covariates;        // the other conditions as given, with factors as indicators
  ConstView basis;             // the covariates' span, orthonormal and orthogonal to the levels

  // Both have a row for each variable, and a column for each level and then each covariate. Either
  // may have no columns.
  ConstView coarse;     // on indicators and `covariates`, in the cells' own units
  ConstView effects;    // on the Design, in standardised units, of what `coarse` leaves
  double cancellation;  // about the largest eigenvalue before `effects` are removed, over after
};

// The matrix Q = diag(row factors) [indicators * level values, basis]. Under the weights of the fit
// its columns are orthonormal. The indicators are never formed, so many levels cost no more than
// one.
class Design {
 public:
  Design(const Conditions& conditions, const double* row_factors);

  size_t cols() const { return levels_ + columns_.size(); }

  // Whether dense copies of the data cost less than their product with every column of Q.
  bool prefers_copies(const Data& data) const;

  // out -= Q[rows, ] * b
  void subtract_product(Range rows, ConstView b, View out) const;
  // out -= Q[rows, ] * effects'
  void subtract_effects(Range rows, ConstView effects, View out) const;
  // out += Q[rows, ]' * b
  void add_transposed_product(Range rows, ConstView b, View out) const;
  // out = Q[rows, part]
  void copy_to(Range rows, Range part, View out) const;
  // out[i] += Q[rows[i], ] . b[i, ]
  void add_row_products(Range rows, ConstView b, double* out) const;

 private:
  Operand basis(Range rows) const;
  size_t level(size_t row) const { return static_cast<size_t>(level_[row] - 1); }

  const int* level_;
  size_t levels_;
  std::vector<double> indicators_;  // each row's one entry among the levels' columns
  std::vector<Column> columns_;
  const double* row_factors_;
};

// out = A' * Q, the least squares coefficients of each column of the data.
void regress(const Data& data, const Design& design, View out);

}  // namespace princax
