// Turns packed floats into pairs of 16-bit integers. Each packed row is first multiplied by a
// factor of its own, the largest with which nothing overflows.
#pragma once

#include "pack.h"

namespace princax {

// Rows no longer than this have products below 2^31, by the Cauchy-Schwarz inequality, also after
// rounding.
constexpr float kLongestRow = 46300;
constexpr float kLargestShort = 32700;

struct RoundToShorts {
  // Writes the size of each row's integer 1 to `units`. With `is_exact`, that is 1, and `fits`
  // turns false where it could overflow.
  template <size_t Width>
  PRINCAX_INLINE static void run(const float* strip, size_t steps, bool is_exact, ShortPair* out,
                                 double* units, bool& fits) {
    using Floats = Scalars<float, Width>;
    constexpr size_t kLanes = 2 * Width;
    Floats factors;
    largest_factors<Width>(factors, strip, steps);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      fits = fits && (!is_exact || factors[lane] >= 1);
      if (is_exact) factors[lane] = 1;
      units[lane] = 1 / static_cast<double>(factors[lane]);
    }
    // Adding 1.5 * 2^23 rounds a float, and leaves the integer in its low bits.
    constexpr float kRounder = 0x1.8p23F;
    using Words = Lanes<std::uint32_t, kLanes>;
    for (size_t k = 0; k < steps; k += 2, out += kLanes) {
      Floats first;
      Floats second{};
      load(first, strip + k * kLanes);
      if (k + 1 < steps) load(second, strip + (k + 1) * kLanes);
      const auto low = reinterpret_cast<Words>(first * factors + kRounder);
      const auto high = reinterpret_cast<Words>(second * factors + kRounder);
      store((low & 0xFFFFU) | high << 16U, out);
    }
  }

  // The 4-norm stands in for the largest cell, since it needs no comparisons.
  template <size_t Width, class Floats>
  PRINCAX_INLINE static void largest_factors(Floats& factors, const float* strip, size_t steps) {
    Floats squares;
    Floats fourths;
    sum_powers<2>(squares, strip, steps, Floats{} + 1);
    const Floats inverse = 1 / (squares + 1e-35F);
    sum_powers<4>(fourths, strip, steps, inverse);
    for (size_t lane = 0; lane < 2 * Width; ++lane) {
      const float peak = std::sqrt(std::sqrt(fourths[lane]));
      factors[lane] =
          std::sqrt(inverse[lane]) * kLargestShort / std::max(peak, kLargestShort / kLongestRow);
    }
  }

  // For each row, the sum of (factor * cell^2)^(Power / 2).
  template <int Power, class Floats>
  PRINCAX_INLINE static void sum_powers(Floats& sum, const float* strip, size_t steps,
                                        const Floats& factors) {
    constexpr size_t kLanes = sizeof(Floats) / sizeof(float);
    Floats sums[4] = {};
    for (size_t k = 0; k < steps; k += 4) {
      PRINCAX_UNROLL
      for (size_t i = 0; i < 4; ++i) {
        Floats cells{};
        if (k + i < steps) load(cells, strip + (k + i) * kLanes);
        if constexpr (Power == 4) cells = cells * cells * factors;
        sums[i] += cells * cells;
      }
    }
    sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

}  // namespace princax
