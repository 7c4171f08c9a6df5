// How a product is shared between threads.
#include "product.h"

#include <cmath>

#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "share.h"
#include "tile.h"

namespace princax {
namespace {

// Reading a cell from memory takes about as long as this many operations.
constexpr double kOperationsPerRead = 24;
// The most doubles that partial sums may take.
constexpr size_t kPartialSumCells = size_t{2} << 20U;

void multiply_share(const Share& share) {
  if (share.rows.size() == 0 || share.cols.size() == 0) return;
  is_narrow(share) ? multiply_narrow(share) : multiply_blocked(share);
}

// A small output with a long sum: each task sums a part of the depth into an output of its own.
// Adding the parts afterwards also keeps rounding from growing with the depth.
void share_depth(const Share& whole, size_t parts, size_t threads) {
  const size_t rows = whole.rows.size();
  const size_t cols = whole.cols.size();
  const size_t stride = round_up(rows, 8);
  const size_t cells = stride * (cols + 1);
  const Buffer partial(cells * parts);
  const auto sums = [&](size_t part) {
    return View{partial.data() + part * cells, rows, cols + 1, stride};
  };
  parallel_for(parts, threads, [&](size_t part) {
    Share share = whole;
    share.depth = whole.depth.part(part, parts, 8);
    share.out = sums(part);
    share.write = Write::kSet;
    if (whole.row_squares != nullptr) {
      share.row_squares = &sums(part)(0, cols);
      std::fill_n(share.row_squares, rows, 0.0);
    }
    multiply_share(share);
  });
  for (size_t j = 0; j < cols; ++j) {
    for (size_t i = 0; i < (whole.symmetric ? j + 1 : rows); ++i) {
      double sum = 0;
      for (size_t part = 0; part < parts; ++part) sum += sums(part)(i, j);
      write_cells(&whole.out(i, j), sum, whole.write);
    }
  }
  for (size_t part = 0; part < parts && whole.row_squares != nullptr; ++part) {
    for (size_t i = 0; i < rows; ++i) whole.row_squares[i] += sums(part)(i, cols);
  }
}

// Strips of columns that hold equal parts of the upper triangle.
void share_triangle(const Share& whole, size_t threads) {
  const size_t size = whole.cols.size();
  const size_t strips = threads * (threads == 1 ? 1 : 2);
  const auto cut = [&](size_t strip) {
    const double share = std::sqrt(static_cast<double>(strip) / static_cast<double>(strips));
    const auto position = static_cast<size_t>(share * static_cast<double>(size));
    return std::min(size, round_up(position, kTileStep));
  };
  parallel_for(strips, threads, [&](size_t strip) {
    Share share = whole;
    share.cols = {cut(strip), cut(strip + 1)};
    multiply_share(share);
  });
}

// Strips along the longer side of the output. Rows come in strips short enough to stay in cache.
void share_output(const Share& whole, size_t threads) {
  const bool by_rows = whole.rows.size() >= whole.cols.size();
  const Range side = by_rows ? whole.rows : whole.cols;
  const size_t longest = std::max<size_t>(960, 32768 / whole.cols.size());
  const size_t strips = round_up(divide_up(side.size(), longest), threads);
  parallel_for(strips, threads, [&](size_t strip) {
    Share share = whole;
    (by_rows ? share.rows : share.cols) = side.part(strip, strips, kTileStep);
    multiply_share(share);
  });
}

void share_between_threads(const Share& whole) {
  const size_t rows = whole.rows.size();
  const size_t cols = whole.cols.size();
  const size_t depth = whole.depth.size();
  const double cells_read = static_cast<double>(depth) * static_cast<double>(std::max(rows, cols));
  const size_t threads = threads_for(
      cells_read * (2 * static_cast<double>(std::min(rows, cols)) + kOperationsPerRead));
  const size_t affordable = kPartialSumCells / (rows * cols);
  const size_t parts = std::min({affordable, depth / 512, 8 * threads}) / threads * threads;
  if (parts > 1 && depth > 2 * std::max(rows, cols)) {
    share_depth(whole, parts, threads);
  } else if (whole.symmetric) {
    share_triangle(whole, threads);
  } else {
    share_output(whole, threads);
  }
}

// Writes a stored column's cells, or adds their squares.
template <bool AddsSquares>
struct ReadColumn {
  template <class Value>
  PRINCAX_INLINE static void write(const Value& cells, double* to) {
    write_cells<Value>(to, AddsSquares ? cells * cells : cells,
                       AddsSquares ? Write::kAdd : Write::kSet);
  }

  template <size_t Width>
  PRINCAX_INLINE static void run(const Operand& a, size_t col, double* to) {
    const Column column = a.stored_column(col);
    const Range rows = a.stored_rows();
    size_t row = rows.begin;
    for (; row + Width <= rows.end; row += Width, to += Width) {
      Vector<Width> vector;
      read<Width>(vector, column, a.row_terms(), row);
      write(vector, to);
    }
    for (; row < rows.end; ++row) write(read_one(column, a.row_terms(), row), to++);
  }
};

}  // namespace

void multiply(const Operand& a, const Operand& b, View out, Write write, double* row_squares) {
  if (out.rows == 0 || out.cols == 0) return;
  if (a.cols() > 0) {
    share_between_threads(
        {a, b.t(), {0, out.rows}, {0, out.cols}, {0, a.cols()}, out, write, false, row_squares});
  } else if (write == Write::kSet) {
    for (size_t j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, 0.0);
  }
}

void cross_product(const Operand& a, View out) {
  const Range all{0, a.cols()};
  share_between_threads({a.t(), a.t(), all, all, {0, a.rows()}, out, Write::kSet, true, nullptr});
  mirror_upper(out);
}

void copy_cells(const Operand& a, View out) {
  const Range cols = a.stored_cols();
  const size_t length = a.stored_rows().size();
  const double operations = kOperationsPerRead * static_cast<double>(length * cols.size());
  parallel_ranges({0, cols.size()}, operations, [&](Range range) {
    const Buffer turned(a.is_transposed() ? length : 0);
    for (size_t j = range.begin; j < range.end; ++j) {
      on_cpu<ReadColumn<false>>(a, cols.begin + j, a.is_transposed() ? turned.data() : &out(0, j));
      for (size_t i = 0; a.is_transposed() && i < length; ++i) out(j, i) = turned.data()[i];
    }
  });
}

void add_row_squares(const Operand& a, double* squares) {
  const Range cols = a.stored_cols();
  for (size_t col = cols.begin; col < cols.end; ++col) on_cpu<ReadColumn<true>>(a, col, squares);
}

void mirror_upper(View square) {
  constexpr size_t kStrip = 16;
  for (size_t first = 0; first < square.cols; first += kStrip) {
    for (size_t i = first + 1; i < square.rows; ++i) {
      for (size_t j = first; j < std::min(i, first + kStrip); ++j) square(i, j) = square(j, i);
    }
  }
}

}  // namespace princax
