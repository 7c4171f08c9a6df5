#pragma once

#include <array>

#include "cpu.h"
#include "operand.h"

namespace princax {

// Applies the sign rule to one vector, and returns the sign by which it was multiplied.
inline double fix_sign(double* vector, size_t length) {
  // Several running maxima, since one would wait for itself at each cell.
  std::array<double, 8> largest{};
  size_t i = 0;
  for (; i + largest.size() <= length; i += largest.size()) {
    PRINCAX_UNROLL
    for (size_t lane = 0; lane < largest.size(); ++lane) {
      largest[lane] = std::max(largest[lane], std::abs(vector[i + lane]));
    }
  }
  for (; i < length; ++i) largest[0] = std::max(largest[0], std::abs(vector[i]));
  const double bar = (1 - 1e-6) * *std::max_element(largest.begin(), largest.end());
  const double* first = std::find_if(vector, vector + length - 1,
                                     [bar](double cell) { return std::abs(cell) >= bar; });
  if (*first >= 0) return 1;
  for (i = 0; i < length; ++i) vector[i] = 0 - vector[i];
  return -1;
}

}  // namespace princax
