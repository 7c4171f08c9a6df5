#include "sparse_cells.h"

#include "../runtime/threads.h"
#include "sparse.h"
#include "units.h"

namespace princax {
namespace {

// Weighted sums of a column's entries and of their squares.
struct RawSums {
  ExactSum weight;
  double unit = 1;
  ExactSum first{};
  ExactSum second{};
  double largest = 0;
};

void add_entries(const SparseCells& cells, Range cols, const Counted& counted,
                 std::vector<RawSums>& raw) {
  cells.for_each_entry({0, cells.rows}, cols, [&](size_t row, size_t col, double value) {
    const double weight = counted.weight(row);
    if (weight == 0) return;
    RawSums& sums = raw[col - cols.begin];
    if (counted.skips_gaps && std::isnan(value)) return sums.weight.add(-weight);
    sums.largest = std::max(sums.largest, std::abs(value));
    value *= sums.unit;
    sums.first.add(weight * value);
    sums.second.add(weight * value * value);
  });
}

// Raw sums are accurate for a mostly empty column, whose mean is small beside its spread.
ColumnStatistics finish(const SparseCells& cells, size_t col, const Counted& counted,
                        const RawSums& sums, double total) {
  const double weight = sums.weight.value();
  if (total == 0) return {};
  // Taking the gaps' weights from the total cancels where they are nearly all of it.
  if (weight > 1e-8 * total) {
    const double mean = sums.first.value() / weight;
    if (!std::isfinite(mean)) return kNotFinite;
    const double spread = std::sqrt(std::max(0.0, sums.second.value() / weight - mean * mean));
    if (!needs_explicit_centring(mean, spread)) {
      return {mean / sums.unit, 0, spread / sums.unit, weight};
    }
  }
  std::vector<double> column(cells.rows);
  cells.write_column(col, column.data());
  return summarise({column.data()}, cells.rows, counted);
}

// Without weights, a stored column's values are a short dense column, and the rest of it is zeros.
ColumnStatistics summarise_line(const Compressed& matrix, size_t line, const Counted& counted) {
  const Range entries = matrix.entries(line, {0, matrix.line_length});
  const double* values = static_cast<const double*>(matrix.values.cells) + entries.begin;
  ColumnStatistics column = summarise({values}, entries.size(), counted);
  if (!std::isfinite(column.mean)) return kNotFinite;
  column.merge({0, 0, 0, static_cast<double>(matrix.line_length - entries.size())});
  return column;
}

struct StoreAndData {
  StoreAndData(const SparseCells& cells, const Scaling& scaling)
      : store(cells, scaling), data(store) {}

  SparseStore store;
  SparseData data;
};

}  // namespace

std::vector<ColumnStatistics> SparseCells::statistics(const Counted& counted) const {
  std::vector<ColumnStatistics> result(cols);
  const ExactSum total = total_weight(counted, rows);
  parallel_ranges({0, cols}, 300 * static_cast<double>(entry_count()), [&](Range part) {
    const bool has_doubles = matrix.values.cells != nullptr && !matrix.values.is_integer;
    if (has_doubles && !lines_are_rows && counted.weights == nullptr) {
      for (size_t col = part.begin; col < part.end; ++col) {
        result[col] = summarise_line(matrix, col, counted);
      }
      return;
    }
    std::vector<RawSums> raw(part.size(), {total});
    add_entries(*this, part, counted, raw);
    const auto is_extreme = [](const RawSums& sums) { return unit_for_squares(sums.largest) != 1; };
    if (std::any_of(raw.begin(), raw.end(), is_extreme)) {
      for (RawSums& sums : raw) sums = {total, unit_for_squares(sums.largest)};
      add_entries(*this, part, counted, raw);
    }
    for (size_t col = part.begin; col < part.end; ++col) {
      result[col] = finish(*this, col, counted, raw[col - part.begin], total.value());
    }
  });
  return result;
}

void SparseCells::for_each_non_finite(const CellVisitor& visit) const {
  for_each_entry({0, rows}, {0, cols}, [&](size_t row, size_t col, double value) {
    if (!std::isfinite(value)) visit(row, col, value);
  });
}

std::shared_ptr<const Data> SparseCells::standardise(const Scaling& scaling) const {
  return make_data<StoreAndData>(*this, scaling);
}

bool SparseCells::is_finite() const {
  for (size_t entry = 0; entry < entry_count(); ++entry) {
    if (!std::isfinite(matrix.value(entry))) return false;
  }
  return true;
}

void SparseCells::write_column(size_t col, double* out) const {
  for_each_entry({0, rows}, {col, col + 1},
                 [&](size_t row, size_t /*col*/, double value) { out[row] = value; });
}

}  // namespace princax
