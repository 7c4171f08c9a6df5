#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "share.h"
#include "tile.h"

namespace princax {
namespace {

// The right operand is packed a panel at a time, and the left a block at a time within it.
struct Blocking {
  size_t panel_cols;
  size_t panel_depth;
  size_t block_rows;
  size_t block_depth;
};

// A product with few columns is bound by memory. Its blocks are small and follow each other down
// the stored columns, so that the next one arrives while this one is multiplied.
Blocking choose_blocking(const Share& share) {
  constexpr size_t kFew = 64;
  if (share.cols.size() > kFew) return {2400, 256, 192, 256};
  if (share.symmetric) return {kFew, 64, kFew, 64};
  if (share.left.is_transposed()) return {kFew, 1024, 24, 64};
  const size_t depth = share.cols.size() > 16 ? 32 : 16;
  return {kFew, depth, 48, depth};
}

constexpr Ahead kFurtherDown{64, 0};

// Where the block after this one lies: further down, or at the top of the next columns.
Ahead look_ahead(const Operand& whole, const Operand& block) {
  const Range rows = block.stored_rows();
  const Range cols = block.stored_cols();
  if (rows.end < whole.stored_rows().end) return {std::min(kFurtherDown.rows, rows.size()), 0};
  if (cols.end + cols.size() > whole.stored_cols().end) return kFurtherDown;
  return {whole.stored_rows().begin - rows.begin, cols.size()};
}

class BlockedProduct {
 public:
  explicit BlockedProduct(const Share& share)
      : share_(share),
        blocking_(choose_blocking(share)),
        panel_(std::min(blocking_.panel_cols, share.cols.size()),
               std::min(blocking_.panel_depth, share.depth.size())),
        block_(std::min(blocking_.block_rows, share.rows.size()),
               std::min(blocking_.block_depth, share.depth.size())) {}

  void run() {
    for (size_t j = share_.cols.begin; j < share_.cols.end; j += blocking_.panel_cols) {
      for (size_t p = share_.depth.begin; p < share_.depth.end; p += blocking_.panel_depth) {
        multiply_panel(share_.cols.from(j, blocking_.panel_cols),
                       share_.depth.from(p, blocking_.panel_depth));
      }
    }
  }

 private:
  void multiply_panel(Range cols, Range depth) {
    on_cpu<Pack>(share_.right.block(cols, depth), panel_.at(0, 0), kFurtherDown);
    // In a symmetric product the rows from the diagonal on are the panel's own, packed already.
    const Range rows{share_.rows.begin, share_.symmetric ? cols.begin : share_.rows.end};
    const Operand whole =
        share_.left.block(rows, share_.left.is_transposed() ? depth : share_.depth);
    for (size_t i = rows.begin; i < rows.end; i += blocking_.block_rows) {
      const Range block_rows = rows.from(i, blocking_.block_rows);
      for (size_t p = depth.begin; p < depth.end; p += blocking_.block_depth) {
        const Range block_depth = depth.from(p, blocking_.block_depth);
        const Operand block = share_.left.block(block_rows, block_depth);
        on_cpu<Pack>(block, block_.at(0, 0), look_ahead(whole, block));
        multiply_block(block_.at(0, 0), panel_.at(0, p - depth.begin), block_rows, cols,
                       block_depth);
      }
    }
    for (size_t i = cols.begin; share_.symmetric && i < cols.end; i += blocking_.block_rows) {
      multiply_block(panel_.at(i - cols.begin, 0), panel_.at(0, 0),
                     cols.from(i, blocking_.block_rows), cols, depth);
    }
    const size_t height = rows.size() + (share_.symmetric ? cols.size() / 2 : 0);
    report(2 * height * cols.size() * depth.size());
  }

  void multiply_block(Packed left, Packed right, Range rows, Range cols, Range depth) const {
    const auto diagonal =
        static_cast<std::ptrdiff_t>(share_.symmetric ? cols.begin - rows.begin : rows.size());
    on_cpu<MultiplyPacked>(left, right, depth.size(), share_.out.block(rows, cols),
                           share_.write_from(depth.begin), diagonal);
    if (share_.row_squares != nullptr && cols.begin == 0) {
      on_cpu<AddRowSquares>(left, rows.size(), depth.size(), share_.row_squares + rows.begin);
    }
  }

  // Small panels would spend longer on reading the clock than on their work.
  void report(size_t operations) {
    unreported_ += operations;
    if (unreported_ < 10000000) return;
    count_operations(static_cast<double>(std::exchange(unreported_, 0)));
    checkpoint();
  }

  const Share& share_;
  Blocking blocking_;
  PackedBuffer panel_;
  PackedBuffer block_;
  size_t unreported_ = 0;
};

}  // namespace

void multiply_blocked(const Share& share) { BlockedProduct(share).run(); }

}  // namespace princax
