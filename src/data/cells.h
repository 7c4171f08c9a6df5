// The storage interface. A new storage implements Cells, and read_cells() recognises it.
#pragma once

#include <vector>

#include "data.h"
#include "statistics.h"

namespace princax {

// How raw cells become Data. The Columns hold no cells, only the terms that centre and scale.
struct Scaling {
  const Column* columns;
  const double* spreads;      // each column's weighted root mean square about its centre
  const double* row_factors;  // the roots of the weights, or null
  double unit = 1;            // see Standardised::unit(); the columns' factors include it

  // For the part of a table that begins at this row and column.
  Scaling from(size_t row, size_t col) const {
    return {columns + col, spreads + col, row_factors == nullptr ? nullptr : row_factors + row,
            unit};
  }
};

// What a gap is filled with, in the cells' own units.
inline double raw_fill(const Column& terms) {
  return terms.factor == 0 ? 0 : (terms.fill / terms.factor + terms.shift) / terms.unit;
}

using CellVisitor = std::function<void(size_t row, size_t col, double value)>;

// The raw numbers of a table whose rows are observations, wherever and however they are stored.
class Cells {
 public:
  Cells(size_t row_count, size_t col_count) : rows(row_count), cols(col_count) {}
  virtual ~Cells() = default;

  // The memory that the cells take.
  virtual double bytes() const = 0;
  virtual std::vector<ColumnStatistics> statistics(const Counted& counted) const = 0;
  virtual void for_each_non_finite(const CellVisitor& visit) const = 0;
  // The result borrows the cells and the arrays of `scaling`.
  virtual std::shared_ptr<const Data> standardise(const Scaling& scaling) const = 0;

  size_t rows;
  size_t cols;
};

// Makes a Holder and gives its member `data`, which keeps the whole of it alive.
template <class Holder, class... Arguments>
std::shared_ptr<const Data> make_data(const Arguments&... arguments) {
  const auto holder = std::make_shared<const Holder>(arguments...);
  return {holder, &holder->data};
}

}  // namespace princax
