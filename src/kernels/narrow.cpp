// Products with few columns, such as scores and Krylov steps. They use each cell so few times that
// packing it would be much of the work, so here it goes straight from the table into registers.
// Only the shift is taken from each cell; a column's factor and offset act on the small side.

#include "in_place.h"
#include "part.h"
#include "tile.h"

namespace princax {
namespace {

constexpr size_t kNarrowCols = 64;

// out = block * right', with the tile of the packed product.
struct MultiplyStraight {
  template <size_t Width, class Block>
  PRINCAX_INLINE static void run(const Block& block, Packed<double> right, View out, Write write,
                                 double* row_squares) {
    constexpr size_t kCols = kTileCols<Width>;
    constexpr size_t kLead = 48;
    const size_t sweeps = divide_up(out.cols, kCols);
    const size_t stagger = divide_up(3 * Width, sweeps);
    alignas(64) double scaled_cells[kNarrowCols * (kBlockCols + 1)];
    const Packed<double> scaled{scaled_cells, (kBlockCols + 1) * Width};
    scale<Width>(block, right, sweeps * kCols / Width, scaled);
    for (size_t row = 0; row < out.rows;) {
      const size_t vectors = row + 2 * Width < out.rows ? 3 : 1;
      const Range rows = Range{0, out.rows}.from(row, vectors * Width);
      for (size_t j = 0; j < out.cols; j += kCols) {
        // Each sweep over the same cells fetches a little further ahead.
        const Ahead ahead = block.ahead(row + std::min(kLead, out.rows) + stagger * j / kCols);
        const View cut = out.block(rows, Range{0, out.cols}.from(j, kCols));
        const Packed<double> factors = scaled.from_strip(j / Width);
        if (vectors == 1) {
          tile<Width, 1, kCols>(block, row, ahead, factors, cut, write);
        } else if (cut.cols <= kCols / 2) {
          tile<Width, 3, kCols / 2>(block, row, ahead, factors, cut, write);
        } else {
          tile<Width, 3, kCols>(block, row, ahead, factors, cut, write);
        }
      }
      if (row_squares != nullptr && vectors == 1) add_squares<Width, 1>(block, rows, row_squares);
      if (row_squares != nullptr && vectors == 3) add_squares<Width, 3>(block, rows, row_squares);
      row = rows.end;
    }
  }

  // Multiplies each step by its column's factor. One more step, times 1, takes off the offsets.
  template <size_t Width>
  PRINCAX_INLINE static void scale(const ColumnBlock& block, Packed<double> right, size_t strips,
                                   Packed<double> scaled) {
    for (size_t s = 0; s < strips; ++s) {
      Vector<Width> offsets{};
      for (size_t k = 0; k < block.count; ++k) {
        Vector<Width> cells;
        load(cells, right.strip(s) + k * Width);
        store(cells * block.factor[k], scaled.strip(s) + k * Width);
        offsets -= cells * block.offset[k];
      }
      store(offsets, scaled.strip(s) + block.count * Width);
    }
  }

  template <size_t Width, size_t Vectors, size_t Cols, class Block>
  PRINCAX_INLINE static void tile(const Block& block, size_t row, Ahead ahead, Packed<double> right,
                                  View out, Write write) {
    Tile<double, Width, Vectors, Cols> sums;
    // The first write to an output waits for memory.
    for (size_t j = 0; write == Write::kSet && j < out.cols; ++j) {
      PRINCAX_UNROLL
      for (size_t i = 0; i < Vectors * Width; i += 8) prefetch({&out(0, j)}, i + 48);
    }
    Vector<Width> column[Vectors];
    PRINCAX_UNROLL
    for (size_t v = 0; v < Vectors; ++v)
      block.template read_ones<Width>(column[v], row + v * Width);
    sums.add(column, right, block.count);
    for (size_t k = 0; k < block.count; ++k) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) {
        if (v * Width % 8 == 0) prefetch(ahead.columns[k] + 8 * (ahead.row + v * Width));
        block.template read<Width>(column[v], k, row + v * Width);
      }
      sums.add(column, right, k);
    }
    sums.write_to(out, write);
  }

  template <size_t Width, size_t Vectors, class Block>
  PRINCAX_INLINE static void add_squares(const Block& block, Range rows, double* squares) {
    Tile<double, Width, Vectors, 1> sums;
    for (size_t k = 0; k < block.count; ++k) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) {
        Vector<Width> cells;
        block.template read<Width>(cells, k, rows.begin + v * Width);
        Vector<Width> ones;
        block.template read_ones<Width>(ones, rows.begin + v * Width);
        cells = cells * block.factor[k] - ones * block.offset[k];
        sums.at(v, 0) += cells * cells;
      }
    }
    sums.write_to({squares + rows.begin, rows.size(), 1, 0}, Write::kAdd);
  }
};

// out = block' * b, as dot products down the columns, so that nothing is transposed.
struct MultiplyTransposed {
  template <size_t Width, class Block>
  PRINCAX_INLINE static void run(const Block& block, Packed<double> b, const double* b_sums,
                                 View out, Write write) {
    constexpr size_t kCols = kTileCols<Width>;
    const size_t sweeps = divide_up(out.cols, kCols);
    double dots[kBlockCols][kCols] = {};
    // Three columns come from memory in the time of as many tiles as there are sweeps. With time to
    // spare they come between the tiles, and each tile fetches the next one's cells from the cache.
    const bool has_time = sweeps > 2;
    const size_t pace = has_time ? 8 * Width : 8 * Width / sweeps;
    const size_t stretch = divide_up(block.height, sweeps);
    Ahead far{&block.upcoming[sweeps == 1 ? 6 : kBlockCols], 0};
    for (size_t j = 0; j < out.cols; j += kCols) {
      const Packed<double> factors{b.cells + j * Width, b.stride};
      const Range cols = Range{0, out.cols}.from(j, kCols);
      for (size_t k = 0; k < block.count; k += 3) {
        if (has_time) far.fetch(3, stretch);
        const Ahead ahead = has_time ? Ahead{&block.upcoming[(k + 3) % kBlockCols], 0} : far;
        if (cols.size() <= kCols / 2) {
          tile<Width, kCols / 2>(block, k, ahead, pace, factors, &dots[k]);
        } else {
          tile<Width, kCols>(block, k, ahead, pace, factors, &dots[k]);
        }
        far.row += stretch;
        if (far.row == sweeps * stretch) far = {far.columns + 3, 0};
      }
      for (size_t k = 0; k < block.count; k += 3 * Width) {
        write_dots<Width>(block, k, &dots[k], b_sums + j,
                          out.block(Range{0, block.count}.from(k, 3 * Width), cols), write);
      }
    }
  }

  // Turns the dot products into columns of the output, with the factors and offsets.
  template <size_t Width, size_t Cols>
  PRINCAX_INLINE static void write_dots(const ColumnBlock& block, size_t first,
                                        const double (*dots)[Cols], const double* b_sums, View out,
                                        Write write) {
    Tile<double, Width, 3, Cols> tile;
    PRINCAX_UNROLL
    for (size_t v = 0; v < 3; ++v) {
      Vector<Width> factors;
      Vector<Width> offsets;
      load(factors, &block.factor[first + v * Width]);
      load(offsets, &block.offset[first + v * Width]);
      PRINCAX_UNROLL
      for (size_t j = 0; j < Cols; j += Width) {
        Vector<Width> square[Width];
        PRINCAX_UNROLL
        for (size_t i = 0; i < Width; ++i) load(square[i], &dots[v * Width + i][j]);
        transpose<Width>(square);
        PRINCAX_UNROLL
        for (size_t i = 0; i < Width; ++i)
          tile.at(v, j + i) = square[i] * factors - offsets * b_sums[j + i];
      }
    }
    tile.write_to(out, write);
  }

  // The dot products of three columns with the first `Used` of b.
  template <size_t Width, size_t Used, size_t Cols, class Block>
  PRINCAX_INLINE static void tile(const Block& block, size_t first, Ahead ahead, size_t pace,
                                  Packed<double> b, double (*dots)[Cols]) {
    Vector<Width> sums[3][Cols];
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) sums[0][j] = sums[1][j] = sums[2][j] = Vector<Width>{};
    size_t fetched = 8 * ahead.row;
    for (size_t row = 0; row < block.height; row += Width, fetched += pace, b = b.from_strip(1)) {
      Vector<Width> cells[3];
      PRINCAX_UNROLL
      for (size_t k = 0; k < 3; ++k) {
        prefetch(ahead.columns[k] + fetched);
        block.template read<Width>(cells[k], first + k, row);
      }
      PRINCAX_UNROLL
      for (size_t j = 0; j < Used; ++j) {
        Vector<Width> factors;
        load(factors, b.cells + j * Width);
        pin(factors);
        PRINCAX_UNROLL
        for (size_t k = 0; k < 3; ++k) sums[k][j] += cells[k] * factors;
      }
    }
    PRINCAX_UNROLL
    for (size_t k = 0; k < 3; ++k) {
      PRINCAX_UNROLL
      for (size_t j = 0; j < Cols; j += Width) {
        sum_each<Width>(&sums[k][j]);
        const Vector<Width> sum = sums[k][j];
        store(sum, &dots[k][j]);
      }
    }
  }
};

// Adds up each column of a packed matrix, as the block's offsets weight its rows.
struct SumColumns {
  template <size_t Width, class Block>
  PRINCAX_INLINE static void run(const Block& block, Packed<double> packed, size_t cols,
                                 double* sums) {
    for (size_t j = 0; j < cols; ++j) {
      Vector<Width> sum{};
      for (size_t i = 0; i < block.height; i += Width) {
        Vector<Width> cells;
        Vector<Width> ones;
        load(cells, packed.strip(i / Width) + j * Width);
        block.template read_ones<Width>(ones, i);
        sum += cells * ones;
      }
      sums[j] = sum_lanes<Width>(sum);
    }
  }
};

// Each column of a block is a stream from memory. With few vectors the reading sets the pace, and
// the smaller cores follow only so many streams at once.
size_t count_streams(size_t vectors) {
  return is_large_core() ? kBlockCols : std::min(kBlockCols, 8 + 8 * divide_up(vectors, 4));
}

void add_blocks(const Part& part) {
  const Range vectors{0, part.out.cols};
  const Range all{0, part.depth()};
  const size_t streams = count_streams(vectors.end);
  const size_t packed_terms = 4 * kBlockCols / streams * streams;
  const PackedBuffer<double> right(vectors.end, std::min(all.end, packed_terms));
  BlockReader reader(part.left, streams);
  Progress progress;
  for (size_t first = 0; first < all.end; first += streams) {
    if (first % packed_terms == 0) {
      on_cpu<Pack>(part.right.block(vectors, all.from(first, packed_terms)), right.at(0, 0));
    }
    const Range terms = all.from(first, streams);
    for (Range rows = reader.rows_from(0); rows.size() > 0; rows = reader.rows_from(rows.end)) {
      const Range next = reader.rows_from(rows.end);
      const WeightedBlock& block = next.size() > 0
                                       ? reader.open(rows, terms, next.begin, terms.begin)
                                       : reader.open(rows, terms, 0, terms.end);
      block.run<MultiplyStraight>(
          right.at(0, first % packed_terms), part.out.row_block(rows), part.write_from(first),
          part.row_squares == nullptr ? nullptr : part.row_squares + rows.begin);
    }
    progress.add(2 * part.out.rows * terms.size() * vectors.end);
  }
}

// Each block adds to the output, which is far quicker where that is aligned and close together.
void multiply_straight(const Part& part) {
  const bool is_aligned = address_of({part.out.cells}, 0) % 64 == 0 && part.out.stride % 8 == 0;
  if (is_aligned || part.depth() <= 4 * kBlockCols || part.out.cols <= 8) return add_blocks(part);
  const size_t stride = round_up(part.out.rows, 8) | 8U;
  const Buffer buffer(stride * part.out.cols);
  const View sums{buffer.data(), part.out.rows, part.out.cols, stride};
  add_blocks({part.left, part.right, sums, Write::kSet, part.row_squares});
  write_matrix(sums, part.out, part.write);
}

void multiply_transposed(const Part& part) {
  const Range vectors{0, part.out.cols};
  const Range all{0, part.out.rows};
  BlockReader reader(part.left.t(), kBlockCols);
  const PackedBuffer<double> right(reader.height(), vectors.end);
  // Tiles run past the last column, and what lies there might be slow to multiply.
  right.clear();
  Progress progress;
  for (Range terms = reader.rows_from(0); terms.size() > 0; terms = reader.rows_from(terms.end)) {
    double sums[kNarrowCols] = {};
    on_cpu<Pack>(part.right.block(vectors, terms).t(), right.at(0, 0));
    for (size_t first = 0; first < all.end; first += kBlockCols) {
      const Range rows = all.from(first, kBlockCols);
      const WeightedBlock& block = rows.end < all.end
                                       ? reader.open(terms, rows, terms.begin, rows.end)
                                       : reader.open(terms, rows, terms.end, 0);
      if (first == 0) block.run<SumColumns>(right.at(0, 0), vectors.end, sums);
      block.run<MultiplyTransposed>(right.at(0, 0), sums, part.out.row_block(rows),
                                    part.write_from(terms.begin));
    }
    progress.add(2 * all.end * terms.size() * vectors.end);
  }
}

}  // namespace

bool is_narrow(const Part& part) {
  // Cells that more than eight tiles use repay their packing.
  if (!part.left.is_transposed()) return part.out.cols <= 8 * cpu_target().tile_cols;
  // A short dot product would spend most of its time adding up its lanes.
  return part.out.cols <= kNarrowCols && part.depth() >= 64 && part.row_squares == nullptr;
}

void multiply_narrow(const Part& part) {
  part.left.is_transposed() ? multiply_transposed(part) : multiply_straight(part);
}

}  // namespace princax
