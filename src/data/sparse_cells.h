#pragma once

#include "../kernels/sparse_product.h"
#include "cells.h"

namespace princax {

// A compressed matrix. Its transpose is the same matrix with `lines_are_rows` the other way.
class SparseCells final : public Cells {
 public:
  SparseCells(const Compressed& compressed, bool by_rows)
      : Cells(by_rows ? compressed.lines : compressed.line_length,
              by_rows ? compressed.line_length : compressed.lines),
        matrix(compressed),
        lines_are_rows(by_rows) {}

  double bytes() const override { return 12 * static_cast<double>(entry_count()); }
  std::vector<ColumnStatistics> statistics(const Counted& counted) const override;
  void for_each_non_finite(const CellVisitor& visit) const override;
  std::shared_ptr<const Data> standardise(const Scaling& scaling) const override;

  size_t entry_count() const { return static_cast<size_t>(matrix.starts[matrix.lines]); }
  bool is_finite() const;
  // Writes a column's stored entries over the zeros in `out`.
  void write_column(size_t col, double* out) const;

  // Calls visit(row, col, value) for each stored entry of a window, in the stored order.
  template <class Visit>
  void for_each_entry(Range row_range, Range col_range, Visit visit) const {
    const Range lines = lines_are_rows ? row_range : col_range;
    for (size_t line = lines.begin; line < lines.end; ++line) {
      const Range entries = matrix.entries(line, lines_are_rows ? col_range : row_range);
      for (size_t entry = entries.begin; entry < entries.end; ++entry) {
        const auto position = static_cast<size_t>(matrix.positions[entry]);
        visit(lines_are_rows ? line : position, lines_are_rows ? position : line,
              matrix.value(entry));
      }
    }
  }

  Compressed matrix;
  bool lines_are_rows;
};

// Subtracting a centre afterwards, as sparse products do, cancels digits when the centre is large
// beside the spread. Only a column with entries for nearly all the weight, or a far-off given
// centre, can be like that.
inline bool needs_explicit_centring(double center, double spread) {
  return std::abs(center) > 2 * spread;
}

}  // namespace princax
