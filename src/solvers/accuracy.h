// The accuracy promise, in terms of the eigenvalues of A' * A.
#pragma once

#include <algorithm>
#include <cmath>

namespace princax {

// A singular value may be off by kRelative of itself plus kAbsolute of the first.
constexpr double kRelative = 1e-8;
constexpr double kAbsolute = 1e-13;

// The residual at which an iteration stops, relative to the eigenvalue. The rest of the allowance
// is left for rounding.
constexpr double kResidual = 0.8 * kRelative;

// Whether an eigenvalue that is uncertain by `noise` still keeps the promise.
inline bool is_resolved(double value, double noise, double first_value) {
  const double singular = std::sqrt(std::max(value, 0.0));
  const double allowed = kRelative * singular + 0.5 * kAbsolute * std::sqrt(first_value);
  return noise <= allowed * (2 * singular + allowed);
}

}  // namespace princax
