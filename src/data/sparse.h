#pragma once

#include <array>

#include "../kernels/sparse_strips.h"
#include "data.h"
#include "sparse_store.h"

namespace princax {

// A window on a SparseStore, transposed or not. Either way it is
//   A = diag(p) S diag(q) - u v' + H,
// with a factor and a centring term for each of its rows and columns.
class SparseData final : public Data {
 public:
  explicit SparseData(const SparseStore& store)
      : store_(&store), rows_{0, store.cells().rows}, cols_{0, store.cells().cols} {}

  size_t rows() const override { return (transposed_ ? cols_ : rows_).size(); }
  size_t cols() const override { return (transposed_ ? rows_ : cols_).size(); }

  std::unique_ptr<Data> transposed() const override { return std::make_unique<SparseData>(t()); }
  std::unique_ptr<Data> slice(Range rows) const override {
    return std::make_unique<SparseData>(window(rows));
  }

  void times(ConstView b, View out, Write write, double* row_squares) const override;
  void cross(View out) const override;
  void copy_to(View out) const override;

  size_t panel_rows(size_t vectors) const override;
  Effort effort() const override;
  double rounding() const override;

 private:
  // (p, u) for a row, and (q, v) for a column.
  struct Terms {
    double factor;
    double centring;
  };

  Terms terms(bool of_stored_row, size_t index) const {
    if (!of_stored_row)
      return {store_->factor(cols_.begin + index), store_->offset(cols_.begin + index)};
    const double factor = store_->row_factor(rows_.begin + index);
    return {factor, factor};
  }
  Terms row_terms(size_t row) const { return terms(!transposed_, row); }
  Terms col_terms(size_t col) const { return terms(transposed_, col); }

  SparseData t() const {
    SparseData flipped = *this;
    flipped.transposed_ = !transposed_;
    return flipped;
  }

  SparseData window(Range rows) const {
    SparseData part = *this;
    Range& side = transposed_ ? part.cols_ : part.rows_;
    side = side.within(rows);
    return part;
  }

  // Calls visit(row, col, value) for the entries of diag(p) S diag(q), in order along both sides.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    store_->cells().for_each_entry(rows_, cols_, [&](size_t row, size_t col, double value) {
      const double weight = store_->row_factor(row);
      const double scaled = weight == 0 ? 0 : value * store_->factor(col) * weight;
      row -= rows_.begin;
      col -= cols_.begin;
      visit(transposed_ ? col : row, transposed_ ? row : col, scaled);
    });
  }

  bool rows_are_lines() const { return store_->cells().lines_are_rows != transposed_; }
  double entry_count() const;

  using Centring = std::array<double, kOctet>;
  void times_octet(ConstView b, View out, Write write) const;
  Centring write_octet(ConstView b, double* octet) const;
  void read_octet(const double* octet, const Centring& centring, View out, Write write) const;
  void add_full_product(ConstView b, View out, Write write) const;
  void add_row_squares(double* squares) const;

  // Two ways to the upper triangle of the entries' own cross-product.
  double pairs_cost() const;
  double strips_cost() const;
  void cross_by_pairs(View out) const;
  void cross_by_strips(View out) const;
  std::vector<size_t> fullest_first() const;
  void sort_entries(const std::vector<size_t>& ranks, SparseRows& block) const;
  void add_entry_products(View sum) const;
  void centre_cross(View out) const;
  void add_full_cross(View out) const;

  const SparseStore* store_;
  Range rows_;  // of the store, as are the columns
  Range cols_;
  bool transposed_ = false;
};

}  // namespace princax
