#pragma once

#include "sparse_cells.h"

namespace princax {

// Centring would fill a sparse matrix S, so it is applied after each product instead:
//   A = R (S F - 1 o') + H
// R and F are the diagonal row and column factors, and o holds the scaled centres. H holds the few
// "full" columns for which that subtraction would cancel. They are kept dense, with zeros in F and
// o.
class SparseStore {
 public:
  SparseStore(const SparseCells& raw, const Scaling& scaling);
  SparseStore(const SparseStore&) = delete;
  SparseStore& operator=(const SparseStore&) = delete;

  const SparseCells& cells() const { return cells_; }
  const Banded& banded() const { return banded_; }

  double row_factor(size_t row) const { return row_factors_ == nullptr ? 1 : row_factors_[row]; }
  double factor(size_t col) const { return factors_[col]; }
  double offset(size_t col) const { return offsets_[col]; }

  // H without its empty columns, where each of the others stands in A, and which lie in `cols`.
  Operand full() const {
    return {full_columns_.data(), cells_.rows, full_cols_.size(), row_factors_};
  }
  size_t full_col(size_t index) const { return full_cols_[index]; }
  Range full_within(Range cols) const;

 private:
  SparseCells without_gaps(SparseCells raw, const Scaling& scaling);
  void fill_full_columns(const SparseCells& raw);

  const double* row_factors_;
  std::vector<double> finite_values_;
  SparseCells cells_;
  Banded banded_;
  std::vector<double> factors_;
  std::vector<double> offsets_;
  std::vector<size_t> full_cols_;
  std::vector<Column> full_columns_;
  std::vector<double> full_cells_;
};

}  // namespace princax
