#include "reflectors.h"

#include <optional>
#include <vector>

#include "../kernels/matrix_vector.h"
#include "../kernels/product.h"
#include "../runtime/threads.h"
#include "lapack.h"

namespace princax {

Reflector make_reflector(double* x, size_t length) {
  const double head = x[0];
  const double tail_squares = dot(x + 1, x + 1, length - 1);
  const double squares = head * head + tail_squares;
  if (!(tail_squares > 1e-280 && squares < 1e280)) {
    const double tau = lapack::reflector(x, length);
    return {tau, std::exchange(x[0], 1)};
  }
  const double image = -std::copysign(std::sqrt(squares), head);
  const double factor = 1 / (head - image);
  x[0] = 1;
  for (size_t i = 1; i < length; ++i) x[i] *= factor;
  return {(image - head) / image, image};
}

// Column j of T is -tau T V' v above the diagonal, and tau on it.
BlockReflector::BlockReflector(View v, const double* taus) : v_(v), t_(v.cols, v.cols) {
  const Workspace overlaps(v.cols, v.cols);
  cross_product(v, overlaps);
  for (size_t j = 0; j < v.cols; ++j) {
    std::fill_n(&t_(0, j), v.cols, 0.0);
    for (size_t i = 0; i < j; ++i) overlaps(i, j) *= taus[j];
    subtract_columns(t_.block({0, j}, {0, j}), &overlaps(0, j), &t_(0, j));
    t_(j, j) = taus[j];
  }
}

void BlockReflector::apply(View target, bool transposed) const {
  const Workspace overlaps(v_.cols, target.cols);
  const Workspace weights(v_.cols, target.cols);
  multiply(Operand(v_).t(), target, overlaps);
  multiply(transposed ? Operand(t_).t() : Operand(t_), overlaps, weights);
  multiply(v_, weights, target, Write::kSubtract);
}

void undo_reduction(View reduced, const double* taus, View target) {
  constexpr size_t kBlock = 96;
  const size_t order = target.rows;
  const Range all{0, order - 1};
  const auto rows_of = [&](size_t block) { return Range{block * kBlock + 1, order}; };
  const auto cells = static_cast<double>(order * order);
  std::vector<std::optional<BlockReflector>> blocks(divide_up(all.end, kBlock));
  parallel_for(blocks.size(), threads_for(cells * kBlock), [&](size_t block) {
    const View v = reduced.block(rows_of(block), all.from(block * kBlock, kBlock));
    for (size_t j = 0; j < v.cols; ++j) std::fill_n(&v(0, j), j, 0.0);
    blocks[block].emplace(v, taus + block * kBlock);
  });
  parallel_strips(target.cols, 2 * cells * static_cast<double>(target.cols), [&](Range cols) {
    for (size_t block = blocks.size(); block-- > 0;) {
      blocks[block]->apply(target.block(rows_of(block), cols), false);
      checkpoint();
    }
  });
}

}  // namespace princax
