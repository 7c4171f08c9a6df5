#pragma once

#include <limits>

#include "../kernels/cpu.h"
#include "../kernels/product.h"
#include "../kernels/whole_numbers.h"
#include "data.h"

namespace princax {

class DenseData final : public Data {
 public:
  explicit DenseData(const Operand& cells) : cells_(cells) {}

  size_t rows() const override { return cells_.rows(); }
  size_t cols() const override { return cells_.cols(); }

  std::unique_ptr<Data> transposed() const override {
    return std::make_unique<DenseData>(cells_.t());
  }

  std::unique_ptr<Data> slice(Range rows) const override {
    return std::make_unique<DenseData>(cells_.block(rows, {0, cols()}));
  }

  void times(ConstView b, View out, Write write, double* row_squares) const override {
    multiply(cells_, b, out, write, row_squares);
  }

  void cross(View out) const override { cross_product(cells_, out); }
  void rough_cross(View out, Rough scalar) const override {
    rough_cross_product(cells_, out, scalar);
  }
  void copy_to(View out) const override { copy_cells(cells_, out); }

  // A panel should fit in the last cache, yet be tall enough to prefetch in, and to repay packing
  // the vectors. Where rows are stored whole, a few of them are enough, and stay in a large core's
  // second cache.
  size_t panel_rows(size_t vectors) const override {
    const bool are_whole = cells_.is_transposed();
    const size_t fewest = std::clamp<size_t>(12 * vectors, are_whole ? 96 : 192, 960);
    const size_t fitting = (are_whole && is_large_core() ? 60000 : 500000) / cols();
    return round_up(std::clamp<size_t>(fitting, fewest, 4080), kTileStep);
  }

  Effort effort() const override {
    Effort effort = dense_effort(rows(), cols(), suits_whole_numbers(cells_));
    if (cells_.is_transposed() && cols() <= 10000) effort.octet_product *= 0.85;
    return effort;
  }

  // Sums run in blocks of a few hundred terms, and the blocks' errors add up like a random walk.
  double rounding() const override {
    return std::numeric_limits<double>::epsilon() *
           (32 + std::sqrt(static_cast<double>(rows())) / 16);
  }

  // Besides the arithmetic, each cell costs a wait for memory.
  static Effort dense_effort(size_t rows, size_t cols, bool is_whole_numbers = false) {
    const double cells = static_cast<double>(rows) * static_cast<double>(cols);
    const double slowdown = cpu_slowdown();
    const auto cross = [&](double per_product) {
      return cells * (per_product * slowdown * (static_cast<double>(cols) + 24) + 40);
    };
    Effort effort{cells * (8 + 18 * slowdown),
                  cross(is_whole_numbers ? cpu_target().short_cost : 1.05)};
    if (!is_large_core()) effort.vectors_per_pass = 4;
    effort.further_vector = cells * 2.5 * slowdown;
    effort.cross_in_floats = cross(0.55);
    effort.cross_in_shorts = cross(cpu_target().short_cost);
    return effort;
  }

 private:
  Operand cells_;
};

}  // namespace princax
