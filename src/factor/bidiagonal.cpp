// The singular value decomposition: Householder reduction to an upper bidiagonal matrix, divide and
// conquer on that, and the reflectors from the right applied to its vectors.
#include <array>

#include "../kernels/matrix_vector.h"
#include "divide.h"
#include "factor.h"
#include "reflectors.h"

namespace princax {
namespace {

constexpr size_t kPanel = 24;
constexpr size_t kCellsPerThread = 24000;
// A row this short is nothing beside the matrix, and its products could underflow.
constexpr double kNegligibleRow = 1e-150;

// A reflector from the left turns A into A - u y', and one from the right into A - x v'. A panel
// puts those updates off: the true matrix is the stored one less left * right', where the columns
// of `left` are u, x, u, x, ... and those of `right` are y, v, y, v, ...
class Reduction {
 public:
  explicit Reduction(View matrix)
      : a_(matrix),
        order_(matrix.rows),
        threads_(threads_for(8 * std::pow(static_cast<double>(order_), 3))),
        left_(order_, 2 * kPanel),
        right_(order_, 2 * kPanel),
        products_(order_, threads_),
        band_(order_) {}

  const Band& run() {
    for (size_t first = 0; first < order_; first += kPanel) {
      const Range cols = Range{0, order_}.from(first, kPanel);
      for (size_t col = first; col < cols.end; ++col) reflect(col, 2 * (col - first));
      const Range rest{cols.end, order_};
      if (rest.size() == 0) break;
      multiply(left_.row_block(rest), Operand(right_.row_block(rest)).t(), a_.block(rest, rest),
               Write::kSubtract);
    }
    return band_;
  }

 private:
  using PanelRow = std::array<double, 2 * kPanel>;

  static PanelRow row_of(View panel, size_t row, size_t count) {
    PanelRow cells{};
    for (size_t j = 0; j < count; ++j) cells[j] = panel(row, j);
    return cells;
  }

  // Reduces one column and one row. `done` columns of the panels are filled.
  void reflect(size_t col, size_t done) {
    const Range rows{col, order_};
    double* u = &left_(col, done);
    std::copy_n(&a_(col, col), rows.size(), u);
    subtract_columns(left_.block(rows, {0, done}), row_of(right_, col, done).data(), u);
    const Reflector reflector = make_reflector(u, rows.size());
    band_.diagonal[col] = reflector.image;
    if (col + 1 == order_) return;

    PanelRow overlaps{};
    column_dots(left_.block(rows, {0, done}), u, overlaps.data());
    const size_t parts =
        std::clamp<size_t>(rows.size() * rows.size() / kCellsPerThread, 1, threads_);
    parallel_for(parts, parts, [&](size_t part) {
      sweep(col, done, reflector.tau, overlaps, Range{col + 1, order_}.part(part, parts, 4),
            &products_(col, part));
    });
    reflect_row(col, done, parts);
  }

  // One reading of some columns gives their cells of y and of the true row r, and their part of
  // -A r. The row's reflector is a multiple of r but for its first cell, so A v follows from that.
  void sweep(size_t col, size_t done, double tau, const PanelRow& overlaps, Range cols,
             double* product) const {
    const Range rows{col, order_};
    double* y = &right_(0, done);
    double* r = &right_(0, done + 1);
    const View earlier = right_.block(cols, {0, done});
    std::fill(y + cols.begin, y + cols.end, 0.0);
    std::fill(r + cols.begin, r + cols.end, 0.0);
    subtract_columns(earlier, overlaps.data(), y + cols.begin);
    subtract_columns(earlier, row_of(left_, col, done).data(), r + cols.begin);
    std::fill_n(product, rows.size(), 0.0);
    std::array<double, 4> dots{};
    const size_t groups = divide_up(cols.size(), dots.size());
    for (size_t step = 0; step < groups; ++step) {
      // Going backwards every other time starts on what is still in cache.
      const size_t index = col % 2 == 0 ? step : groups - 1 - step;
      const Range group = cols.from(cols.begin + index * dots.size(), dots.size());
      column_dots(a_.block(rows, group), &left_(col, done), dots.data());
      for (size_t j = group.begin; j < group.end; ++j) {
        y[j] = tau * (y[j] + dots[j - group.begin]);
        r[j] += a_(col, j) - y[j];
      }
      subtract_columns(a_.block(rows, group), r + group.begin, product);
    }
  }

  void reflect_row(size_t col, size_t done, size_t parts) {
    const size_t next = col + 1;
    const Range rest{next, order_};
    double* v = &right_(next, done + 1);
    double* x = &left_(next, done + 1);
    const double head = v[0];
    const Reflector reflector = make_reflector(v, rest.size());
    std::copy_n(v, rest.size(), &a_(next, col));
    std::fill_n(x, rest.size(), 0.0);
    if (std::abs(reflector.image) < kNegligibleRow) return;
    band_.beside[col] = reflector.image;
    band_.taus[col] = reflector.tau;
    if (reflector.tau == 0) return;

    // v = (r - image e1) / (head - image), and x = tau A v.
    const std::vector<double> factors(parts, 1 / (head - reflector.image));
    subtract_columns(products_.block(rest, {0, parts}), factors.data(), x);
    const double first_weight = reflector.image * factors[0];
    subtract_columns(a_.block(rest, {next, next + 1}), &first_weight, x);
    PanelRow overlaps{};
    column_dots(right_.block(rest, {0, done + 1}), v, overlaps.data());
    subtract_columns(left_.block(rest, {0, done + 1}), overlaps.data(), x);
    for (size_t i = 0; i < rest.size(); ++i) x[i] *= reflector.tau;
  }

  View a_;
  size_t order_;
  size_t threads_;
  Workspace left_;
  Workspace right_;
  Workspace products_;
  Band band_;
};

}  // namespace

bool right_singular_pairs(View matrix, double* values, View vectors) {
  Reduction reduction(matrix);
  const Band& band = reduction.run();
  if (!divide_and_conquer(band, Values::kSingular, values, vectors)) return false;
  undo_reduction(matrix, band.taus.data(), vectors);
  return true;
}

}  // namespace princax
