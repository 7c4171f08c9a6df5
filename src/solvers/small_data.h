// Which data run through the lesson's plain Armadillo, and what keeps the accuracy promise there.
#pragma once

#include <optional>

#include "../data/standardised.h"
#include "eigenpairs.h"

namespace princax {

// The lesson copies its data and multiplies on the BLAS, which takes milliseconds up to this size.
bool is_lesson_size(size_t rows, size_t cols);

// Tests turn the lesson off, to reach the tuned kernels with small inputs.
void use_lesson(bool is_used);

// Unweighted cells as the user gave them, and their standard. `unit` is that of
// their Standardised.
struct PlainTable {
  const Cells& cells;
  const Standard& standard;
  double unit = 1;
};

// Step 1, and the scale. Nothing unless the table is small, dense, complete, centred on its mean
// alone and far from overflow.
std::optional<arma::mat> center_by_lesson(const PlainTable& table);

// All four steps. `data` is the standardised table or, if `of_rows`, its transpose. As from any
// solver, the result is the eigenpairs of its cross-product, or nothing if another should take
// over.
std::optional<Eigenpairs> solve_by_lesson(const PlainTable& table, const Data& data, bool of_rows,
                                          const Wanted& wanted);

}  // namespace princax
