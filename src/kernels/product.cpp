// How a product is divided between threads.
#include "product.h"

#include "part.h"
#include "tile.h"

namespace princax {
namespace {

void multiply_part(const Part& part) {
  if (part.out.rows == 0 || part.out.cols == 0) return;
  is_narrow(part) ? multiply_narrow(part) : multiply_blocked(part);
}

// A small output with a long sum: each task sums some of the terms.
void divide_depth(const Part& whole, size_t parts, size_t threads) {
  const Range terms{0, whole.depth()};
  sum_in_parts(parts, threads, whole.out, whole.write, [&](size_t index, View sum) {
    const Range own = terms.part(index, parts, 8);
    multiply_part({whole.left.block({0, sum.rows}, own), whole.right.block({0, sum.cols}, own), sum,
                   Write::kSet, nullptr});
  });
}

// Bands along the longer side of the output. Bands of rows are short enough to stay in cache.
void divide_output(const Part& whole, size_t threads) {
  const Range rows{0, whole.out.rows};
  const Range cols{0, whole.out.cols};
  const bool by_rows = rows.end >= cols.end;
  const Range side = by_rows ? rows : cols;
  const size_t longest = std::max<size_t>(960, 32768 / cols.end);
  const size_t bands = round_up(divide_up(side.size(), longest), threads);
  parallel_for(bands, threads, [&](size_t index) {
    const Range band = side.part(index, bands, kTileStep);
    if (band.size() == 0) return;
    multiply_part(whole.within(by_rows ? band : rows, by_rows ? cols : band, {0, whole.depth()}));
  });
}

struct WriteColumn {
  template <size_t Width>
  PRINCAX_INLINE static void run(const double* from, size_t count, double* to, Write write) {
    size_t i = 0;
    for (; i + Width <= count; i += Width) {
      Vector<Width> cells;
      load(cells, from + i);
      write_cells(to + i, cells, write);
    }
    for (; i < count; ++i) write_cells(to + i, from[i], write);
  }
};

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

// Writes some rows of a transposed operand, a square of vectors at a time.
struct TurnColumns {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Operand& a, Range cols, View out) {
    const Range rows = a.stored_rows();
    for (size_t first = cols.begin; first < cols.end; first += Width) {
      const size_t count = std::min(Width, cols.end - first);
      Column columns[Width];
      for (size_t k = 0; k < count; ++k) {
        columns[k] = a.stored_column(a.stored_cols().begin + first + k);
      }
      size_t i = 0;
      for (; count == Width && i + Width <= rows.size(); i += Width) {
        Vector<Width> square[Width];
        for (size_t k = 0; k < Width; ++k) {
          prefetch(columns[k], rows.begin + i + 64);
          read<Width>(square[k], columns[k], a.row_terms(), rows.begin + i);
        }
        transpose<Width>(square);
        PRINCAX_UNROLL
        for (size_t k = 0; k < Width; ++k) store(square[k], &out(first, i + k));
      }
      for (; i < rows.size(); ++i) {
        for (size_t k = 0; k < count; ++k) {
          out(first + k, i) = read_one(columns[k], a.row_terms(), rows.begin + i);
        }
      }
    }
  }
};

}  // namespace

void write_matrix(View cells, View out, Write write) {
  for (size_t j = 0; j < out.cols; ++j)
    on_cpu<WriteColumn>(&cells(0, j), out.rows, &out(0, j), write);
}

size_t count_partial_sums(View out, size_t depth, size_t threads) {
  constexpr size_t kMostCells = size_t{2} << 20U;
  const size_t affordable = kMostCells / std::max<size_t>(1, out.rows * out.cols);
  const size_t parts = std::min({affordable, depth / 512, 8 * threads});
  return parts < threads ? parts : parts / threads * threads;
}

void sum_in_parts(size_t parts, size_t threads, View out, Write write,
                  const std::function<void(size_t part, View sum)>& compute) {
  // A large output that is to be set serves as the first sum.
  const size_t borrowed = write == Write::kSet && out.rows * out.cols > 1000000 ? 1 : 0;
  const size_t stride = round_up(out.rows, 8);
  const Buffer cells(stride * out.cols * (parts - borrowed));
  const auto sum = [&](size_t part) {
    if (part < borrowed) return out;
    return View{cells.data() + (part - borrowed) * stride * out.cols, out.rows, out.cols, stride};
  };
  parallel_for(parts, threads, [&](size_t part) {
    for (size_t j = 0; j < out.cols; ++j) std::fill_n(&sum(part)(0, j), out.rows, 0.0);
    compute(part, sum(part));
  });
  const double operations = kOperationsPerRead * static_cast<double>(stride * out.cols * parts);
  parallel_ranges({0, out.cols}, operations, [&](Range cols) {
    for (size_t j = cols.begin; j < cols.end; ++j) {
      const View total = sum(0).col_block({j, j + 1});
      for (size_t part = 1; part < parts; ++part) {
        write_matrix(sum(part).col_block({j, j + 1}), total, Write::kAdd);
      }
      if (borrowed == 0) write_matrix(total, out.col_block({j, j + 1}), write);
    }
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the struct below
void multiply(const Operand& a, const Operand& b, View out, Write write, double* row_squares) {
  if (out.rows == 0 || out.cols == 0) return;
  const size_t depth = a.cols();
  if (depth == 0) {
    for (size_t j = 0; write == Write::kSet && j < out.cols; ++j) {
      std::fill_n(&out(0, j), out.rows, 0.0);
    }
    return;
  }
  const auto [shorter, longer] = std::minmax(out.rows, out.cols);
  const size_t threads = threads_for(static_cast<double>(depth) * static_cast<double>(longer) *
                                     (2 * static_cast<double>(shorter) + kOperationsPerRead));
  const Part whole{a, b.t(), out, write, row_squares};
  const size_t parts = count_partial_sums(out, depth, threads);
  if (parts >= std::max<size_t>(2, threads) && depth > 2 * longer && row_squares == nullptr) {
    divide_depth(whole, parts, threads);
  } else {
    divide_output(whole, threads);
  }
}

// A strip of columns, from the diagonal down, is used twice while it is in cache: as it is, and as
// its mirror image. The parts take turns, so each gets long strips and short ones.
void multiply_symmetric(ConstView a, ConstView b, View out) {
  constexpr size_t kStrip = 96;
  if (a.rows < 2400 || b.cols > 12) return multiply(Operand(a).t(), b, out);
  const size_t threads = threads_for(kOperationsPerRead * static_cast<double>(a.rows * a.rows));
  sum_in_parts(threads, threads, out, Write::kSet, [&](size_t part, View sum) {
    for (size_t first = part * kStrip; first < a.rows; first += threads * kStrip) {
      const Range rows{first, a.rows};
      const Range cols = rows.from(first, kStrip);
      const Range below{cols.end, a.rows};
      multiply(Operand(a.block(rows, cols)).t(), b.row_block(rows), sum.row_block(cols),
               Write::kAdd);
      multiply(a.block(below, cols), b.row_block(cols), sum.row_block(below), Write::kAdd);
    }
  });
}

void copy_cells(const Operand& a, View out) {
  const Range cols = a.stored_cols();
  const size_t length = a.stored_rows().size();
  const double operations = kOperationsPerRead * static_cast<double>(length * cols.size());
  parallel_ranges({0, cols.size()}, operations, [&](Range range) {
    if (a.is_transposed()) return on_cpu<TurnColumns>(a, range, out);
    for (size_t j = range.begin; j < range.end; ++j) {
      on_cpu<ReadColumn<false>>(a, cols.begin + j, &out(0, j));
    }
  });
}

void add_row_squares(const Operand& a, double* squares) {
  const Range cols = a.stored_cols();
  for (size_t col = cols.begin; col < cols.end; ++col) on_cpu<ReadColumn<true>>(a, col, squares);
}

void mirror_upper(View square) {
  constexpr size_t kSide = 16;
  const double operations = kOperationsPerRead * static_cast<double>(square.rows * square.cols);
  parallel_ranges({0, divide_up(square.cols, kSide)}, operations, [&](Range bands) {
    for (size_t first = bands.begin * kSide; first < bands.end * kSide; first += kSide) {
      for (size_t i = first + 1; i < square.rows; ++i) {
        for (size_t j = first; j < std::min(i, first + kSide); ++j) square(i, j) = square(j, i);
      }
    }
  });
}

}  // namespace princax
