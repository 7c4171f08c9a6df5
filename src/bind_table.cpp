// The bindings that look over a table before it is fitted, or move its rows.
#include <numeric>

#include "data/gaps.h"
#include "data/sparse_cells.h"
#include "r_call.h"
#include "r_objects.h"
#include "runtime/threads.h"

namespace princax {
namespace {

Rcpp::List summarise_table(SEXP r_cells, SEXP weights, bool fills_gaps) {
  const auto cells = read_cells(r_cells);
  const Counted counted{read_optional(weights, cells->rows, "weights"), fills_gaps};
  return list_statistics(cells->statistics(counted), counted, cells->rows);
}

// Unlike those of filled gaps, the spreads are not lowered by the missing cells.
Rcpp::List summarise_observed(SEXP r_cells, SEXP r_weights) {
  const auto cells = read_cells(r_cells);
  const double* weights = read_optional(r_weights, cells->rows, "weights");
  return list_statistics(cells->statistics({weights, true}), {weights, false}, cells->rows);
}

// The runs between the omitted rows are copied whole, which is several times as quick as R's `[`.
Rcpp::RObject without_rows(ConstView matrix, std::vector<R_xlen_t> omitted, SEXP row_names,
                           SEXP column_names) {
  omitted.insert(omitted.begin(), 0);
  omitted.push_back(static_cast<R_xlen_t>(matrix.rows) + 1);
  if (std::adjacent_find(omitted.begin(), omitted.end(), std::greater_equal<>()) != omitted.end()) {
    throw princax_error("The omitted rows must be rows of the matrix, in order.");
  }
  const RMatrix kept(matrix.rows + 2 - omitted.size(), matrix.cols, row_names, column_names);
  const double operations = 100 * static_cast<double>(matrix.rows * matrix.cols);
  parallel_ranges({0, matrix.cols}, operations, [&](Range columns) {
    for (size_t j = columns.begin; j < columns.end; ++j) {
      const double* from = matrix.cells + j * matrix.rows;
      double* to = kept.cells.cells + j * kept.cells.rows;
      for (size_t i = 1; i < omitted.size(); ++i) {
        to = std::copy(from + omitted[i - 1], from + omitted[i] - 1, to);
      }
    }
  });
  return kept.object;
}

// A dgCMatrix, and where its first cell lies in a larger one.
struct SparseBlock {
  Compressed matrix;
  size_t row;
  size_t col;
};

Compressed read_by_columns(SEXP block) {
  const auto cells = read_cells(block);
  const auto* sparse = dynamic_cast<const SparseCells*>(cells.get());
  if (sparse == nullptr || sparse->lines_are_rows || sparse->matrix.values.cells == nullptr ||
      sparse->matrix.values.is_integer) {
    throw princax_error("A block is no sparse matrix of doubles. Build the data again.");
  }
  return sparse->matrix;
}

// The slots of rbind() or cbind() of the blocks, in one copy. Matrix would bind pair by pair.
Rcpp::List bind_sparse(SEXP r_blocks, bool by_rows) {
  std::vector<SparseBlock> blocks;
  size_t rows = 0;
  size_t cols = 0;
  size_t entries = 0;
  for (R_xlen_t b = 0; b < Rf_xlength(r_blocks); ++b) {
    const Compressed matrix = read_by_columns(VECTOR_ELT(r_blocks, b));
    blocks.push_back({matrix, by_rows ? rows : 0, by_rows ? 0 : cols});
    rows = std::max(rows, blocks.back().row + matrix.line_length);
    cols = std::max(cols, blocks.back().col + matrix.lines);
    entries += static_cast<size_t>(matrix.starts[matrix.lines]);
  }
  if (std::max({rows, cols, entries}) > INT_MAX) {
    throw princax_error("The rows are too many for one sparse matrix. Give fewer rows or columns.");
  }
  Rcpp::IntegerVector starts(cols + 1);
  for (const auto& [matrix, row, col] : blocks) {
    int* counts = starts.begin() + col + 1;
    for (size_t j = 0; j < matrix.lines; ++j) counts[j] += matrix.starts[j + 1] - matrix.starts[j];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Rcpp::IntegerVector r_positions(Rcpp::no_init(static_cast<R_xlen_t>(entries)));
  Rcpp::NumericVector r_values = new_vector(entries);
  int* const positions = r_positions.begin();
  double* const values = r_values.begin();
  prefer_large_pages(positions, entries * sizeof(int));
  std::vector<int> next(starts.begin(), starts.end());
  parallel_ranges({0, cols}, 200 * static_cast<double>(entries), [&](Range part) {
    for (const auto& [matrix, row, col] : blocks) {
      const auto* cells = static_cast<const double*>(matrix.values.cells);
      for (size_t j = std::max(part.begin, col); j < std::min(part.end, col + matrix.lines); ++j) {
        int to = next[j];
        for (int from = matrix.starts[j - col]; from < matrix.starts[j - col + 1]; ++from, ++to) {
          positions[to] = matrix.positions[from] + static_cast<int>(row);
          values[to] = cells[from];
        }
        next[j] = to;
      }
    }
  });
  return Rcpp::List::create(Rcpp::Named("i") = r_positions, Rcpp::Named("p") = starts,
                            Rcpp::Named("x") = r_values,
                            Rcpp::Named("Dim") = Rcpp::IntegerVector::create(rows, cols));
}

// As R's which().
std::vector<int> which(const std::vector<bool>& flags) {
  std::vector<int> positions;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i]) positions.push_back(static_cast<int>(i + 1));
  }
  return positions;
}

Rcpp::List list_gaps(SEXP r_cells, SEXP weights) {
  const auto cells = read_cells(r_cells);
  const Gaps gaps = find_gaps(*cells, read_optional(weights, cells->rows, "weights"));
  std::vector<int> infinite;
  if (gaps.infinite) {
    infinite = {static_cast<int>(gaps.infinite->first + 1),
                static_cast<int>(gaps.infinite->second + 1)};
  }
  return Rcpp::List::create(Rcpp::Named("rows") = which(gaps.in_row),
                            Rcpp::Named("columns") = which(gaps.in_column),
                            Rcpp::Named("infinite") = infinite);
}

}  // namespace

Rcpp::List list_statistics(std::vector<ColumnStatistics> columns, const Counted& counted,
                           size_t rows) {
  std::vector<int> empty;
  const double total = counted.skips_gaps ? total_weight(counted, rows).value() : 0;
  for (size_t col = 0; total > 0 && col < columns.size(); ++col) {
    // A gap that takes its column's mean adds weight and no squares.
    columns[col].spread *= std::sqrt(columns[col].weight / total);
    if (columns[col].weight == 0) empty.push_back(static_cast<int>(col + 1));
  }
  const auto collect = [&](double ColumnStatistics::*member) {
    Rcpp::NumericVector values = new_vector(columns.size());
    std::transform(columns.begin(), columns.end(), values.begin(), std::mem_fn(member));
    return values;
  };
  Rcpp::List result =
      Rcpp::List::create(Rcpp::Named("mean") = collect(&ColumnStatistics::mean),
                         Rcpp::Named("mean_low") = collect(&ColumnStatistics::mean_low),
                         Rcpp::Named("spread") = collect(&ColumnStatistics::spread));
  if (counted.skips_gaps) result["empty"] = empty;
  return result;
}

}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_statistics(SEXP cells, SEXP weights, bool fills_gaps = false) {
  return princax::call_from_r([&] { return princax::summarise_table(cells, weights, fills_gaps); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_gaps(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::list_gaps(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_observed_statistics(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::summarise_observed(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_without_rows(SEXP matrix, const std::vector<int>& omitted, SEXP row_names,
                               SEXP column_names) {
  return princax::call_from_r([&] {
    return princax::without_rows(princax::read_matrix(matrix, "x"),
                                 {omitted.begin(), omitted.end()}, row_names, column_names);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_bind_sparse(SEXP blocks, bool by_rows) {
  return princax::call_from_r([&] { return princax::bind_sparse(blocks, by_rows); });
}
