// The cross-product A'A, in doubles, floats or 16-bit integers. Both sides of each tile come from
// one packed copy of a panel of rows, and only the upper triangle is computed.
#include <exception>

#include "part.h"
#include "product.h"
#include "shorts.h"
#include "tile.h"
#include "whole_numbers.h"

namespace princax {
namespace {

// A multiple of every target's tile.
constexpr size_t kBlockSide = 48;
// Up to this many columns, a panel and the output fit in a core's own cache.
constexpr size_t kFewCols = 256;
// For the threads' own outputs: 64 MB.
constexpr size_t kMostExtraCells = 8000000;

struct NotWhole : std::exception {};

// Packed rows of A, as many as a tile sums. In floats and integers each column has its own unit.
template <class Scalar>
class Panel {
 public:
  static constexpr size_t kRows = kTileDepth * kCellsPerScalar<Scalar>;

  Panel(size_t rows, size_t cols, bool is_exact)
      : is_exact_(is_exact),
        cells_(cols, divide_up(rows, kCellsPerScalar<Scalar>)),
        units_(round_up(cols, 16)) {}

  void pack(const Operand& a, Range rows, Range cols) {
    if constexpr (std::is_same_v<Scalar, ShortPair>) {
      pack_shorts(a, rows, cols);
    } else {
      // Counts repeat their values, and equal terms round alike, so their errors would add up over
      // the panels. In floats each panel is therefore multiplied by a number of its own.
      const double dither = is_exact_ ? 1 : 1 + static_cast<double>(rows.begin % 1009) / 1009;
      bool is_whole = true;
      on_cpu<Pack>(a.block(rows, cols).t(), cells_.at(cols.begin, 0), dither, is_whole);
      std::fill_n(&units_[cols.begin], cols.size(), 1 / dither);
    }
  }

  // Writes the panel's terms of a block of the cross-product.
  void multiply(Range rows, Range i, Range j, View out, const Upcoming& next) const {
    const Destination to{out.block(i, j), rows.begin == 0 ? Write::kSet : Write::kAdd,
                         j.begin - i.begin, &units_[i.begin], &units_[j.begin]};
    multiply_packed(cells_.at(i.begin, 0), cells_.at(j.begin, 0),
                    divide_up(rows.size(), kCellsPerScalar<Scalar>), to, next);
  }

 private:
  // By way of floats: one strip at a time, or all where that reads longer runs of stored cells.
  void pack_shorts(const Operand& a, Range rows, Range cols) {
    const size_t lanes = 2 * vector_width();
    const size_t group = a.is_transposed() ? cols.size() : lanes;
    const PackedBuffer<float> floats(group, rows.size());
    bool is_whole = true;
    bool fits = true;
    for (size_t col = cols.begin; col < cols.end; col += lanes) {
      const size_t within = (col - cols.begin) % group;
      if (within == 0) {
        on_cpu<Pack>(a.block(rows, cols.from(col, group)).t(), floats.at(0, 0), 1.0, is_whole);
      }
      on_cpu<RoundToShorts>(floats.at(within, 0).cells, rows.size(), is_exact_,
                            cells_.at(col, 0).cells, &units_[col], fits);
    }
    if (is_exact_ && !(is_whole && fits)) throw NotWhole();
  }

  bool is_exact_;
  PackedBuffer<Scalar> cells_;
  std::vector<double> units_;
};

// Blocks that cover the upper triangle. One thread takes whole bands of rows, whose packed cells
// stay in cache while the columns pass by. More threads get several squares each.
std::vector<std::pair<Range, Range>> upper_blocks(Range all, size_t threads) {
  size_t side = threads == 1 && all.end <= kFewCols ? kFewCols : 4 * kBlockSide;
  while (side > kBlockSide && all.end * all.end < 24 * (threads - 1) * side * side) side /= 2;
  const size_t width = threads == 1 ? all.end : side;
  std::vector<std::pair<Range, Range>> blocks;
  for (size_t i = 0; i < all.end; i += side) {
    for (size_t j = i; j < all.end; j += width) {
      blocks.emplace_back(all.from(i, side), all.from(j, width));
    }
  }
  return blocks;
}

// The threads pack a panel together, and then each takes blocks of the output.
template <class Scalar>
void cross_by_panels(const Operand& a, View out, bool is_exact, size_t threads) {
  const Range all{0, a.rows()};
  const Range cols{0, a.cols()};
  const size_t height = std::min(all.end, Panel<Scalar>::kRows);
  const size_t group = threads == 1 ? 4 * kBlockSide : kBlockSide;
  const std::vector<std::pair<Range, Range>> blocks = upper_blocks(cols, threads);
  Panel<Scalar> panel(height, cols.end, is_exact);
  Upcoming next;
  Progress progress;
  for (size_t first = 0; first < all.end; first += height) {
    const Range rows = all.from(first, height);
    parallel_for(divide_up(cols.end, group), threads,
                 [&](size_t index) { panel.pack(a, rows, cols.from(group * index, group)); });
    // A wider panel would push the output from the cache.
    if (blocks.size() == 1) next.assign(a.block(all.from(rows.end, height), cols));
    parallel_for(blocks.size(), threads, [&](size_t index) {
      panel.multiply(rows, blocks[index].first, blocks[index].second, out, next);
    });
    progress.add(rows.size() * cols.end * cols.end);
  }
}

// Cores that share no cache are slow to share a panel. So where the outputs are small beside the
// data, each task sums some of the rows into one of its own.
template <class Scalar>
void cross_in(const Operand& a, View out, bool is_exact) {
  if (a.rows() == 0) return multiply(a.t(), a, out);
  const Range all{0, a.rows()};
  const auto size = static_cast<double>(a.cols());
  const size_t threads =
      threads_for(static_cast<double>(all.end) * size * (size + kOperationsPerRead));
  size_t parts = a.cols() <= kFewCols ? count_partial_sums(out, all.end, threads) : 1;
  const bool are_small =
      all.end >= 4 * threads * a.cols() && (threads - 1) * a.cols() * a.cols() <= kMostExtraCells;
  if (parts < threads && are_small) parts = threads;
  if (parts <= 1) return cross_by_panels<Scalar>(a, out, is_exact, threads);
  sum_in_parts(parts, threads, out, Write::kSet, [&](size_t part, View sum) {
    cross_by_panels<Scalar>(a.block(all.part(part, parts, 32), {0, a.cols()}), sum, is_exact, 1);
  });
}

}  // namespace

void cross_product(const Operand& a, View out) {
  if (!cross_of_whole_numbers(a, out)) cross_in<double>(a, out, true);
  mirror_upper(out);
}

void rough_cross_product(const Operand& a, View out, Rough scalar) {
  scalar == Rough::kFloats ? cross_in<float>(a, out, false) : cross_in<ShortPair>(a, out, false);
  mirror_upper(out);
}

bool cross_in_shorts(const Operand& a, View out) {
  try {
    cross_in<ShortPair>(a, out, true);
  } catch (const NotWhole&) {
    return false;
  }
  return true;
}

}  // namespace princax
