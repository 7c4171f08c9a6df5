// The cross-product A'A, in doubles, floats or whole numbers. Both sides of each tile come from
// one packed copy of a panel of rows, and only the upper triangle is computed.
#include <exception>

#include "part.h"
#include "product.h"
#include "tile.h"
#include "whole_numbers.h"

namespace princax {
namespace {

// A multiple of every target's tile.
constexpr size_t kBlockSide = 48;
// Up to this many columns, a panel and the output fit in a core's own cache.
constexpr size_t kFewCols = 256;

struct NotWhole : std::exception {};

// Counts repeat their values, and equal terms round alike, so their errors would add up over the
// panels. In floats each panel is therefore multiplied by a number of its own, which its sums undo.
template <class Scalar>
double dither(size_t first_row) {
  return std::is_same_v<Scalar, float> ? 1 + static_cast<double>(first_row % 1009) / 1009 : 1;
}

Destination destination(View out, bool is_first, size_t diagonal, double dither) {
  return {out, is_first ? Write::kSet : Write::kAdd, diagonal, 1 / (dither * dither)};
}

template <class Scalar>
void pack_rows(const Operand& a, Range rows, Range cols, Packed<Scalar> out) {
  bool fits = true;
  on_cpu<Pack>(a.block(rows, cols).t(), out, dither<Scalar>(rows.begin), fits);
  if (!fits) throw NotWhole();
}

// Pairs are shuffled within a vector, so its padding cannot be left out.
template <class Scalar>
size_t steps_for(size_t rows) {
  return kCellsPerScalar<Scalar> == 1 ? rows : round_up(rows, 4 * vector_width()) / 2;
}

// On one thread, in panels that stay in its own cache.
template <class Scalar>
void cross_in_cache(const Operand& a, View out) {
  const Range all{0, a.rows()};
  const Range cols{0, a.cols()};
  const size_t height = std::min(all.end, kTileDepth);
  const PackedBuffer<Scalar> panel(cols.end, steps_for<Scalar>(height));
  Progress progress;
  Upcoming next;
  for (size_t first = 0; first < all.end; first += height) {
    const Range rows = all.from(first, height);
    pack_rows(a, rows, cols, panel.at(0, 0));
    next.assign(a.block(all.from(rows.end, height), cols));
    on_cpu<MultiplyPacked>(panel.at(0, 0), panel.at(0, 0), steps_for<Scalar>(rows.size()),
                           destination(out, first == 0, 0, dither<Scalar>(first)), next);
    progress.add(rows.size() * cols.end * cols.end);
  }
}

// Few columns: each task sums some of the rows into an output of its own.
template <class Scalar>
void cross_by_rows(const Operand& a, View out, size_t threads) {
  const Range all{0, a.rows()};
  const size_t parts = count_partial_sums(out, all.end, threads);
  if (parts <= 1) return cross_in_cache<Scalar>(a, out);
  sum_in_parts(parts, threads, out, Write::kSet, [&](size_t part, View sum) {
    cross_in_cache<Scalar>(a.block(all.part(part, parts, 32), {0, a.cols()}), sum);
  });
}

// The blocks that cover the upper triangle, small enough to give each thread several.
std::vector<std::pair<Range, Range>> upper_blocks(size_t size, size_t threads) {
  size_t side = 4 * kBlockSide;
  while (side > kBlockSide && size * size < 16 * threads * side * side) side /= 2;
  std::vector<std::pair<Range, Range>> blocks;
  const Range all{0, size};
  // The diagonal's blocks are the quickest, so they come last and even out the threads.
  for (size_t j = 0; j < size; j += side) {
    for (size_t i = 0; i < j; i += side) blocks.emplace_back(all.from(i, side), all.from(j, side));
  }
  for (size_t j = 0; j < size; j += side) blocks.emplace_back(all.from(j, side), all.from(j, side));
  return blocks;
}

// Many columns: the threads pack a tall panel together, and then each takes blocks of the output.
// So the data are read and packed once, however many threads there are.
template <class Scalar>
void cross_by_blocks(const Operand& a, View out, size_t threads) {
  constexpr size_t kPanelBytes = size_t{4} << 20U;
  const Range all{0, a.rows()};
  const Range cols{0, a.cols()};
  const size_t most_steps = round_up(kPanelBytes / sizeof(Scalar) / cols.end + 1, kTileDepth);
  const size_t height = std::min(all.end, most_steps * kCellsPerScalar<Scalar>);
  const PackedBuffer<Scalar> panel(cols.end, steps_for<Scalar>(height));
  const std::vector<std::pair<Range, Range>> blocks = upper_blocks(cols.end, threads);
  for (size_t first = 0; first < all.end; first += height) {
    const Range rows = all.from(first, height);
    const Range steps{0, steps_for<Scalar>(rows.size())};
    parallel_for(divide_up(cols.end, kBlockSide), threads, [&](size_t group) {
      pack_rows(a, rows, cols.from(kBlockSide * group, kBlockSide),
                panel.at(kBlockSide * group, 0));
    });
    parallel_for(blocks.size(), threads, [&](size_t index) {
      const auto [i, j] = blocks[index];
      for (size_t step = 0; step < steps.end; step += kTileDepth) {
        on_cpu<MultiplyPacked>(panel.at(i.begin, step), panel.at(j.begin, step),
                               steps.from(step, kTileDepth).size(),
                               destination(out.block(i, j), first + step == 0, j.begin - i.begin,
                                           dither<Scalar>(first)),
                               Upcoming());
      }
      count_operations(
          static_cast<double>((i.begin == j.begin ? 1 : 2) * i.size() * j.size() * rows.size()));
    });
  }
}

template <class Scalar>
void cross_in(const Operand& a, View out) {
  const auto size = static_cast<double>(a.cols());
  const size_t threads =
      threads_for(static_cast<double>(a.rows()) * size * (size + kOperationsPerRead));
  if (a.rows() == 0) {
    multiply(a.t(), a, out);
  } else if (a.cols() <= kFewCols) {
    cross_by_rows<Scalar>(a, out, threads);
  } else {
    cross_by_blocks<Scalar>(a, out, threads);
  }
}

}  // namespace

void cross_product(const Operand& a, View out) {
  if (!cross_of_whole_numbers(a, out)) cross_in<double>(a, out);
  mirror_upper(out);
}

void cross_product_in_floats(const Operand& a, View out) {
  cross_in<float>(a, out);
  mirror_upper(out);
}

bool cross_in_shorts(const Operand& a, View out) {
  try {
    cross_in<ShortPair>(a, out);
  } catch (const NotWhole&) {
    return false;
  }
  return true;
}

}  // namespace princax
