// The innermost product: a tile of the output stays in registers while two packed strips pass by.
#pragma once

#include "pack.h"
#include "upcoming.h"

namespace princax {

template <class Value>
PRINCAX_INLINE void write_cells(double* to, const Value& product, Write write) {
  Value cells = product;
  if (write != Write::kSet) {
    load(cells, to);
    cells = write == Write::kAdd ? cells + product : cells - product;
  }
  store(cells, to);
}

// Where a product of two packed blocks goes.
struct Destination {
  View out;
  Write write;
  // Column j needs only its rows up to j + diagonal, which saves half of a symmetric product.
  size_t diagonal = out.rows;
  // Sums of floats or integers are multiplied by their row's and their column's unit.
  const double* row_units = nullptr;
  const double* col_units = nullptr;
};

template <class Scalar, size_t Width, size_t Vectors, size_t Cols>
class Tile {
  using Value = Scalars<Scalar, Width>;
  static constexpr size_t kLanes = Width * kPerDouble<Scalar>;
  static constexpr size_t kRows = Vectors * kLanes;

 public:
  PRINCAX_INLINE Tile() {
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) sums_[j][v] = Value{};
    }
  }

  PRINCAX_INLINE Value& at(size_t vector, size_t col) { return sums_[col][vector]; }

  // Adds the outer product of `column` and step k of `right`.
  template <bool Fused = false>
  PRINCAX_INLINE void add(const Value* column, Packed<Scalar> right, size_t k) {
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
#ifdef __aarch64__
      // Arm multiplies by any lane of a register.
      Value factors;
      load(factors, right.strip(j / kLanes) + k * kLanes);
      pin(factors);
      const Scalar factor = factors[j % kLanes];
#else
      const Scalar factor = right.strip(j / kLanes)[k * kLanes + j % kLanes];
#endif
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) {
        if constexpr (Fused) {
          fused_multiply_add(sums_[j][v], column[v], factor);
        } else {
          multiply_add(sums_[j][v], column[v], factor);
        }
      }
    }
  }

  // `out` may be smaller than the tile.
  PRINCAX_INLINE void write_to(View out, Write write) const { write_to(Destination{out, write}); }

  PRINCAX_INLINE void write_to(Destination to) const {
    // Most tiles are whole, and are added. In their copy of the code the compiler drops all tests.
    if (to.write == Write::kAdd && to.out.rows == kRows && to.out.cols == Cols) {
      return write_columns(to, Write::kAdd, Cols);
    }
    if (to.out.rows == kRows) return write_columns(to, to.write, to.out.cols);
    double edge[Cols][kRows];
    const View out = std::exchange(to.out, {&edge[0][0], kRows, Cols, kRows});
    write_columns(to, Write::kSet, Cols);
    for (size_t j = 0; j < out.cols; ++j) {
      for (size_t i = 0; i < out.rows; ++i) write_cells(&out(i, j), edge[j][i], to.write);
    }
  }

 private:
  PRINCAX_INLINE void write_columns(const Destination& to, Write write, size_t count) const {
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      if (j == count) break;
      PRINCAX_UNROLL
      for (size_t i = 0; i < kRows; i += Width) {
        Vector<Width> sum;
        widen(sum, sums_[j][i / kLanes], i % kLanes);
        if constexpr (!std::is_same_v<Scalar, double>) {
          Vector<Width> units;
          load(units, to.row_units + i);
          sum *= units * to.col_units[j];
        }
        write_cells(&to.out(i, j), sum, write);
      }
    }
  }

  // Width lanes from `first` on, as doubles.
  PRINCAX_INLINE static void widen(Vector<Width>& doubles, const Value& sums, size_t first) {
    const Value copy = sums;
    Lanes<Scalar, Width> parts[kPerDouble<Scalar>];
    load(parts, &copy);
    doubles = __builtin_convertvector(parts[first / Width], Vector<Width>);
  }

  Value sums_[Cols][Vectors];
};

// left * right', for two packed blocks.
template <bool Fused>
struct MultiplyPacked {
  // The steps of one tile, and its part of the prefetching.
  struct Steps {
    size_t count;
    const Upcoming& next;
    Range fetched;
  };

  template <size_t Width, class Scalar>
  PRINCAX_INLINE static void run(Packed<Scalar> left, Packed<Scalar> right, size_t depth,
                                 const Destination& to, const Upcoming& next) {
    constexpr size_t kLanes = Width * kPerDouble<Scalar>;
    constexpr size_t kCols = kTileCols<Width>;
    const View out = to.out;
    // Pairs need spare registers for their products, which only AVX-512's tile leaves.
    constexpr size_t kVectors = kCellsPerScalar<Scalar> == 2 && Width < 8 ? 2 : 3;
    const size_t tiles = divide_up(out.rows, kVectors * kLanes) * divide_up(out.cols, kCols);
    const size_t per_tile =
        divide_up(next.columns().size(),
                  to.diagonal == 0 && out.rows > kVectors * kLanes ? tiles / 2 : tiles);
    Steps steps{depth, next, {}};
    for (size_t j = 0; j < out.cols; j += kCols) {
      const Range cols = Range{0, out.cols}.from(j, kCols);
      const Range rows{0, std::min(out.rows, round_up(cols.end + to.diagonal, kLanes))};
      const Packed<Scalar> factors{right.strip(j / kLanes) + j % kLanes, right.stride};
      for (size_t i = 0; i < rows.end; i += kVectors * kLanes) {
        Destination tile = to;
        tile.out = out.block(rows.from(i, kVectors * kLanes), cols);
        if constexpr (!std::is_same_v<Scalar, double>) {
          tile.row_units += i;
          tile.col_units += j;
        }
        steps.fetched = next.columns().from(steps.fetched.end, per_tile);
        smallest_tile<Width, kVectors, kCols>(left.from_strip(i / kLanes), factors, steps, tile);
      }
    }
  }

  template <size_t Width, size_t Vectors, size_t Cols, class Scalar>
  PRINCAX_INLINE static void smallest_tile(Packed<Scalar> left, Packed<Scalar> right,
                                           const Steps& steps, const Destination& to) {
    constexpr size_t kLanes = Width * kPerDouble<Scalar>;
    if constexpr (Vectors > 1) {
      if (to.out.rows <= (Vectors - 1) * kLanes) {
        return smallest_tile<Width, Vectors - 1, Cols>(left, right, steps, to);
      }
    }
    if (to.out.cols <= Cols / 2) return tile<Width, Vectors, Cols / 2>(left, right, steps, to);
    tile<Width, Vectors, Cols>(left, right, steps, to);
  }

  template <size_t Width, size_t Vectors, size_t Cols, class Scalar>
  PRINCAX_INLINE static void tile(Packed<Scalar> left, Packed<Scalar> right, const Steps& steps,
                                  const Destination& to) {
    constexpr size_t kLanes = Width * kPerDouble<Scalar>;
    Tile<Scalar, Width, Vectors, Cols> sums;
    // Prefetches come a few at a time. Many at once would hold up the loads of the strips.
    const size_t runs = steps.count < 128 ? Cols : 2 * Cols;
    const size_t run = divide_up(steps.count, runs);
    const size_t lines = divide_up(steps.next.lines(), runs);
    for (size_t k = 0, index = 0; k < steps.count; ++index) {
      if (index < to.out.cols) {
        PRINCAX_UNROLL
        for (size_t i = 0; i < Vectors * kLanes; i += 8) __builtin_prefetch(&to.out(i, index), 1);
      }
      steps.next.fetch(steps.fetched, {index * lines, (index + 1) * lines});
      for (const size_t end = std::min(steps.count, k + run); k < end; ++k) {
        Scalars<Scalar, Width> column[Vectors];
        PRINCAX_UNROLL
        for (size_t v = 0; v < Vectors; ++v) load(column[v], left.strip(v) + k * kLanes);
        sums.template add<Fused>(column, right, k);
      }
    }
    sums.write_to(to);
  }
};

template <class Scalar>
void multiply_packed(Packed<Scalar> left, Packed<Scalar> right, size_t depth, const Destination& to,
                     const Upcoming& next) {
#ifdef __x86_64__
  if constexpr (std::is_same_v<Scalar, ShortPair>) {
    if (has_fused_pairs()) return on_avx512<MultiplyPacked<true>>(left, right, depth, to, next);
  }
#endif
  on_cpu<MultiplyPacked<false>>(left, right, depth, to, next);
}

}  // namespace princax
