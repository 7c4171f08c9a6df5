#include "symmetry.h"

#include <array>
#include <string>
#include <vector>

#include "../kernels/cpu.h"
#include "../runtime/failure.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

// Columns are compared with rows this many at a time, so that both are read by whole cache lines.
constexpr size_t kStrip = 8;

struct Extremes {
  double largest = 0;
  double asymmetry = 0;  // the largest difference between two mirrored cells, or NaN
};

Extremes inspect_strip(ConstView matrix, Range cols) {
  std::array<Extremes, kStrip> lanes{};
  std::array<double, kStrip> not_finite{};
  for (size_t i = cols.begin; i < matrix.rows; ++i) {
    PRINCAX_UNROLL
    for (size_t lane = 0; lane < kStrip; ++lane) {
      const size_t j = std::min(cols.begin + lane, cols.end - 1);
      const double difference = std::abs(matrix(i, j) - matrix(j, i));
      lanes[lane].largest = std::max(lanes[lane].largest, std::abs(matrix(i, j)));
      lanes[lane].asymmetry = std::max(lanes[lane].asymmetry, difference);
      not_finite[lane] += 0 * difference;
    }
  }
  Extremes found;
  for (const Extremes& lane : lanes) {
    found = {std::max(found.largest, lane.largest), std::max(found.asymmetry, lane.asymmetry)};
  }
  for (const double mark : not_finite) found.asymmetry += mark;
  return found;
}

[[noreturn]] void refuse_first_fault(ConstView matrix, double allowed) {
  for (size_t j = 0;; ++j) {
    for (size_t i = j; i < matrix.rows; ++i) {
      const double difference = std::abs(matrix(i, j) - matrix(j, i));
      if (difference <= allowed && std::isfinite(difference)) continue;
      const std::string place =
          "row " + std::to_string(i + 1) + ", column " + std::to_string(j + 1);
      throw princax_error(std::isfinite(difference)
                              ? "`x` must be symmetric, but differs from its transpose in " +
                                    place + "."
                              : "`x` has a missing or infinite value at " + place +
                                    " or its mirror image. Correct it first.");
    }
  }
}

}  // namespace

double check_symmetric(ConstView matrix) {
  std::vector<Extremes> strips(divide_up(matrix.cols, kStrip));
  const double operations = 100 * static_cast<double>(matrix.rows * matrix.cols);
  parallel_for(strips.size(), threads_for(operations), [&](size_t strip) {
    strips[strip] = inspect_strip(matrix, Range{0, matrix.cols}.from(strip * kStrip, kStrip));
  });
  double largest = 0;
  for (const Extremes& strip : strips) largest = std::max(largest, strip.largest);
  for (const Extremes& strip : strips) {
    if (!(strip.asymmetry <= 1e-10 * largest)) refuse_first_fault(matrix, 1e-10 * largest);
  }
  return largest;
}

}  // namespace princax
