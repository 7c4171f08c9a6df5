#include "blocked.h"

#include <cstdlib>
#include <limits>

#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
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
  if (share.cols.size() > 64) return {2400, 256, 192, 256};
  if (share.symmetric) return {64, 64, 192, 64};
  if (share.left.is_transposed()) return {64, 1024, 24, 64};
  const size_t depth = share.cols.size() > 16 ? 2 * 16 : 16;
  return {64, depth, 48, depth};
}

// Columns ahead stay within the operand; rows ahead need not.
Ahead look_ahead(const Operand& whole, const Operand& block, size_t row_end) {
  const Range rows = block.stored_rows();
  const Range cols = block.stored_cols();
  const size_t first_row = whole.stored_rows().begin;
  if (rows.end < row_end) return {std::min<size_t>(64, rows.size()), 0};
  const bool more_cols = cols.end + cols.size() <= whole.stored_cols().end;
  return more_cols ? Ahead{first_row - rows.begin, cols.size()} : Ahead{64, 0};
}

class PackedBuffer {
 public:
  PackedBuffer(size_t rows, size_t depth)
      : width_(vector_width()),
        stride_(sliver_stride(width_, depth)),
        buffer_(divide_up(round_up(rows, tile_cols(width_)), width_) * stride_) {}

  // The packed cells from a row and a column on.
  Packed at(size_t row, size_t col) const {
    return {buffer_.data() + row / width_ * stride_ + col * width_, stride_};
  }

 private:
  size_t width_;
  size_t stride_;
  Buffer buffer_;
};

class BlockedProduct {
 public:
  explicit BlockedProduct(const Share& share)
      : share_(share),
        blocking_(choose_blocking(share)),
        panel_(std::min(blocking_.panel_cols, share.cols.size()),
               std::min(blocking_.panel_depth, share.depth.size())),
        block_(std::min(blocking_.block_rows, share.rows.size()),
               std::min(blocking_.block_depth, share.depth.size())) {}

  void run() const {
    for (size_t j = share_.cols.begin; j < share_.cols.end; j += blocking_.panel_cols) {
      for (size_t p = share_.depth.begin; p < share_.depth.end; p += blocking_.panel_depth) {
        multiply_panel(share_.cols.from(j, blocking_.panel_cols),
                       share_.depth.from(p, blocking_.panel_depth));
      }
    }
  }

 private:
  void multiply_panel(Range cols, Range depth) const {
    on_cpu<Pack>(share_.right.block(cols, depth), panel_.at(0, 0), Ahead{64, 0});
    const Range rows{share_.rows.begin, share_.symmetric ? cols.end : share_.rows.end};
    const Operand whole = share_.left.is_transposed() ? share_.left.block(rows, depth)
                                                      : share_.left.block(rows, share_.depth);
    for (size_t i = rows.begin; i < rows.end;) {
      // In a symmetric product the rows from the diagonal on are the panel's own.
      const bool is_packed = share_.symmetric && i >= cols.begin;
      const size_t end = share_.symmetric && !is_packed ? cols.begin : rows.end;
      const Range block_rows = Range{i, end}.from(i, blocking_.block_rows);
      for (size_t p = depth.begin; p < depth.end; p += blocking_.block_depth) {
        const Range block_depth = depth.from(p, blocking_.block_depth);
        const Packed left =
            is_packed ? panel_.at(i - cols.begin, p - depth.begin) : block_.at(0, 0);
        if (!is_packed) {
          const Operand block = share_.left.block(block_rows, block_depth);
          on_cpu<Pack>(block, left, look_ahead(whole, block, whole.stored_rows().end));
        }
        multiply_block(left, panel_.at(0, p - depth.begin), block_rows, cols, block_depth);
      }
      i = block_rows.end;
    }
    const double height = static_cast<double>(rows.size()) -
                          (share_.symmetric ? static_cast<double>(cols.size()) / 2 : 0);
    const double operations = 2 * height * static_cast<double>(cols.size() * depth.size());
    unreported_ += operations;
    if (unreported_ > 1e7) {
      count_operations(std::exchange(unreported_, 0));
      checkpoint();
    }
  }

  void multiply_block(Packed left, Packed right, Range rows, Range cols, Range depth) const {
    const bool adds_to_itself = share_.write == Write::kSet && depth.begin > share_.depth.begin;
    const auto diagonal =
        static_cast<std::ptrdiff_t>(share_.symmetric ? cols.begin - rows.begin : rows.size());
    on_cpu<MultiplyPacked>(left, right, depth.size(), share_.out.block(rows, cols),
                           adds_to_itself ? Write::kAdd : share_.write, diagonal);
    if (share_.row_squares != nullptr && cols.begin == 0) {
      on_cpu<AddRowSquares>(left, rows.size(), depth.size(), share_.row_squares + rows.begin);
    }
  }

  const Share& share_;
  Blocking blocking_;
  PackedBuffer panel_;
  PackedBuffer block_;
  mutable double unreported_ = 0;
};

}  // namespace

void multiply_share(const Share& share) { BlockedProduct(share).run(); }

}  // namespace princax
