// Solves and inverts many small symmetric systems, one in each lane of a vector. A LAPACK call for
// each would cost more than the arithmetic, and could not run on our threads.
#pragma once

#include "../kernels/lanes.h"
#include "../runtime/memory.h"

namespace princax {

inline size_t triangle_size(size_t order) { return order * (order + 1) / 2; }

// The position of a cell in a lower triangle that is packed by columns.
inline size_t packed_position(size_t row, size_t col, size_t order) {
  return triangle_size(order) - triangle_size(order - col) + (row - col);
}

// Width positive definite systems A x = b. Each A is kept as a packed lower triangle.
template <size_t Width>
class SmallSystems {
 public:
  explicit SmallSystems(size_t order)
      : order_(order),
        buffer_(Width * (triangle_size(order) + 2 * order)),
        a_(reinterpret_cast<Vector<Width>*>(buffer_.data())),
        b_(a_ + triangle_size(order)),
        pivot_line_(b_ + order) {}

  PRINCAX_INLINE Vector<Width>& a(size_t row, size_t col) {
    return a_[packed_position(row, col, order_)];
  }
  PRINCAX_INLINE Vector<Width>& b(size_t row) { return b_[row]; }

  // Gauss-Jordan elimination on every pivot: b becomes x, and A becomes minus its inverse.
  PRINCAX_INLINE void sweep() {
    Vector<Width>* const line = pivot_line_;
    for (size_t p = 0; p < order_; ++p) {
      for (size_t i = 0; i < order_; ++i) line[i] = i < p ? a(p, i) : a(i, p);
      const Vector<Width> inverse = 1 / line[p];
      const Vector<Width> solved = b(p) * inverse;
      Vector<Width>* cell = a_;
      for (size_t j = 0; j < order_; ++j) {
        const Vector<Width> factor = line[j] * inverse;
        for (size_t i = j; i < order_; ++i) *cell++ -= line[i] * factor;
        b(j) -= line[j] * solved;
      }
      for (size_t i = 0; i < order_; ++i) (i < p ? a(p, i) : a(i, p)) = line[i] * inverse;
      a(p, p) = -inverse;
      b(p) = solved;
    }
  }

 private:
  size_t order_;
  Buffer buffer_;
  Vector<Width>* a_;
  Vector<Width>* b_;
  Vector<Width>* pivot_line_;
};

}  // namespace princax
