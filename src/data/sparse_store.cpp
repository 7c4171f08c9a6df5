#include "sparse_store.h"

#include "../runtime/memory.h"

namespace princax {

SparseStore::SparseStore(const SparseCells& raw, const Scaling& scaling)
    : row_factors_(scaling.row_factors),
      cells_(without_gaps(raw, scaling)),
      banded_(cells_.matrix),
      factors_(raw.cols),
      offsets_(raw.cols) {
  for (size_t col = 0; col < raw.cols; ++col) {
    const Column& column = scaling.columns[col];
    if (column.unit != 1 || needs_explicit_centring(column.shift, scaling.spreads[col])) {
      full_cols_.push_back(col);
      full_columns_.push_back(column);
    } else {
      factors_[col] = column.factor;
      offsets_[col] = -column.standardise(0);
    }
  }
  fill_full_columns(raw);
}

Range SparseStore::full_within(Range cols) const {
  const auto place = [&](size_t col) {
    const auto found = std::lower_bound(full_cols_.begin(), full_cols_.end(), col);
    return static_cast<size_t>(found - full_cols_.begin());
  };
  return {place(cols.begin), place(cols.end)};
}

// A product would spread the NaN of a gap that is to be filled, or of a row of weight zero. Only
// where there is one are the values copied.
SparseCells SparseStore::without_gaps(SparseCells raw, const Scaling& scaling) {
  if (raw.cols == 0 || (row_factors_ == nullptr && !scaling.columns[0].fills_gaps)) return raw;
  if (raw.is_finite()) return raw;
  finite_values_.resize(raw.entry_count());
  size_t entry = 0;
  raw.for_each_entry({0, raw.rows}, {0, raw.cols}, [&](size_t row, size_t col, double value) {
    const Column& column = scaling.columns[col];
    if (std::isnan(value) && column.fills_gaps) value = raw_fill(column);
    finite_values_[entry++] = row_factor(row) == 0 ? 0 : value;
  });
  raw.matrix.values = Column{finite_values_.data()};
  return raw;
}

void SparseStore::fill_full_columns(const SparseCells& raw) {
  require_memory(8.0 * static_cast<double>(cells_.rows) * static_cast<double>(full_cols_.size()),
                 "Many sparse columns lie far from their centres; check `center`.");
  full_cells_.resize(cells_.rows * full_cols_.size());
  for (size_t i = 0; i < full_cols_.size(); ++i) {
    double* filled = full_cells_.data() + i * cells_.rows;
    raw.write_column(full_cols_[i], filled);
    full_columns_[i].cells = filled;
  }
}

}  // namespace princax
