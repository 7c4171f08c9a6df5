#include "divide.h"

#include <array>
#include <atomic>

#include "lapack.h"
#include "workspace.h"

namespace princax {
namespace {

constexpr size_t kLargestLeaf = 24;

using Weights = std::array<double, 2>;

// Takes z z' out of the band between `row` - 1 and `row`, and returns the two cells of z.
Weights cut(Band& band, Values kind, size_t row) {
  const double link = band.beside[row - 1];
  if (kind == Values::kSingular) return {std::exchange(band.diagonal[row - 1], 0), link};
  band.diagonal[row - 1] -= std::abs(link);
  band.diagonal[row] -= std::abs(link);
  const double root = std::sqrt(std::abs(link));
  return {root, std::copysign(root, link)};
}

bool is_finite(const std::vector<double>& cells) {
  return std::all_of(cells.begin(), cells.end(), [](double cell) { return std::isfinite(cell); });
}

}  // namespace

// The pieces of a level lie one below the other in a workspace as wide as the largest of them.
bool divide_and_conquer(Band band, Values kind, double* values, View vectors) {
  if (!is_finite(band.diagonal) || !is_finite(band.beside)) return false;
  const size_t order = vectors.rows;
  const Range all{0, order};
  size_t leaves = 1;
  while (divide_up(order, leaves) > kLargestLeaf) leaves *= 2;
  std::vector<Weights> weights(order);
  for (size_t leaf = 1; leaf < leaves; ++leaf) {
    const size_t row = all.part(leaf, leaves).begin;
    weights[row] = cut(band, kind, row);
  }

  const auto piece = [](View level, Range rows) { return level.block(rows, {0, rows.size()}); };
  const auto solve_leaf =
      kind == Values::kEigen ? lapack::tridiagonal_eigenpairs : lapack::bidiagonal_right_pairs;
  const size_t threads = threads_for(1e5 * static_cast<double>(order));
  double* found = band.diagonal.data();
  std::atomic<bool> has_failed{false};
  Workspace below(order, divide_up(order, leaves));
  parallel_for(leaves, threads, [&](size_t leaf) {
    const Range rows = all.part(leaf, leaves);
    if (!solve_leaf(found + rows.begin, &band.beside[rows.begin], piece(below, rows))) {
      has_failed = true;
    }
  });
  if (leaves == 1) copy_cells(below.col_block({0, vectors.cols}), vectors);

  for (size_t count = leaves / 2; count > 0 && !has_failed; count /= 2) {
    Workspace level(order, count == 1 ? 0 : divide_up(order, count));
    // Where the merges are too few to go round, each takes all the threads.
    parallel_for(count, count >= 2 * threads ? threads : 1, [&](size_t index) {
      const Range upper = all.part(2 * index, 2 * count);
      const Range lower = all.part(2 * index + 1, 2 * count);
      const Weights& z = weights[lower.begin];
      if (!merge_halves({found + upper.begin, piece(below, upper), z[0]},
                        {found + lower.begin, piece(below, lower), z[1]}, kind, found + upper.begin,
                        count == 1 ? vectors : piece(level, {upper.begin, lower.end}))) {
        has_failed = true;
      }
    });
    below = std::move(level);
  }
  std::copy_n(found, vectors.cols, values);
  return !has_failed;
}

}  // namespace princax
