#pragma once

#include <optional>
#include <utility>

#include "cells.h"

namespace princax {

struct Gaps {
  std::vector<bool> in_row;
  std::vector<bool> in_column;
  std::optional<std::pair<size_t, size_t>> infinite;  // the row and column of one infinite cell
};

// Finds the cells that are not finite. `weights` may be null; rows of weight zero are skipped.
inline Gaps find_gaps(const Cells& cells, const double* weights) {
  Gaps gaps{std::vector<bool>(cells.rows), std::vector<bool>(cells.cols), std::nullopt};
  cells.for_each_non_finite([&](size_t row, size_t col, double value) {
    if (weights != nullptr && weights[row] == 0) return;
    if (std::isinf(value) && !gaps.infinite) gaps.infinite = {row, col};
    gaps.in_row[row] = true;
    gaps.in_column[col] = true;
  });
  return gaps;
}

}  // namespace princax
