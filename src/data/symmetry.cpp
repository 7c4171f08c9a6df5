#include "symmetry.h"

#include <array>
#include <string>
#include <vector>

#include "../runtime/failure.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

// Columns are compared with rows this many at a time, so that both are read by whole cache lines.
constexpr size_t kStrip = 8;

struct Extremes {
  double largest = 0;
  double asymmetry = 0;  // the largest difference between two mirrored cells, or NaN
  size_t row = 0;
  size_t col = 0;
};

Extremes inspect_strip(ConstView matrix, Range cols) {
  Extremes found;
  std::array<double, kStrip> largest{};
  for (size_t i = cols.begin; i < matrix.rows; ++i) {
    for (size_t j = cols.begin; j < cols.end; ++j) {
      const double difference = std::abs(matrix(i, j) - matrix(j, i));
      largest[j - cols.begin] = std::max(largest[j - cols.begin], std::abs(matrix(i, j)));
      if (difference <= found.asymmetry) continue;
      found = {0, difference, std::max(i, j), std::min(i, j)};
      if (!std::isfinite(difference)) return found;
    }
  }
  found.largest = *std::max_element(largest.begin(), largest.end());
  return found;
}

std::string place_of(const Extremes& found) {
  return "row " + std::to_string(found.row + 1) + ", column " + std::to_string(found.col + 1);
}

}  // namespace

double check_symmetric(ConstView matrix) {
  std::vector<Extremes> strips(divide_up(matrix.cols, kStrip));
  const double operations = 100 * static_cast<double>(matrix.rows * matrix.cols);
  parallel_for(strips.size(), threads_for(operations), [&](size_t strip) {
    strips[strip] = inspect_strip(matrix, Range{0, matrix.cols}.from(strip * kStrip, kStrip));
  });
  double largest = 0;
  for (const Extremes& strip : strips) {
    if (!std::isfinite(strip.asymmetry)) {
      throw princax_error("`x` has a missing or infinite value at " + place_of(strip) +
                          " or its mirror image. Correct it first.");
    }
    largest = std::max(largest, strip.largest);
  }
  for (const Extremes& strip : strips) {
    if (strip.asymmetry <= 1e-10 * largest) continue;
    throw princax_error("`x` must be symmetric, but differs from its transpose in " +
                        place_of(strip) + ".");
  }
  return largest;
}

}  // namespace princax
