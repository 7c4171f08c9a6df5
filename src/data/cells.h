// The raw numbers of a table, in R's own memory.
#pragma once

#include <optional>
#include <vector>

#include "../kernels/sparse_product.h"

namespace princax {

struct Cells {
  size_t rows = 0;
  size_t cols = 0;
  std::vector<Column> columns;       // of a dense table
  std::optional<Compressed> sparse;  // or else
  bool lines_are_rows = false;

  // Calls visit(row, col, value) for each stored entry of a window on a sparse table.
  template <class Visit>
  void for_each_entry(Range row_range, Range col_range, Visit visit) const {
    const Compressed& matrix = *sparse;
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

  double stored_count() const {
    return sparse ? sparse->starts[sparse->lines]
                  : static_cast<double>(rows) * static_cast<double>(cols);
  }
};

// Subtracting a centre afterwards, as sparse products do, cancels digits when the centre is large
// beside the spread. Only a nearly full column, or a far-off given centre, can be like that.
inline bool needs_explicit_centring(double center, double spread) {
  return std::abs(center) > 2 * spread;
}

}  // namespace princax
