#include "float_matrix.h"

#include "part.h"
#include "tile.h"

namespace princax {
namespace {

// The height of the tallest tile.
constexpr size_t kBand = 48;

void pack_over(double unit, const Operand& a, const PackedBuffer<float>& packed) {
  const double operations = kOperationsPerRead * static_cast<double>(a.rows() * a.cols());
  const Range all{0, a.cols()};
  parallel_for(divide_up(all.end, kTileDepth), threads_for(operations), [&](size_t index) {
    const Range terms = all.from(index * kTileDepth, kTileDepth);
    bool is_whole = true;
    on_cpu<Pack>(a.block({0, a.rows()}, terms), packed.at(0, terms.begin), 1 / unit, is_whole);
  });
}

}  // namespace

FloatMatrix::FloatMatrix(ConstView a, double norm) : cells_(a.rows, a.cols), norm_(norm) {
  pack_over(norm, a, cells_);
}

void FloatMatrix::times(ConstView b, View out) const {
  const std::vector<double> row_units(kBand, norm_);
  const std::vector<double> col_units(round_up(b.cols, 16), 1);
  const PackedBuffer<float> right(b.cols, b.rows);
  pack_over(1, Operand(b).t(), right);
  const size_t threads = threads_for(static_cast<double>(out.rows * b.rows * (b.cols + 8)));
  // A thread has the same rows in every product, and may find them in its cache.
  parallel_for(threads, threads, [&](size_t part) {
    const Range own = Range{0, out.rows}.part(part, threads, kBand);
    for (size_t row = own.begin; row < own.end; row += kBand) {
      for (size_t first = 0; first < b.rows; first += kTileDepth) {
        Destination to{out.row_block(own.from(row, kBand)), first == 0 ? Write::kSet : Write::kAdd};
        to.row_units = row_units.data();
        to.col_units = col_units.data();
        multiply_packed(cells_.at(row, first), right.at(0, first),
                        std::min(kTileDepth, b.rows - first), to, {});
      }
    }
  });
}

}  // namespace princax
