// Packing copies a small block of an operand into the order in which the tile reads it, and
// centres and scales it on the way. That is why no centred copy of the data is ever made.
#pragma once

#include "../runtime/memory.h"
#include "lanes.h"

namespace princax {

// A block's rows in slivers of Width, padded with zeros. A sliver holds one vector for each column.
struct Packed {
  double* cells;
  size_t sliver_stride;

  double* sliver(size_t index) const { return cells + index * sliver_stride; }
};

// Room for a packed block on the current CPU.
class PackedBuffer {
 public:
  // One spare cache line keeps the slivers from competing for the same cache sets.
  PackedBuffer(size_t rows, size_t cols)
      : width_(vector_width()),
        stride_(round_up(cols * width_, 8) + 8),
        buffer_(round_up(rows, 8) / width_ * stride_) {}

  // The packed cells from a row and a column on.
  Packed at(size_t row, size_t col) const {
    return {buffer_.data() + row / width_ * stride_ + col * width_, stride_};
  }

 private:
  size_t width_;
  size_t stride_;
  Buffer buffer_;
};

// Where in the stored matrix the next block lies, relative to this one.
struct Ahead {
  size_t rows = 0;
  size_t cols = 0;
};

// The operand's rows lie along stored columns, so a sliver's vectors are read as they stand.
template <size_t Width>
PRINCAX_INLINE void pack_straight(const Operand& block, Packed out, Ahead ahead) {
  const Range rows = block.stored_rows();
  const Range cols = block.stored_cols();
  const RowTerms row_terms = block.row_terms();
  const size_t whole = rows.size() / Width;
  for (size_t k = 0; k < cols.size(); ++k) {
    const Column column = block.stored_column(cols.begin + k);
    const Column next = block.stored_column(cols.begin + k + ahead.cols);
    double* to = out.cells + k * Width;
    size_t row = rows.begin;
    for (size_t s = 0; s < whole; ++s, row += Width, to += out.sliver_stride) {
      prefetch(next, row + ahead.rows);
      Vector<Width> vector;
      read<Width>(vector, column, row_terms, row);
      store(vector, to);
    }
    if (row == rows.end) continue;
    store(Vector<Width>{}, to);
    for (; row < rows.end; ++row) *to++ = read_one(column, row_terms, row);
  }
}

// The operand's rows are stored columns: squares of Width x Width are transposed in registers.
template <size_t Width>
PRINCAX_INLINE void pack_transposed(const Operand& block, Packed out, Ahead ahead) {
  const Range rows = block.stored_rows();
  const Range cols = block.stored_cols();
  const RowTerms row_terms = block.row_terms();
  for (size_t first = cols.begin; first < cols.end; first += Width) {
    const size_t count = cols.from(first, Width).size();
    Column columns[Width];
    Column next[Width];
    for (size_t lane = 0; lane < count; ++lane) {
      columns[lane] = block.stored_column(first + lane);
      next[lane] = block.stored_column(first + lane + ahead.cols);
    }
    double* to = out.sliver((first - cols.begin) / Width);
    size_t row = rows.begin;
    for (; row + Width <= rows.end; row += Width, to += Width * Width) {
      Vector<Width> square[Width];
      PRINCAX_UNROLL
      for (size_t lane = 0; lane < Width; ++lane) {
        square[lane] = Vector<Width>{};
        if (lane >= count) continue;
        prefetch(next[lane], row + ahead.rows);
        read<Width>(square[lane], columns[lane], row_terms, row);
      }
      transpose<Width>(square);
      PRINCAX_UNROLL
      for (size_t k = 0; k < Width; ++k) store(square[k], to + k * Width);
    }
    for (; row < rows.end; ++row, to += Width) {
      store(Vector<Width>{}, to);
      for (size_t lane = 0; lane < count; ++lane) {
        to[lane] = read_one(columns[lane], row_terms, row);
      }
    }
  }
}

struct Pack {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Operand& block, const Packed& out, const Ahead& ahead) {
    if (block.is_transposed()) {
      pack_transposed<Width>(block, out, ahead);
    } else {
      pack_straight<Width>(block, out, ahead);
    }
  }
};

// Adds the squared length of each packed row to `squares`.
struct AddRowSquares {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Packed& packed, size_t rows, size_t depth, double* squares) {
    for (size_t first = 0; first < rows; first += Width) {
      const double* sliver = packed.sliver(first / Width);
      Vector<Width> sum{};
      for (size_t k = 0; k < depth; ++k) {
        Vector<Width> vector;
        load(vector, sliver + k * Width);
        sum += vector * vector;
      }
      const size_t count = std::min(Width, rows - first);
      for (size_t lane = 0; lane < count; ++lane) squares[first + lane] += sum[lane];
    }
  }
};

}  // namespace princax
