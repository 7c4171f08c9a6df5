#include "forecast.h"

namespace princax {
namespace {

// Estimates the logarithm of the `rank`th eigenvalue, shifted so that none is negative. A Ritz
// value of multiplicity m is put at the middle of m ranks, and a power law joins each to the next.
double log_value_at(const RitzPairs& ritz, double rank) {
  const double floor = std::min(ritz.values.back(), 0.0);
  const auto log_value = [&](size_t j) { return std::log(ritz.values[j] - floor + 1e-300); };
  double passed = 0;
  double last_rank = 0;
  for (size_t j = 0; j < ritz.values.n_elem; ++j) {
    const double own_rank = passed + (ritz.multiplicities[j] + 1) / 2;
    if (own_rank >= rank) {
      if (j == 0) return log_value(0);
      const double along = std::log(rank / last_rank) / std::log(own_rank / last_rank);
      return log_value(j - 1) + along * (log_value(j) - log_value(j - 1));
    }
    passed += ritz.multiplicities[j];
    last_rank = own_rank;
  }
  return log_value(ritz.values.n_elem - 1);
}

}  // namespace

// Kaniel and Paige's bound: the error falls as 1 / T(1 + 2 gap), for a Chebyshev polynomial T whose
// degree is the number of steps.
double steps_to_shrink(double factor, double gap) {
  return std::log(factor) / std::acosh(1 + 2 * (gap > 1e-3 ? gap : 1e-3));
}

// Neighbouring estimates are noisy, so the slope is taken over a long stretch of the spectrum.
double estimate_gap(const RitzPairs& ritz, size_t count, size_t width) {
  const auto near = static_cast<double>(count);
  const auto block = static_cast<double>(width);
  const double far = 3 * near + 4 * block;
  const double slope = (log_value_at(ritz, near) - log_value_at(ritz, far)) / std::log(far / near);
  return std::pow(1 + block / near, slope) - 1;
}

// Ritz values with small residuals count as they are. The next one, plus its residual, bounds all
// the eigenvalues that are left.
double fewest_to_reach(const RitzPairs& ritz, double sum) {
  size_t settled = 0;
  while (settled + 1 < ritz.values.n_elem && ritz.residuals[settled] < 0.2 * ritz.values[settled] &&
         ritz.values[settled] < sum) {
    sum -= ritz.values[settled++];
  }
  return static_cast<double>(settled) +
         sum / (std::abs(ritz.values[settled]) + ritz.residuals[settled]);
}

}  // namespace princax
