// The symmetric eigenproblem: Householder reduction to a tridiagonal matrix, divide and conquer on
// that, and the reflectors applied to its vectors.
#include <array>

#include "../kernels/matrix_vector.h"
#include "divide.h"
#include "factor.h"
#include "lapack.h"
#include "reflectors.h"

namespace princax {
namespace {

// Reflectors whose updates are put off and made in one product.
constexpr size_t kPanel = 32;
// That product takes this many columns at a time, from the diagonal down.
constexpr size_t kStrip = 96;
// A matrix-vector product gives each thread at least this many cells, a few microseconds' worth.
constexpr size_t kCellsPerThread = 24000;

// A reflector turns A into A - v w' - w v', with w = tau (y - tau (y'v) v / 2) and y = A v. A panel
// keeps its v and w side by side, so the true matrix is the stored one less panel * partners',
// where column j's partner is j ^ 1. Zeros pad everything to whole vectors.
class Reduction {
 public:
  explicit Reduction(ConstView matrix)
      : order_(matrix.rows),
        size_(round_up(order_, kSymmetricStep)),
        threads_(threads_for(4 * std::pow(static_cast<double>(order_), 3))),
        a_(size_, size_),
        panel_(size_, 2 * kPanel),
        products_(size_, threads_),
        band_(order_) {
    parallel_ranges({0, size_}, 20 * static_cast<double>(size_ * size_), [&](Range cols) {
      for (size_t j = cols.begin; j < cols.end; ++j) {
        const size_t top = j - std::min(j, kStrip);
        const size_t end = j < order_ ? order_ : top;
        if (j < order_) std::copy_n(&matrix(top, j), end - top, &a_(top, j));
        std::fill_n(&a_(0, j) + end, size_ - end, 0.0);
      }
    });
  }

  const Band& run() {
    for (size_t first = 0; first < order_; first += kPanel) {
      mirror_diagonal_squares(first);
      const Range cols = Range{0, order_}.from(first, kPanel);
      for (size_t col = first; col < cols.end; ++col) {
        band_.diagonal[col] = a_(col, col);
        if (col + 1 < order_) reflect(first, col);
      }
      if (cols.end < order_) update_rest(cols.end);
    }
    return band_;
  }

  View reflectors() const { return a_; }

 private:
  void mirror_diagonal_squares(size_t first) const {
    for (size_t j = first; j < size_; ++j) {
      for (size_t i = j - j % kSymmetricStep; i < j; ++i) a_(i, j) = a_(j, i);
    }
  }

  // Reduces a column that is up to date, and brings the next one up to date.
  void reflect(size_t first, size_t col) {
    const size_t next = col + 1;
    const size_t done = 2 * (col - first);
    const Reflector reflector = make_reflector(&a_(next, col), order_ - next);
    band_.beside[col] = reflector.image;
    band_.taus[col] = reflector.tau;
    double* v = &panel_(0, done);
    double* w = &panel_(0, done + 1);
    std::fill(v + first, v + next, 0.0);
    std::copy_n(&a_(next, col), size_ - next, v + next);

    const Range rest{next - next % kSymmetricStep, size_};
    const size_t parts =
        std::clamp<size_t>(rest.size() * rest.size() / 2 / kCellsPerThread, 1, threads_);
    std::array<double, 2 * kPanel> overlaps{};
    parallel_for(parts, parts, [&](size_t part) {
      std::fill_n(&products_(rest.begin, part), rest.size(), 0.0);
      const Range cols{triangle_cut(rest, part, parts), triangle_cut(rest, part + 1, parts)};
      add_symmetric_product(a_, cols, col % 2 == 1, v, &products_(0, part));
      const Range own = Range{0, done}.part(part, parts, 4);
      column_dots(panel_.block(rest, own), v + rest.begin, overlaps.data() + own.begin);
    });

    std::array<double, 2 * kPanel> next_row{};
    for (size_t j = 0; j < done; ++j) next_row[j] = panel_(next, j ^ 1U);
    for (size_t j = 0; j < done; j += 2) std::swap(overlaps[j], overlaps[j + 1]);
    const bool has_next = next < first + kPanel;
    parallel_for(parts, parts, [&](size_t part) {
      const Range rows = rest.part(part, parts, kSymmetricStep);
      const View earlier = panel_.block(rows, {0, done});
      std::fill(w + rows.begin, w + rows.end, 0.0);
      subtract_columns(products_.block(rows, {0, parts}), minus_ones_.data(), w + rows.begin);
      subtract_columns(earlier, overlaps.data(), w + rows.begin);
      if (has_next) subtract_columns(earlier, next_row.data(), &a_(0, next) + rows.begin);
    });

    const double along = reflector.tau / 2 * dot(w + next, v + next, size_ - next);
    std::fill(w + first, w + next, 0.0);
    for (size_t i = next; i < size_; ++i) w[i] = reflector.tau * (w[i] - along * v[i]);
    const std::array<double, 2> last{w[next], v[next]};
    if (!has_next) return;
    subtract_columns(panel_.block({next, size_}, {done, done + 2}), last.data(), &a_(next, next));
  }

  // The column before which `part` of `parts` equal parts of the lower triangle lie.
  static size_t triangle_cut(Range cols, size_t part, size_t parts) {
    const double left = std::sqrt(1 - static_cast<double>(part) / static_cast<double>(parts));
    const double steps = left * static_cast<double>(cols.size()) / kSymmetricStep;
    return cols.end - kSymmetricStep * static_cast<size_t>(std::lround(steps));
  }

  void update_rest(size_t first) const {
    std::array<Column, 2 * kPanel> columns;
    for (size_t j = 0; j < columns.size(); ++j) columns[j].cells = &panel_(0, j ^ 1U);
    const Operand partners(columns.data(), size_, columns.size(), nullptr);
    const Range rest{first, size_};
    const Range all{0, columns.size()};
    const size_t threads = threads_for(2 * kPanel * static_cast<double>(rest.size() * rest.size()));
    parallel_for(divide_up(rest.size(), kStrip), threads, [&](size_t strip) {
      const Range cols = rest.from(first + strip * kStrip, kStrip);
      const Range rows{cols.begin, size_};
      multiply(panel_.row_block(rows), partners.block(cols, all).t(), a_.block(rows, cols),
               Write::kSubtract);
    });
  }

  size_t order_;
  size_t size_;
  size_t threads_;
  Workspace a_;
  Workspace panel_;
  Workspace products_;  // each thread's part of A v
  std::vector<double> minus_ones_ = std::vector<double>(threads_, -1);
  Band band_;
};

}  // namespace

bool symmetric_eigenpairs(ConstView matrix, double* values, View vectors) {
  Reduction reduction(matrix);
  const Band& band = reduction.run();
  if (!divide_and_conquer(band, Values::kEigen, values, vectors)) return false;
  undo_reduction(reduction.reflectors(), band.taus.data(), vectors);
  return true;
}

bool symmetric_eigenvalues(ConstView matrix, double* values) {
  Band band = Reduction(matrix).run();
  std::copy_n(band.diagonal.data(), matrix.rows, values);
  return lapack::tridiagonal_eigenvalues(values, band.beside.data(), matrix.rows);
}

}  // namespace princax
