#pragma once

#include <algorithm>
#include <cmath>

namespace princax {

// A power of two that brings a magnitude near 1, so that squares neither overflow nor vanish.
// Multiplying by it changes no digit. It is 1 for zero and within 2^-tolerated to 2^tolerated, and
// its own exponent is at most `most` in size.
inline double unit_for(double magnitude, int tolerated = 0, int most = 880) {
  const int exponent = magnitude > 0 ? std::ilogb(magnitude) : 0;
  return std::abs(exponent) <= tolerated ? 1 : std::ldexp(1.0, -std::clamp(exponent, -most, most));
}

// For numbers that are about to be squared and summed: 1 from about 1e-100 to 1e100.
inline double unit_for_squares(double magnitude) { return unit_for(magnitude, 332); }

}  // namespace princax
