// The innermost product: a tile of the output stays in registers while two packed slivers pass by.
#pragma once

#include "pack.h"

namespace princax {

// Three vectors by eight columns fill AVX-512's 32 registers; by four, the others' 16.
constexpr size_t kTileVectors = 3;
constexpr size_t tile_cols(size_t width) { return width == 8 ? 8 : 4; }

template <class Value>
PRINCAX_INLINE void write_cells(double* to, const Value& product, Write write) {
  Value cells = product;
  if (write != Write::kSet) {
    load(cells, to);
    cells = write == Write::kAdd ? cells + product : cells - product;
  }
  store(cells, to);
}

template <size_t Width, size_t Vectors, size_t Cols>
class Tile {
 public:
  PRINCAX_INLINE Tile() {
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) sums_[j][v] = Vector<Width>{};
    }
  }

  // Adds the outer product of `column` and column k of `right`.
  PRINCAX_INLINE void add(const Vector<Width>* column, Packed right, size_t k) {
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      const double factor = right.sliver(j / Width)[k * Width + j % Width];
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) sums_[j][v] += column[v] * factor;
    }
  }

  // `out` may be smaller than the tile.
  PRINCAX_INLINE void write_to(View out, Write write) const {
    double edge[Cols][Vectors * Width];
    const bool is_edge = out.rows < Vectors * Width;
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) {
        const Vector<Width> sum = sums_[j][v];
        if (is_edge) {
          store(sum, &edge[j][v * Width]);
        } else if (j < out.cols) {
          write_cells(&out(v * Width, j), sum, write);
        }
      }
    }
    for (size_t j = 0; is_edge && j < out.cols; ++j) {
      for (size_t i = 0; i < out.rows; ++i) write_cells(&out(i, j), edge[j][i], write);
    }
  }

 private:
  Vector<Width> sums_[Cols][Vectors];
};

template <size_t Width, size_t Vectors, size_t Cols>
PRINCAX_INLINE void multiply_tile(Packed left, Packed right, size_t depth, View out, Write write) {
  for (size_t j = 0; j < out.cols; ++j) {
    PRINCAX_UNROLL
    for (size_t v = 0; v < Vectors; ++v) __builtin_prefetch(&out(v * Width, j), 1);
  }
  Tile<Width, Vectors, Cols> sums;
  for (size_t k = 0; k < depth; ++k) {
    Vector<Width> column[Vectors];
    PRINCAX_UNROLL
    for (size_t v = 0; v < Vectors; ++v) load(column[v], left.sliver(v) + k * Width);
    sums.add(column, right, k);
  }
  sums.write_to(out, write);
}

// The smallest tile that covers `out`.
template <size_t Width, size_t Cols>
PRINCAX_INLINE void multiply_fitted_tile(Packed left, Packed right, size_t depth, View out,
                                         Write write) {
  if (out.rows > 2 * Width) {
    multiply_tile<Width, 3, Cols>(left, right, depth, out, write);
  } else if (out.rows > Width) {
    multiply_tile<Width, 2, Cols>(left, right, depth, out, write);
  } else {
    multiply_tile<Width, 1, Cols>(left, right, depth, out, write);
  }
}

// out = left * right', for two packed blocks. Column j of `out` needs only its rows up to
// j + diagonal, which saves the lower half of a symmetric product.
struct MultiplyPacked {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Packed& left, const Packed& right, size_t depth,
                                 const View& out, Write write, std::ptrdiff_t diagonal) {
    constexpr size_t kCols = tile_cols(Width);
    for (size_t j = 0; j < out.cols; j += kCols) {
      const Range cols = Range{0, out.cols}.from(j, kCols);
      const std::ptrdiff_t needed = static_cast<std::ptrdiff_t>(cols.end) + diagonal;
      if (needed <= 0) continue;
      const Range rows{0, std::min(out.rows, round_up(static_cast<size_t>(needed), Width))};
      const Packed right_slivers{right.sliver(j / Width), right.sliver_stride};
      for (size_t i = 0; i < rows.end; i += kTileVectors * Width) {
        const Packed left_slivers{left.sliver(i / Width), left.sliver_stride};
        const View tile = out.block(rows.from(i, kTileVectors * Width), cols);
        if (cols.size() > kCols / 2) {
          multiply_fitted_tile<Width, kCols>(left_slivers, right_slivers, depth, tile, write);
        } else {
          multiply_fitted_tile<Width, kCols / 2>(left_slivers, right_slivers, depth, tile, write);
        }
      }
    }
  }
};

}  // namespace princax
