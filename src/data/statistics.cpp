#include "statistics.h"

#include "../kernels/lanes.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

constexpr ColumnStatistics kNotFinite{NAN, NAN, NAN};

// A sum that keeps what rounding takes from it (Knuth's two-sum).
struct ExactSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double added = sum - high;
    low += (high - (sum - added)) + (term - added);
    high = sum;
  }
  double value() const { return high + low; }
};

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
    const double share = chunk.weight / weight.value();
    scatter.add(chunk.second - chunk.first * offset + step * step * share * before);
    mean.add(step * share);
    column.shift = mean.value();
  }
  if (weight.value() == 0) return {};
  ExactSum rounded{mean.high, 0};
  rounded.add(mean.low);
  const double variance = scatter.value() / weight.value();
  return {rounded.high / column.unit, rounded.low / column.unit,
          std::sqrt(variance < 0 ? 0 : variance) / column.unit};
}

bool squares_are_safe(double magnitude) { return magnitude > 1e-100 && magnitude < 1e100; }

// A power of two that brings this magnitude near 1.
double unit_for(double magnitude) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(magnitude), -1000, 1000));
}

ColumnStatistics summarise_dense(Column column, const double* weights, size_t rows) {
  const ColumnStatistics plain = summarise_in_unit(column, weights, rows);
  if (squares_are_safe(std::abs(plain.mean) + plain.spread)) return plain;
  double largest = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (weights != nullptr && weights[row] == 0) continue;
    const double magnitude = std::abs(column.cell(row));
    if (!std::isfinite(magnitude)) return kNotFinite;
    if (magnitude > largest) largest = magnitude;
  }
  if (largest == 0) return {};
  column.unit = unit_for(largest);
  return summarise_in_unit(column, weights, rows);
}

ColumnStatistics summarise_filled(const Cells& cells, size_t col, const double* weights) {
  std::vector<double> filled(cells.rows);
  cells.for_each_entry({0, cells.rows}, {col, col + 1},
                       [&](size_t row, size_t /*col*/, double value) { filled[row] = value; });
  return summarise_dense(Column{filled.data()}, weights, cells.rows);
}

// Raw sums are accurate for a mostly empty column, whose mean is small beside its spread.
void summarise_sparse(const Cells& cells, Range cols, const double* weights, double total_weight,
                      ColumnStatistics* out) {
  struct RawSums {
    ExactSum first;
    ExactSum second;
    double largest = 0;
    double unit = 1;
  };
  std::vector<RawSums> raw(cols.size());
  const auto sweep = [&] {
    cells.for_each_entry({0, cells.rows}, cols, [&](size_t row, size_t col, double value) {
      const double weight = weights == nullptr ? 1 : weights[row];
      if (weight == 0) return;
      RawSums& sums = raw[col - cols.begin];
      sums.largest = std::max(sums.largest, std::abs(value));
      value *= sums.unit;
      sums.first.add(weight * value);
      sums.second.add(weight * value * value);
    });
  };
  sweep();
  const auto is_extreme = [](const RawSums& sums) {
    return sums.largest > 0 && !squares_are_safe(sums.largest);
  };
  if (std::any_of(raw.begin(), raw.end(), is_extreme)) {
    for (RawSums& sums : raw) sums = {{}, {}, 0, is_extreme(sums) ? unit_for(sums.largest) : 1};
    sweep();
  }
  for (size_t col = cols.begin; col < cols.end && total_weight > 0; ++col) {
    const RawSums& sums = raw[col - cols.begin];
    const double mean = sums.first.value() / total_weight;
    const double spread =
        std::sqrt(std::max(0.0, sums.second.value() / total_weight - mean * mean));
    if (!std::isfinite(mean)) {
      out[col] = kNotFinite;
    } else if (needs_explicit_centring(mean, spread)) {
      out[col] = summarise_filled(cells, col, weights);
    } else {
      out[col] = {mean / sums.unit, 0, spread / sums.unit};
    }
  }
}

}  // namespace

std::vector<ColumnStatistics> column_statistics(const Cells& cells, const double* weights) {
  std::vector<ColumnStatistics> statistics(cells.cols);
  ExactSum total_weight;
  for (size_t row = 0; cells.sparse && row < cells.rows; ++row) {
    total_weight.add(weights == nullptr ? 1 : weights[row]);
  }
  parallel_ranges(
      {0, cells.cols}, (cells.sparse ? 300 : 30) * cells.stored_count(), [&](Range cols) {
        if (cells.sparse) {
          summarise_sparse(cells, cols, weights, total_weight.value(), statistics.data());
          return;
        }
        for (size_t col = cols.begin; col < cols.end; ++col) {
          statistics[col] = summarise_dense(cells.columns[col], weights, cells.rows);
        }
      });
  return statistics;
}

}  // namespace princax
