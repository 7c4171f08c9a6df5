#pragma once

#include <array>
#include <climits>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "../runtime/range.h"

namespace princax {

// Column-major doubles that someone else owns.
template <class Cell>
struct BasicView {
  Cell* cells;
  size_t rows;
  size_t cols;
  size_t stride;

  Cell& operator()(size_t row, size_t col) const { return cells[col * stride + row]; }

  BasicView block(Range row_range, Range col_range) const {
    return {cells + col_range.begin * stride + row_range.begin, row_range.size(), col_range.size(),
            stride};
  }
  BasicView row_block(Range range) const { return block(range, {0, cols}); }
  BasicView col_block(Range range) const { return block({0, rows}, range); }
  BasicView<const double> read_only() const { return {cells, rows, cols, stride}; }
};

using View = BasicView<double>;
using ConstView = BasicView<const double>;

// What a product does to the cells of its output.
enum class Write : std::uint8_t { kSet, kAdd, kSubtract };

// A column of doubles, of R's integers or of PLINK's calls, read as
//   (cell * unit - shift) * factor - offset.
// `unit` is a power of two that keeps the subtraction in range, and `offset` is the part of the
// centre that `shift` is too coarse to hold.
struct Column {
  const void* cells = nullptr;
  bool is_integer = false;
  double unit = 1;
  double shift = 0;
  double factor = 1;
  double offset = 0;
  // Four genotypes to a byte, the first in the low bits. The codes 0 to 3 stand for two copies of
  // the first allele, a gap, one copy and none.
  bool is_calls = false;
  // Whether a gap is read as `fill`, which is in standardised units: zero is the centre.
  bool fills_gaps = false;
  double fill = 0;

  double cell(size_t row) const {
    if (is_calls) {
      const unsigned byte = static_cast<const std::uint8_t*>(cells)[row / 4];
      return std::array<double, 4>{2, NAN, 1, 0}[byte >> row % 4 * 2 & 3U];
    }
    if (!is_integer) return static_cast<const double*>(cells)[row];
    const int value = static_cast<const int*>(cells)[row];
    return value == INT_MIN ? std::nan("") : value;  // R's NA
  }

  Column times(double multiple) const {
    Column scaled = *this;
    scaled.factor *= multiple;
    scaled.offset *= multiple;
    scaled.fill *= multiple;
    return scaled;
  }

  double standardise(double value) const {
    return fills_gaps && std::isnan(value) ? fill : (value * unit - shift) * factor - offset;
  }
};

// Where the stored rows are the variables, each has the terms of a Column's formula.
struct RowStandard {
  std::vector<double> unit;
  std::vector<double> shift;
  std::vector<double> factor;
  std::vector<double> offset;
  std::vector<double> fill;  // NaN where gaps stay gaps
  // Whether every unit is 1, no gap is filled and no variable is constant.
  bool is_plain = true;

  // The variables' `cells` are not looked at.
  explicit RowStandard(const std::vector<Column>& variables) {
    for (const Column& variable : variables) {
      unit.push_back(variable.unit);
      shift.push_back(variable.shift);
      factor.push_back(variable.factor);
      offset.push_back(variable.offset);
      fill.push_back(variable.fills_gaps ? variable.fill : NAN);
      is_plain = is_plain && variable.unit == 1 && !variable.fills_gaps && variable.factor != 0;
    }
  }

  double standardise(double value, size_t row) const {
    return std::isnan(value) ? fill[row]
                             : (value * unit[row] - shift[row]) * factor[row] - offset[row];
  }
};

// What is applied down the stored rows: the observations' factors, or the variables' standard.
struct RowTerms {
  const double* factors = nullptr;
  const RowStandard* standard = nullptr;
};

// Whether a column is read by its formula alone.
inline bool is_plain(const Column& column, RowTerms terms) {
  return !column.is_calls && !column.fills_gaps && terms.factors == nullptr &&
         terms.standard == nullptr;
}

// One side of a product: a window on a plain matrix or on columns that are centred and scaled as
// they are read, transposed or not.
class Operand {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a view is an operand
  Operand(ConstView plain) : plain_(plain), rows_{0, plain.rows}, cols_{0, plain.cols} {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(View plain) : Operand(plain.read_only()) {}

  // Rows are multiplied by `row_factors`, if given. A factor of zero hides even a NaN.
  Operand(const Column* columns, size_t rows, size_t cols, const double* row_factors)
      : columns_(columns), row_terms_{row_factors}, rows_{0, rows}, cols_{0, cols} {}

  // The stored columns are observations, so the operand has a row for each. Of its terms only
  // `factor` counts: it weights the observation, and zero hides even a NaN.
  static Operand of_observations(const Column* observations, size_t count,
                                 const RowStandard& standard) {
    Operand stored(observations, standard.shift.size(), count, nullptr);
    stored.row_terms_.standard = &standard;
    return stored.t();
  }

  size_t rows() const { return (transposed_ ? cols_ : rows_).size(); }
  size_t cols() const { return (transposed_ ? rows_ : cols_).size(); }
  bool is_transposed() const { return transposed_; }

  Operand t() const {
    Operand flipped = *this;
    flipped.transposed_ = !transposed_;
    return flipped;
  }

  Operand block(Range rows, Range cols) const {
    if (transposed_) std::swap(rows, cols);
    Operand window = *this;
    window.rows_ = rows_.within(rows);
    window.cols_ = cols_.within(cols);
    return window;
  }

  Operand without_row_terms() const {
    Operand bare = *this;
    bare.row_terms_ = {};
    return bare;
  }

  // The window in terms of the stored matrix, for the code that reads it.
  Range stored_rows() const { return rows_; }
  Range stored_cols() const { return cols_; }
  RowTerms row_terms() const { return row_terms_; }
  Column stored_column(size_t col) const {
    return columns_ == nullptr ? Column{&plain_(0, col)} : columns_[col];
  }

  // A stored column's cells if they are doubles that need only a shift, a factor and an offset.
  const double* plain_cells(size_t col) const {
    if (columns_ == nullptr) return &plain_(0, col);
    const Column& column = columns_[col];
    const bool is_direct = is_plain(column, row_terms_) && !column.is_integer && column.unit == 1;
    return is_direct ? static_cast<const double*>(column.cells) : nullptr;
  }
  const Column& terms_of(size_t col) const {
    static constexpr Column kUnchanged;
    return columns_ == nullptr ? kUnchanged : columns_[col];
  }

 private:
  ConstView plain_{};
  const Column* columns_ = nullptr;
  RowTerms row_terms_;
  Range rows_;
  Range cols_;
  bool transposed_ = false;
};

}  // namespace princax
