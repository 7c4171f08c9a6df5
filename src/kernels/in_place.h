// A few stored columns as plain doubles, for the kernels that read them in place.
#pragma once

#include <optional>

#include "calls.h"
#include "pack.h"
#include "product.h"

namespace princax {

constexpr size_t kBlockCols = 48;
// The vectors that meet a block of this height still fit in the first cache.
constexpr size_t kBlockHeight = 288;

// Where to prefetch: from this row on, in the columns that begin at these addresses.
struct Ahead {
  const std::uintptr_t* columns;
  size_t row;
};

// Column k stands for (cells[k] - shift[k]) * factor[k] - offset[k]. It may be read to the end of
// its last vector.
struct ColumnBlock {
  size_t height;
  size_t count;
  const double* cells[kBlockCols];
  double shift[kBlockCols];
  double factor[kBlockCols];
  double offset[kBlockCols];
  std::uintptr_t upcoming[2 * kBlockCols];  // where its columns begin, and the next block's

  template <size_t Width>
  PRINCAX_INLINE void read(Vector<Width>& vector, size_t k, size_t row) const {
    load(vector, cells[k] + row);
    vector -= shift[k];
  }

  // A row below this block stands for one of the next.
  PRINCAX_INLINE Ahead ahead(size_t row) const {
    return row < height ? Ahead{upcoming, row} : Ahead{upcoming + kBlockCols, row - height};
  }
};

// Opens blocks of an operand that is not transposed. A column of doubles is read where it lies.
// Any other is first converted into a small buffer, as are the rows that do not fill a vector.
class BlockReader {
 public:
  explicit BlockReader(const Operand& stored)
      : stored_(stored), width_(vector_width()), whole_vectors_(stored.rows() / width_ * width_) {
    const size_t count = divide_up(stored.rows(), kBlockHeight);
    height_ = round_up(divide_up(stored.rows(), count), kTileStep);
  }

  size_t height() const { return height_; }

  // The rows of the block that begins at `first`; none at the end.
  Range rows_from(size_t first) const {
    return Range{0, first < whole_vectors_ ? whole_vectors_ : stored_.rows()}.from(first, height_);
  }

  // The block that will be opened after this one begins at `next_row` of `next_col`.
  const ColumnBlock& open(Range rows, Range cols, size_t next_row, size_t next_col) {
    const Range all = stored_.stored_cols();
    rows = stored_.stored_rows().within(rows);
    next_row += stored_.stored_rows().begin;
    block_.height = rows.size();
    block_.count = cols.size();
    for (size_t k = 0; k < kBlockCols; ++k) {
      const size_t col = all.begin + cols.begin + k;
      const size_t next = std::min(all.begin + next_col + k, all.end - 1);
      if (k >= cols.size()) {
        // Tiles take three columns at a time, and may run past the last.
        set(k, block_.cells[0], {});
      } else if (const double* cells = stored_.plain_cells(col);
                 cells != nullptr && rows.size() >= width_) {
        set(k, cells + rows.begin, stored_.terms_of(col));
      } else if (are_whole_bytes(col, rows)) {
        prefetch(address_of(stored_.stored_column(next), next_row));
        unpack(k, stored_.stored_column(col), rows);
      } else {
        set(k, convert(col, rows, k, address_of(stored_.stored_column(next), next_row)), {});
      }
      const double* upcoming = stored_.plain_cells(next);
      block_.upcoming[kBlockCols + k] =
          upcoming == nullptr ? block_.upcoming[k] : address_of({upcoming}, next_row);
    }
    return block_;
  }

 private:
  struct Convert {
    template <size_t Width>
    PRINCAX_INLINE static void run(const Column& column, RowTerms terms, Range rows, double* to,
                                   std::uintptr_t next) {
      Bits<Width> fractions{};
      Pack::copy<Width>(column, terms, rows, Packed<double>{to, Width}, next, fractions);
    }
  };

  double* room(size_t k) {
    if (!buffer_) buffer_.emplace(height_ * kBlockCols);
    return buffer_->data() + k * height_;
  }

  bool are_whole_bytes(size_t col, Range rows) const {
    const RowTerms terms = stored_.row_terms();
    return terms.factors == nullptr && terms.standard == nullptr && rows.begin % 4 == 0 &&
           rows.size() % 8 == 0 && stored_.terms_of(col).is_calls &&
           stored_.terms_of(col).unit == 1;
  }

  // Calls stay counts, which the kernels standardise as they do any plain column.
  void unpack(size_t k, const Column& column, Range rows) {
    const double filled =
        column.factor == 0 ? 0 : column.shift + (column.fill + column.offset) / column.factor;
    on_cpu<UnpackCalls>(static_cast<const std::uint8_t*>(column.cells) + rows.begin / 4,
                        rows.size() / 4, column.fills_gaps ? filled : std::nan(""), room(k));
    set(k, room(k), column);
  }

  const double* convert(size_t col, Range rows, size_t k, std::uintptr_t next) {
    double* to = room(k);
    on_cpu<Convert>(stored_.stored_column(col), stored_.row_terms(), rows, to, next);
    return to;
  }

  void set(size_t k, const double* cells, const Column& terms) {
    block_.cells[k] = cells;
    block_.shift[k] = terms.shift;
    block_.factor[k] = terms.factor;
    block_.offset[k] = terms.offset;
    block_.upcoming[k] = reinterpret_cast<std::uintptr_t>(cells);
  }

  Operand stored_;
  size_t width_;
  size_t whole_vectors_;
  size_t height_;
  std::optional<Buffer> buffer_;
  ColumnBlock block_;
};

}  // namespace princax
