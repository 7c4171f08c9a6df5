#include "dense_cells.h"

#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "dense.h"

namespace princax {
namespace {

double cell_count(const Cells& cells) {
  return static_cast<double>(cells.rows) * static_cast<double>(cells.cols);
}

std::vector<Column> with_terms(const DenseCells& cells, const Column* terms) {
  std::vector<Column> columns(terms, terms + cells.cols);
  for (size_t col = 0; col < cells.cols; ++col) {
    columns[col].cells = cells.columns[col].cells;
    columns[col].is_integer = cells.columns[col].is_integer;
    columns[col].is_calls = cells.columns[col].is_calls;
  }
  return columns;
}

struct ByVariables {
  ByVariables(const DenseCells& cells, const Scaling& scaling)
      : columns(with_terms(cells, scaling.columns)),
        data(Operand(columns.data(), cells.rows, cells.cols, scaling.row_factors)) {}

  std::vector<Column> columns;
  DenseData data;
};

struct ByObservations {
  ByObservations(const DenseCells& stored, const Scaling& scaling)
      : standard(std::vector<Column>(scaling.columns, scaling.columns + stored.rows)),
        observations(stored.columns),
        data(Operand::of_observations(observations.data(), stored.cols, standard)) {
    for (size_t i = 0; scaling.row_factors != nullptr && i < stored.cols; ++i) {
      observations[i].factor = scaling.row_factors[i];
    }
  }

  RowStandard standard;
  std::vector<Column> observations;
  DenseData data;
};

// Transposes a tile at a time, in cache, and merges the statistics of its columns into `sums`.
void summarise_stored_rows(const DenseCells& stored, Range observations, Range variables,
                           const Counted& counted, ColumnStatistics* sums) {
  constexpr size_t kSide = 256;
  // A spare line puts the tile's columns in different cache sets.
  const size_t stride = std::min(kSide, round_up(observations.size(), 8)) | 8U;
  const Buffer buffer(stride * kSide);
  for (size_t first = observations.begin; first < observations.end; first += kSide) {
    const Range rows = observations.from(first, kSide);
    for (size_t variable = variables.begin; variable < variables.end; variable += kSide) {
      const Range cols = variables.from(variable, kSide);
      const View tile{buffer.data(), rows.size(), cols.size(), stride};
      copy_cells(stored.operand().t().block(rows, cols), tile);
      for (size_t j = 0; j < cols.size(); ++j) {
        sums[variable + j].merge(summarise({&tile(0, j)}, rows.size(), counted.from(first)));
      }
      checkpoint();
    }
  }
}

}  // namespace

double DenseCells::bytes() const {
  double row_bytes = 0;
  for (const Column& column : columns) {
    const double number_bytes = column.is_integer ? sizeof(int) : sizeof(double);
    row_bytes += column.is_calls ? 0.25 : number_bytes;
  }
  return row_bytes * static_cast<double>(rows);
}

std::vector<ColumnStatistics> DenseCells::statistics(const Counted& counted) const {
  std::vector<ColumnStatistics> result(cols);
  parallel_ranges({0, cols}, 30 * cell_count(*this), [&](Range part) {
    for (size_t col = part.begin; col < part.end; ++col) {
      result[col] = summarise(columns[col], rows, counted);
    }
  });
  return result;
}

void DenseCells::for_each_non_finite(const CellVisitor& visit) const {
  for (size_t col = 0; col < cols; ++col) {
    const Column column = columns[col];
    for (size_t row = 0; row < rows; ++row) {
      if (!std::isfinite(column.cell(row))) visit(row, col, column.cell(row));
    }
  }
}

std::shared_ptr<const Data> DenseCells::standardise(const Scaling& scaling) const {
  return make_data<ByVariables>(*this, scaling);
}

// The threads divide the variables or, where those are few, the observations.
std::vector<ColumnStatistics> TransposedCells::statistics(const Counted& counted) const {
  const size_t parts = threads_for(100 * cell_count(*this));
  const size_t bands = cols < 1024 * parts ? parts : 1;
  std::vector<ColumnStatistics> sums(bands * cols);
  parallel_for(parts, parts, [&](size_t part) {
    summarise_stored_rows(stored_, Range{0, rows}.part(part % bands, bands),
                          Range{0, cols}.part(part / bands, parts / bands), counted,
                          sums.data() + part % bands * cols);
  });
  for (size_t i = cols; i < sums.size(); ++i) sums[i % cols].merge(sums[i]);
  sums.resize(cols);
  return sums;
}

void TransposedCells::for_each_non_finite(const CellVisitor& visit) const {
  stored_.for_each_non_finite([&](size_t variable, size_t observation, double value) {
    visit(observation, variable, value);
  });
}

std::shared_ptr<const Data> TransposedCells::standardise(const Scaling& scaling) const {
  return make_data<ByObservations>(stored_, scaling);
}

}  // namespace princax
