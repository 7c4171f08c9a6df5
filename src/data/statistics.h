#pragma once

#include "cells.h"

namespace princax {

// One column's weighted mean, to twice a double's precision, and the root of its weighted mean
// squared deviation. The mean is NaN if a row that counts has a cell that is not finite.
struct ColumnStatistics {
  double mean = 0;
  double mean_low = 0;
  double spread = 0;
};

// `weights` may be null. Rows of weight zero are not looked at.
std::vector<ColumnStatistics> column_statistics(const Cells& cells, const double* weights);

}  // namespace princax
