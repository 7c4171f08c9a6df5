// A few stored columns as plain doubles, for the kernels that read them in place.
#pragma once

#include <optional>

#include "calls.h"
#include "pack.h"
#include "product.h"

namespace princax {

constexpr size_t kBlockCols = 48;
// The vectors that meet a block of this height still fit in the first cache.
constexpr size_t kBlockHeight = 14 * kTileStep;

// Where to prefetch: from this row on, in the columns that begin at these addresses.
struct Ahead {
  const std::uintptr_t* columns;
  size_t row;

  // Into the second cache, where these cells do not push out those in use.
  PRINCAX_INLINE void fetch(size_t cols, size_t rows) const {
    for (size_t k = 0; k < cols; ++k) {
      for (size_t i = 0; i < rows; i += 8) prefetch_far(columns[k] + 8 * (row + i));
    }
  }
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

  // What the offsets are multiplied by in these rows.
  template <size_t Width>
  PRINCAX_INLINE void read_ones(Vector<Width>& vector, size_t /*row*/) const {
    vector = Vector<Width>{} + 1;
  }

  // A row below this block stands for one of the next.
  PRINCAX_INLINE Ahead ahead(size_t row) const {
    return row < height ? Ahead{upcoming, row} : Ahead{upcoming + kBlockCols, row - height};
  }
};

// The same where the rows have terms too: weights, or the standard of variables stored in rows.
// Cell (i, k) is (cells[k][i] - shift[k] - row_shift[i]) * row_factor[i] * factor[k] -
// ones[i] * offset[k].
struct WeightedBlock : ColumnBlock {
  const double* row_shift = nullptr;
  const double* row_factor = nullptr;  // if null, the block is a plain ColumnBlock
  const double* ones = nullptr;

  template <size_t Width>
  PRINCAX_INLINE void read(Vector<Width>& vector, size_t k, size_t row) const {
    Vector<Width> shifts;
    Vector<Width> factors;
    load(shifts, row_shift + row);
    load(factors, row_factor + row);
    ColumnBlock::read<Width>(vector, k, row);
    hide_unweighted<Width>(vector, factors);
    vector = (vector - shifts) * factors;
  }

  template <size_t Width>
  PRINCAX_INLINE void read_ones(Vector<Width>& vector, size_t row) const {
    load(vector, ones + row);
  }

  // Runs a kernel on this block or, since that is quicker, on the plain one.
  template <class Kernel, class... Arguments>
  void run(Arguments&&... arguments) const {
    if (row_factor != nullptr) return on_cpu<Kernel>(*this, arguments...);
    on_cpu<Kernel>(static_cast<const ColumnBlock&>(*this), arguments...);
  }
};

// Opens blocks of an operand that is not transposed. A column of doubles is read where it lies.
// Any other is first converted into a small buffer, as are the rows that do not fill a vector.
class BlockReader {
 public:
  BlockReader(const Operand& stored, size_t block_cols)
      : stored_(stored),
        block_cols_(block_cols),
        width_(vector_width()),
        whole_vectors_(stored.rows() / width_ * width_),
        has_row_terms_(has_terms_for_kernels(stored)) {
    const size_t count = divide_up(stored.rows(), kBlockHeight);
    height_ = round_up(divide_up(stored.rows(), count), kTileStep);
  }

  size_t height() const { return height_; }

  // The rows of the block that begins at `first`; none at the end.
  Range rows_from(size_t first) const {
    return Range{0, first < whole_vectors_ ? whole_vectors_ : stored_.rows()}.from(first, height_);
  }

  // The block that will be opened after this one begins at `next_row` of `next_col`.
  const WeightedBlock& open(Range rows, Range cols, size_t next_row, size_t next_col) {
    rows = stored_.stored_rows().within(rows);
    next_row += stored_.stored_rows().begin;
    const bool is_weighted = has_row_terms_ && rows.size() >= width_;
    set_columns(is_weighted ? stored_.without_row_terms() : stored_, rows, cols, next_row,
                next_col);
    block_.row_factor = nullptr;
    if (is_weighted) set_row_terms(rows.begin);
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

  // The kernels know a standard only if it is plain, and if its observations have no weights.
  static bool has_terms_for_kernels(const Operand& stored) {
    const RowTerms terms = stored.row_terms();
    if (terms.standard == nullptr) return terms.factors != nullptr;
    for (size_t col = stored.stored_cols().begin; col < stored.stored_cols().end; ++col) {
      if (stored.terms_of(col).factor != 1) return false;
    }
    return terms.standard->is_plain;
  }

  void set_row_terms(size_t first) {
    static constexpr double kNoShift[kBlockHeight] = {};
    const RowTerms terms = stored_.row_terms();
    if (terms.standard == nullptr) {
      block_.row_shift = kNoShift;
      block_.row_factor = block_.ones = terms.factors + first;
      return;
    }
    block_.row_shift = &terms.standard->shift[first];
    block_.row_factor = &terms.standard->factor[first];
    block_.ones = &terms.standard->offset[first];
    std::fill_n(block_.offset, kBlockCols, 1.0);
  }

  void set_columns(const Operand& source, Range rows, Range cols, size_t next_row,
                   size_t next_col) {
    const Range all = source.stored_cols();
    block_.height = rows.size();
    block_.count = cols.size();
    for (size_t k = 0; k < block_cols_; ++k) {
      const size_t col = all.begin + cols.begin + k;
      const size_t next = std::min(all.begin + next_col + k, all.end - 1);
      if (k >= cols.size()) {
        // Tiles take three columns at a time, and may run past the last.
        set(k, block_.cells[0], {});
      } else if (const double* cells = source.plain_cells(col);
                 cells != nullptr && rows.size() >= width_) {
        set(k, cells + rows.begin, source.terms_of(col));
      } else if (are_whole_bytes(source, col, rows)) {
        prefetch(address_of(source.stored_column(next), next_row));
        unpack(k, source.stored_column(col), rows);
      } else {
        on_cpu<Convert>(source.stored_column(col), source.row_terms(), rows, room(k),
                        address_of(source.stored_column(next), next_row));
        set(k, room(k), {});
      }
      const double* upcoming = source.plain_cells(next);
      block_.upcoming[kBlockCols + k] =
          upcoming == nullptr ? block_.upcoming[k] : address_of({upcoming}, next_row);
    }
  }

  double* room(size_t k) {
    if (!buffer_) buffer_.emplace(height_ * kBlockCols);
    return buffer_->data() + k * height_;
  }

  static bool are_whole_bytes(const Operand& source, size_t col, Range rows) {
    const RowTerms terms = source.row_terms();
    return terms.factors == nullptr && terms.standard == nullptr && rows.begin % 4 == 0 &&
           rows.size() % 8 == 0 && source.terms_of(col).is_calls && source.terms_of(col).unit == 1;
  }

  // Calls stay counts, which the kernels standardise as they do any plain column.
  void unpack(size_t k, const Column& column, Range rows) {
    const double filled =
        column.factor == 0 ? 0 : column.shift + (column.fill + column.offset) / column.factor;
    on_cpu<UnpackCalls>(static_cast<const std::uint8_t*>(column.cells) + rows.begin / 4,
                        rows.size() / 4, column.fills_gaps ? filled : std::nan(""), room(k));
    set(k, room(k), column);
  }

  void set(size_t k, const double* cells, const Column& terms) {
    block_.cells[k] = cells;
    block_.shift[k] = terms.shift;
    block_.factor[k] = terms.factor;
    block_.offset[k] = terms.offset;
    block_.upcoming[k] = reinterpret_cast<std::uintptr_t>(cells);
  }

  Operand stored_;
  size_t block_cols_;
  size_t width_;
  size_t whole_vectors_;
  bool has_row_terms_;
  size_t height_;
  std::optional<Buffer> buffer_;
  WeightedBlock block_;
};

}  // namespace princax
