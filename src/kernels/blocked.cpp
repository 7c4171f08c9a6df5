// The product in blocks that fit the caches, after Goto and van de Geijn.
#include "part.h"
#include "tile.h"

namespace princax {
namespace {

// The right operand is packed a panel at a time, and the left a block at a time within it.
constexpr size_t kPanelCols = 2400;
constexpr size_t kBlockRows = 192;

}  // namespace

void multiply_blocked(const Part& part) {
  const Range all_rows{0, part.out.rows};
  const Range all_cols{0, part.out.cols};
  const Range all_terms{0, part.depth()};
  const size_t depth = std::min(kTileDepth, all_terms.end);
  const PackedBuffer<double> panel(std::min(kPanelCols, all_cols.end), depth);
  const PackedBuffer<double> block(std::min(kBlockRows, all_rows.end), depth);
  Progress progress;
  Upcoming next;
  for (size_t j = 0; j < all_cols.end; j += kPanelCols) {
    const Range cols = all_cols.from(j, kPanelCols);
    for (size_t p = 0; p < all_terms.end; p += depth) {
      const Range terms = all_terms.from(p, depth);
      on_cpu<Pack>(part.right.block(cols, terms), panel.at(0, 0));
      for (size_t i = 0; i < all_rows.end; i += kBlockRows) {
        const Range rows = all_rows.from(i, kBlockRows);
        const Part piece = part.within(rows, cols, terms);
        next.assign(part.left.block(all_rows.from(rows.end, kBlockRows), terms));
        on_cpu<Pack>(piece.left, block.at(0, 0));
        multiply_packed(block.at(0, 0), panel.at(0, 0), terms.size(),
                        Destination{piece.out, piece.write}, next);
        if (piece.row_squares != nullptr) {
          on_cpu<AddRowSquares>(block.at(0, 0), rows.size(), terms.size(), piece.row_squares);
        }
        progress.add(2 * rows.size() * cols.size() * terms.size());
      }
    }
  }
}

}  // namespace princax
