#include "statistics.h"

#include "../kernels/lanes.h"
#include "units.h"

namespace princax {
namespace {

// Weighted sums of 1, x and x^2.
struct Sums {
  double weight = 0;
  double first = 0;
  double second = 0;
};

struct SumChunk {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Column& column, const double* weights, Range rows,
                                 Sums& sums) {
    if (weights == nullptr) {
      sweep<Width, false>(column, weights, rows, sums);
    } else {
      sweep<Width, true>(column, weights, rows, sums);
    }
  }

  template <size_t Width, bool Weighted>
  PRINCAX_INLINE static void sweep(Column column, const double* weights, Range rows, Sums& sums) {
    constexpr size_t kSums = 4;
    Vector<Width> weight[kSums] = {};
    Vector<Width> first[kSums] = {};
    Vector<Width> second[kSums] = {};
    size_t row = rows.begin;
    for (; row + kSums * Width <= rows.end; row += kSums * Width) {
      PRINCAX_UNROLL
      for (size_t i = 0; i < kSums; ++i) {
        Vector<Width> x;
        Vector<Width> w = Vector<Width>{} + 1;
        prefetch(column, row + i * Width + 256);
        load_cells<Width>(x, column, row + i * Width);
        x = x * column.unit - column.shift;
        if constexpr (Weighted) {
          load(w, weights + row + i * Width);
          hide_unweighted<Width>(x, w);
        }
        weight[i] += w;
        first[i] += w * x;
        second[i] += w * x * x;
      }
    }
    sums = {sum_lanes<Width>(weight[0] + weight[1] + weight[2] + weight[3]),
            sum_lanes<Width>(first[0] + first[1] + first[2] + first[3]),
            sum_lanes<Width>(second[0] + second[1] + second[2] + second[3])};
    for (; row < rows.end; ++row) {
      const double w = Weighted ? weights[row] : 1;
      const double x = w == 0 ? 0 : column.cell(row) * column.unit - column.shift;
      sums = {sums.weight + w, sums.first + w * x, sums.second + w * x * x};
    }
  }
};

// Sums a chunk about a shift near its mean, so that its scatter does not cancel. The mean so far
// is usually near enough; if not, the chunk is still in cache for another try.
Sums sum_near_mean(Column& column, const double* weights, Range rows) {
  Sums sums;
  for (int attempt = 0;; ++attempt) {
    on_cpu<SumChunk>(column, weights, rows, sums);
    const double mean = sums.first / sums.weight;
    if (attempt == 3 || !(sums.first * mean > 0.9 * sums.second)) return sums;
    column.shift += mean;
  }
}

// Merges chunk after chunk by the update of Chan, Golub and LeVeque.
ColumnStatistics summarise_in_unit(Column column, const double* weights, size_t rows) {
  constexpr size_t kChunk = 2048;
  ExactSum mean;
  ExactSum weight;
  ExactSum scatter;
  if (weights == nullptr && rows > 0) column.shift = column.cell(0) * column.unit;
  for (size_t row = 0; row < rows; row += kChunk) {
    const Sums chunk = sum_near_mean(column, weights, Range{0, rows}.from(row, kChunk));
    if (chunk.weight == 0) continue;
    const double before = weight.value();
    weight.add(chunk.weight);
    if (before == 0) mean.high = column.shift;
    const double offset = chunk.first / chunk.weight;
    const double step = (column.shift - mean.high) + (offset - mean.low);
    const double fraction = chunk.weight / weight.value();
    scatter.add(chunk.second - chunk.first * offset + step * step * fraction * before);
    mean.add(step * fraction);
    column.shift = mean.value();
  }
  if (weight.value() == 0) return {};
  ExactSum rounded{mean.high, 0};
  rounded.add(mean.low);
  const double variance = scatter.value() / weight.value();
  return {rounded.high / column.unit, rounded.low / column.unit,
          std::sqrt(variance < 0 ? 0 : variance) / column.unit, weight.value()};
}

ColumnStatistics summarise_all(Column column, const double* weights, size_t rows) {
  const ColumnStatistics plain = summarise_in_unit(column, weights, rows);
  const double size = std::abs(plain.mean) + plain.spread;
  if (size > 0 && unit_for_squares(size) == 1) return plain;
  double largest = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (weights != nullptr && weights[row] == 0) continue;
    const double magnitude = std::abs(column.cell(row));
    if (!std::isfinite(magnitude)) return kNotFinite;
    if (magnitude > largest) largest = magnitude;
  }
  if (largest == 0) return plain;
  column.unit = unit_for(largest);
  return summarise_in_unit(column, weights, rows);
}

// For each byte of four calls, how often it holds the codes 1 to 3, in 21 bits each.
constexpr std::array<std::uint64_t, 256> kCodeCounts = [] {
  std::array<std::uint64_t, 256> counts{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned shift = 0; shift < 8; shift += 2) {
      const unsigned code = byte >> shift & 3U;
      if (code > 0) counts[byte] += std::uint64_t{1} << 21 * (code - 1);
    }
  }
  return counts;
}();

// Genotypes have three values, so counting them is enough.
ColumnStatistics summarise_calls(const std::uint8_t* bytes, size_t rows, bool skips_gaps) {
  constexpr size_t kRun = size_t{1} << 18U;
  std::array<double, 3> counts{};
  const auto add = [&](std::uint64_t packed) {
    for (unsigned i = 0; i < 3; ++i) counts[i] += static_cast<double>(packed >> 21 * i & 0x1FFFFFU);
  };
  for (size_t first = 0; first < rows / 4; first += kRun) {
    std::uint64_t packed = 0;
    for (size_t i = first; i < std::min(first + kRun, rows / 4); ++i)
      packed += kCodeCounts[bytes[i]];
    add(packed);
  }
  if (rows % 4 != 0) add(kCodeCounts[bytes[rows / 4] & ((1U << rows % 4 * 2) - 1)]);
  const auto [gaps, ones, zeros] = counts;
  if (gaps > 0 && !skips_gaps) return kNotFinite;
  const double called = static_cast<double>(rows) - gaps;
  if (called == 0) return {};
  const double twos = called - ones - zeros;
  const double squared_differences = ones * (zeros + twos) + 4 * zeros * twos;  // over all pairs
  const double mean = (ones + 2 * twos) / called;
  return {mean, std::fma(-mean, called, ones + 2 * twos) / called,
          std::sqrt(squared_differences) / called, called};
}

}  // namespace

ColumnStatistics summarise(const Column& column, size_t rows, const Counted& counted) {
  if (column.is_calls && counted.weights == nullptr) {
    return summarise_calls(static_cast<const std::uint8_t*>(column.cells), rows,
                           counted.skips_gaps);
  }
  if (!counted.skips_gaps) return summarise_all(column, counted.weights, rows);
  std::vector<double> observed(rows);
  for (size_t row = 0; row < rows; ++row) {
    observed[row] = std::isnan(column.cell(row)) ? 0 : counted.weight(row);
  }
  return summarise_all(column, observed.data(), rows);
}

void ColumnStatistics::merge(ColumnStatistics other) {
  // The step from the heavier mean is the shorter, and so is its rounding.
  if (other.weight > weight) std::swap(*this, other);
  if (other.weight == 0) return;
  const double total = weight + other.weight;
  const double own = std::sqrt(weight / total);
  const double others = std::sqrt(other.weight / total);
  const double step = (other.mean - mean) + (other.mean_low - mean_low);
  ExactSum moved{mean, mean_low};
  moved.add(step * (other.weight / total));
  ExactSum rounded{moved.high, 0};
  rounded.add(moved.low);
  *this = {rounded.high, rounded.low,
           std::hypot(std::hypot(own * spread, others * other.spread), own * others * step), total};
}

ExactSum total_weight(const Counted& counted, size_t rows) {
  if (counted.weights == nullptr) return {static_cast<double>(rows), 0};
  ExactSum total;
  for (size_t row = 0; row < rows; ++row) total.add(counted.weights[row]);
  return total;
}

}  // namespace princax
