// Packing copies a small block of an operand into the order in which the tile reads it, and
// centres and scales it on the way. That is why no centred copy of the data is ever made.
#pragma once

#include "../runtime/memory.h"
#include "scalar.h"

namespace princax {

// A block's rows, cut into strips one vector high (the micro-panels of Goto's product) and padded
// with zeros. A strip holds one vector for each step of the sum.
template <class Scalar>
struct Packed {
  Scalar* cells;
  size_t stride;

  Scalar* strip(size_t index) const { return cells + index * stride; }
  Packed from_strip(size_t index) const { return {strip(index), stride}; }
};

// Room for a packed block on the current CPU.
template <class Scalar>
class PackedBuffer {
 public:
  // One spare cache line keeps the strips from competing for the same cache sets.
  PackedBuffer(size_t rows, size_t steps)
      : lanes_(vector_width() * kPerDouble<Scalar>),
        stride_(round_up(steps, 16) * lanes_ + 64 / sizeof(Scalar)),
        size_(round_up(rows, 16) / lanes_ * stride_ / kPerDouble<Scalar>),
        buffer_(size_) {}

  Packed<Scalar> at(size_t row, size_t step) const {
    return {reinterpret_cast<Scalar*>(buffer_.data()) + row / lanes_ * stride_ + step * lanes_,
            stride_};
  }

  void clear() const { std::fill_n(buffer_.data(), size_, 0.0); }

 private:
  size_t lanes_;
  size_t stride_;
  size_t size_;
  Buffer buffer_;
};

// Packs a block times `factor`. `is_whole` turns false if floats take a cell with a fraction.
struct Pack {
  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void run(const Operand& block, Packed<Scalar> out) {
    bool is_whole = true;
    run<Width>(block, out, 1, is_whole);
  }

  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void run(const Operand& block, Packed<Scalar> out, double factor,
                                 bool& is_whole) {
    constexpr size_t kLanes = Width * kPerDouble<Scalar>;
    const Range rows = block.stored_rows();
    const Range cols = block.stored_cols();
    const bool turns = block.is_transposed();
    const size_t vectors = divide_up(rows.size(), kLanes);
    constexpr size_t kCellsAhead = 1024;  // of the prefetch
    const size_t lead = divide_up(kCellsAhead, rows.size());
    Bits<Width> fractions{};
    for (size_t k = 0; k < cols.size(); ++k) {
      const Column next = block.stored_column(std::min(cols.begin + k + lead, cols.end - 1));
      // A transposed block is first copied in squares, and each strip is turned once it is full.
      const Packed<Scalar> to =
          turns ? Packed<Scalar>{out.strip(k / kLanes) + k % kLanes * kLanes, kLanes * kLanes}
                : Packed<Scalar>{out.cells + k * kLanes, out.stride};
      copy<Width>(block.stored_column(cols.begin + k).times(factor), block.row_terms(), rows, to,
                  address_of(next, rows.begin), fractions);
      if (turns && (k % kLanes == kLanes - 1 || k + 1 == cols.size())) {
        turn<Width>(out.strip(k / kLanes), vectors, k % kLanes + 1);
      }
    }
    for (size_t lane = 0; lane < Width; ++lane) is_whole = is_whole && fractions[lane] == 0;
  }

  // Stores a column's rows as one vector in each strip of `to`, and prefetches as much at `next`.
  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void copy(Column column, RowTerms terms, Range rows, Packed<Scalar> to,
                                  std::uintptr_t next, Bits<Width>& fractions) {
    // In each copy of the loop but the last, the compiler drops the tests of read().
    // NOLINTBEGIN(bugprone-branch-clone)
    if (is_plain(column, terms) && !column.is_integer) {
      copy_rows<Width>(column, {}, rows, to, next, fractions);
    } else if (is_plain(column, terms)) {
      copy_rows<Width>(column, {}, rows, to, next, fractions);
    } else {
      copy_rows<Width>(column, terms, rows, to, next, fractions);
    }
    // NOLINTEND(bugprone-branch-clone)
  }

  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void copy_rows(const Column& column, RowTerms terms, Range rows,
                                       Packed<Scalar> to, std::uintptr_t next,
                                       Bits<Width>& fractions) {
    constexpr size_t kReads = kPerDouble<Scalar>;
    const size_t pace = address_of(column, Width) - address_of(column, 0);
    size_t row = rows.begin;
    for (; row + kReads * Width <= rows.end; row += kReads * Width, to = to.from_strip(1)) {
      Vector<Width> cells[kReads];
      PRINCAX_UNROLL
      for (size_t i = 0; i < kReads; ++i, next += pace) {
        prefetch(next);
        read<Width>(cells[i], column, terms, row + i * Width);
      }
      store_as<Width>(cells, to.cells, fractions);
    }
    if (row == rows.end) return;
    Vector<Width> rest[kReads] = {};
    for (size_t i = 0; row + i < rows.end; ++i) {
      rest[i / Width][i % Width] = read_one(column, terms, row + i);
    }
    store_as<Width>(rest, to.cells, fractions);
  }

  // Transposes each square of a strip, of whose vectors the first `filled` hold cells.
  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void turn(Scalar* strip, size_t squares, size_t filled) {
    constexpr size_t kLanes = Width * kPerDouble<Scalar>;
    for (; squares > 0; --squares, strip += kLanes * kLanes) {
      Scalars<Scalar, Width> square[kLanes];
      PRINCAX_UNROLL
      for (size_t i = 0; i < kLanes; ++i) {
        square[i] = Scalars<Scalar, Width>{};
        if (i < filled) load(square[i], strip + i * kLanes);
      }
      transpose<kLanes>(square);
      PRINCAX_UNROLL
      for (size_t i = 0; i < kLanes; ++i) store(square[i], strip + i * kLanes);
    }
  }
};

// Adds the squared length of each packed row to `squares`.
struct AddRowSquares {
  template <size_t Width>
  PRINCAX_INLINE static void run(Packed<double> packed, size_t rows, size_t depth,
                                 double* squares) {
    for (size_t first = 0; first < rows; first += Width) {
      const double* strip = packed.strip(first / Width);
      // Several sums, since one would wait for itself at each step.
      Vector<Width> sums[4] = {};
      for (size_t k = 0; k < depth; k += 4) {
        PRINCAX_UNROLL
        for (size_t i = 0; i < 4; ++i) {
          Vector<Width> vector{};
          if (k + i < depth) load(vector, strip + (k + i) * Width);
          sums[i] += vector * vector;
        }
      }
      const Vector<Width> sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
      const size_t count = std::min(Width, rows - first);
      for (size_t lane = 0; lane < count; ++lane) squares[first + lane] += sum[lane];
    }
  }
};

}  // namespace princax
