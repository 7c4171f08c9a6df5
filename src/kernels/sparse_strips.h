// The cross-product of a sparse matrix that is a few percent full or more. A strip of its columns
// is written out densely, so that one stored entry meets the whole strip in a few vector
// operations.
#pragma once

#include <vector>

#include "operand.h"

namespace princax {

// A strip of this many rows stays in the second cache.
constexpr size_t kStripRows = 1024;

// At most kStripRows rows of a sparse matrix, stored column by column.
struct SparseRows {
  std::vector<size_t> starts;  // of each column's entries, and the end of the last
  std::vector<int> rows;
  std::vector<double> values;
};

// Adds the products of columns i <= j to sum(i, places[j]), over all the blocks. Cells with i > j
// are spoilt. A pair costs as much as column j has entries, so the fullest columns should be first.
void add_strip_products(const std::vector<SparseRows>& blocks, const std::vector<size_t>& places,
                        size_t threads, View sum);

}  // namespace princax
