// Products of a plain matrix and one vector, on the calling thread.
#pragma once

#include "operand.h"

namespace princax {

// y = a' * x
void column_dots(View a, const double* x, double* y);

// y -= a * x
void subtract_columns(View a, const double* x, double* y);

inline double dot(double* a, const double* b, size_t length) {
  double sum = 0;
  column_dots({a, length, 1, length}, b, &sum);
  return sum;
}

// The side of the squares that add_symmetric_product() reads.
constexpr size_t kSymmetricStep = 8;

// Adds to y the part of a * x that comes from `cols` of a symmetric matrix's lower triangle, and
// from their mirror image. All sizes are multiples of kSymmetricStep, and the squares on the
// diagonal are stored whole. Going `backwards` every other time starts on what is still in cache.
void add_symmetric_product(View a, Range cols, bool backwards, const double* x, double* y);

}  // namespace princax
