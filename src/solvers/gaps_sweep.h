// Solves and inverts many small symmetric systems, for which a LAPACK call each would cost more
// than the arithmetic and could not run on our threads.
#pragma once

#include <vector>

#include "../kernels/lanes.h"

namespace princax {

// A positive definite system A x = b, with A kept as its lower triangle.
class SmallSystem {
 public:
  explicit SmallSystem(size_t order)
      : order_(order), stride_(round_up(order, 8)), cells_(stride_ * (order + 2)) {}

  double& a(size_t row, size_t col) { return cells_[col * stride_ + row]; }
  double& b(size_t row) { return a(row, order_); }

  // Gauss-Jordan elimination on every pivot: b becomes x, and A becomes minus its inverse.
  void sweep() { on_cpu<Sweep>(*this); }

 private:
  struct Sweep {
    template <size_t Width>
    PRINCAX_INLINE static void run(SmallSystem& s) {
      const size_t order = s.order_;
      double* const line = s.cells_.data() + (order + 1) * s.stride_;
      for (size_t p = 0; p < order; ++p) {
        for (size_t i = 0; i < order; ++i) line[i] = i < p ? s.a(p, i) : s.a(i, p);
        const double inverse = 1 / line[p];
        const double solved = s.b(p) * inverse;
        for (size_t j = 0; j < order; ++j) {
          subtract<Width>(&s.a(0, j), line, line[j] * inverse, {j, order});
        }
        subtract<Width>(&s.b(0), line, solved, {0, order});
        for (size_t i = 0; i < order; ++i) (i < p ? s.a(p, i) : s.a(i, p)) = line[i] * inverse;
        s.a(p, p) = -inverse;
        s.b(p) = solved;
      }
    }

    // Whole vectors reach above the diagonal and into the padding, where nothing is read.
    template <size_t Width>
    PRINCAX_INLINE static void subtract(double* from, const double* line, double factor,
                                        Range rows) {
      for (size_t i = rows.begin / Width * Width; i < rows.end; i += Width) {
        Vector<Width> left;
        Vector<Width> right;
        load(left, from + i);
        load(right, line + i);
        left -= right * factor;
        store(left, from + i);
      }
    }
  };

  size_t order_;
  size_t stride_;
  std::vector<double> cells_;  // A, then b, then a copy of the pivot's line
};

}  // namespace princax
