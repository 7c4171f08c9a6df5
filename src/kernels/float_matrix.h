// A matrix that is multiplied many times, and need not be multiplied exactly. It is packed once, in
// floats, which halves both the reading and the arithmetic of each product.
#pragma once

#include "pack.h"

namespace princax {

class FloatMatrix {
 public:
  // `norm` is about the size of the largest cell or more. It keeps the floats in range.
  FloatMatrix(ConstView a, double norm);

  // out = a * b. The columns of b should have lengths between 1e-20 and 1.
  void times(ConstView b, View out) const;

  // Bounds the error of a product with a unit vector, beside the matrix's Frobenius norm: a
  // float's rounding, times the root of the terms in a tile's sum.
  static constexpr double kRounding = 1e-6;

 private:
  PackedBuffer<float> cells_;
  double norm_;
};

}  // namespace princax
