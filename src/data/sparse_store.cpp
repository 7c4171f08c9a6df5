#include "sparse_store.h"

#include "../runtime/memory.h"

namespace princax {

SparseStore::SparseStore(const Cells& raw, const std::vector<Column>& columns,
                         const double* spreads, const double* row_factors)
    : row_factors_(row_factors),
      cells_(without_hidden_gaps(raw)),
      banded_(*cells_.sparse),
      factors_(raw.cols),
      offsets_(raw.cols) {
  for (size_t col = 0; col < raw.cols; ++col) {
    const Column& column = columns[col];
    if (column.unit != 1 || needs_explicit_centring(column.shift, spreads[col])) {
      full_cols_.push_back(col);
      full_columns_.push_back(column);
    } else {
      factors_[col] = column.factor;
      offsets_[col] = -column.standardise(0);
    }
  }
  fill_full_columns();
}

Range SparseStore::full_within(Range cols) const {
  const auto place = [&](size_t col) {
    const auto found = std::lower_bound(full_cols_.begin(), full_cols_.end(), col);
    return static_cast<size_t>(found - full_cols_.begin());
  };
  return {place(cols.begin), place(cols.end)};
}

// A row of weight zero may hold NaN, which a product would spread. Only then are values copied.
Cells SparseStore::without_hidden_gaps(Cells raw) {
  Compressed& matrix = *raw.sparse;
  const auto count = static_cast<size_t>(raw.stored_count());
  for (size_t entry = 0; row_factors_ != nullptr && entry < count; ++entry) {
    if (std::isfinite(matrix.value(entry))) continue;
    finite_values_.resize(count);
    for (size_t i = 0; i < count; ++i) {
      finite_values_[i] = std::isfinite(matrix.value(i)) ? matrix.value(i) : 0;
    }
    matrix.values = Column{finite_values_.data()};
    break;
  }
  return raw;
}

void SparseStore::fill_full_columns() {
  require_memory(8.0 * static_cast<double>(cells_.rows) * static_cast<double>(full_cols_.size()),
                 "Many sparse columns lie far from their centres; check `center`.");
  full_cells_.resize(cells_.rows * full_cols_.size());
  for (size_t i = 0; i < full_cols_.size(); ++i) {
    double* filled = full_cells_.data() + i * cells_.rows;
    cells_.for_each_entry({0, cells_.rows}, {full_cols_[i], full_cols_[i] + 1},
                          [&](size_t row, size_t /*col*/, double value) { filled[row] = value; });
    full_columns_[i].cells = filled;
  }
}

}  // namespace princax
