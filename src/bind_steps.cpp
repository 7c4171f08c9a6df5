// The bindings for single steps: reading a table, the lesson's routines, and a plain product.
#include <cstdint>
#include <cstring>

#include "data/gaps.h"
#include "data/statistics.h"
#include "kernels/cpu.h"
#include "r_call.h"
#include "r_objects.h"
#include "solvers/products.h"
#include "solvers/solve.h"
#include "solvers/symmetric.h"

namespace princax {
namespace {

Rcpp::List summarise(SEXP r_cells, SEXP weights) {
  const Cells cells = read_cells(r_cells);
  const std::vector<ColumnStatistics> columns =
      column_statistics(cells, read_optional(weights, cells.rows, "weights"));
  const auto collect = [&](double ColumnStatistics::*member) {
    Rcpp::NumericVector values = new_vector(columns.size());
    std::transform(columns.begin(), columns.end(), values.begin(), std::mem_fn(member));
    return values;
  };
  return Rcpp::List::create(Rcpp::Named("mean") = collect(&ColumnStatistics::mean),
                            Rcpp::Named("mean_low") = collect(&ColumnStatistics::mean_low),
                            Rcpp::Named("spread") = collect(&ColumnStatistics::spread));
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
  const Cells cells = read_cells(r_cells);
  const Gaps gaps = find_gaps(cells, read_optional(weights, cells.rows, "weights"));
  std::vector<int> infinite;
  if (gaps.infinite) {
    infinite = {static_cast<int>(gaps.infinite->first + 1),
                static_cast<int>(gaps.infinite->second + 1)};
  }
  return Rcpp::List::create(Rcpp::Named("rows") = which(gaps.in_row),
                            Rcpp::Named("columns") = which(gaps.in_column),
                            Rcpp::Named("infinite") = infinite);
}

void divide(View cells, double divisor) {
  if (divisor != 1) arma::mat(cells.cells, cells.rows, cells.cols, false, true) /= divisor;
}

Rcpp::RObject center_columns(SEXP table, SEXP standard) {
  const Cells cells = read_cells(field(table, "cells"));
  const RMatrix centred(cells.rows, cells.cols, field(table, "row_names"), field(table, "names"));
  const Standardised standardised(cells, read_standard(standard, cells.cols), nullptr);
  standardised.data().copy_to(centred.cells);
  divide(centred.cells, standardised.unit());
  return centred.object;
}

// Each column is read in a unit near its own spread, so no column's products vanish beside
// another's.
Rcpp::RObject covariance(SEXP table, SEXP r_standard) {
  const Cells cells = read_cells(field(table, "cells"));
  const RMatrix result(cells.cols, cells.cols, field(table, "names"), field(table, "names"));
  Standard standard = read_standard(r_standard, cells.cols);
  std::vector<double> units(cells.cols, 1);
  for (size_t j = 0; j < cells.cols; ++j) {
    if (standard.sdev[j] > 0) units[j] = std::ldexp(1.0, std::ilogb(standard.sdev[j]));
  }
  standard.scale = units.data();
  Standardised(cells, standard, nullptr).data().cross(result.cells);
  const auto divisor = static_cast<double>(cells.rows - 1);
  for (size_t j = 0; j < cells.cols; ++j) {
    for (size_t i = 0; i < cells.cols; ++i) {
      result.cells(i, j) = result.cells(i, j) / divisor * (units[i] * units[j]);
    }
  }
  return result.object;
}

// Scales the matrix by a power of two to about 1, evens out rounding between its halves, and
// returns that power.
double prepare_symmetric(arma::mat& matrix) {
  if (!matrix.is_finite()) {
    throw princax_error("`x` has missing or infinite values. Correct them first.");
  }
  const double largest = std::max(matrix.max(), -matrix.min());
  const double unit =
      largest == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1000, 1000));
  constexpr size_t kStrip = 16;
  for (size_t first = 0; first < matrix.n_cols; first += kStrip) {
    for (size_t i = first; i < matrix.n_rows; ++i) {
      for (size_t j = first; j <= i && j < first + kStrip; ++j) {
        const double lower = matrix.at(i, j) * unit;
        const double upper = matrix.at(j, i) * unit;
        if (std::abs(lower - upper) > 1e-10 * largest * unit) {
          throw princax_error("`x` must be symmetric, but differs from its transpose in row " +
                              std::to_string(i + 1) + ", column " + std::to_string(j + 1) + ".");
        }
        matrix.at(i, j) = matrix.at(j, i) = (lower + upper) / 2;
      }
    }
  }
  return unit;
}

Rcpp::List largest_eigenpairs(SEXP r_matrix, size_t k, SEXP names) {
  const Cells cells = read_cells(r_matrix);
  require_memory(8 * cells.stored_count() * (2 * k > cells.cols ? 5 : 2), "Ask for a smaller `k`.");
  arma::mat matrix = uninitialised(cells.rows, cells.cols);
  copy_cells({cells.columns.data(), cells.rows, cells.cols, nullptr}, view(matrix));
  const double unit = prepare_symmetric(matrix);
  const std::optional<Eigenpairs> pairs = eigen_sym(std::move(matrix), {k});
  if (!pairs) throw princax_error("LAPACK did not converge. Try another BLAS library.");
  const RMatrix vectors(cells.rows, k, names, R_NilValue);
  copy_cells(view(pairs->vectors).col_block({0, k}), vectors.cells);
  fix_signs(vectors.cells);
  const arma::vec values = pairs->values.head(k) / unit;
  return Rcpp::List::create(
      Rcpp::Named("values") = Rcpp::NumericVector(values.begin(), values.end()),
      Rcpp::Named("vectors") = vectors.object);
}

Rcpp::RObject multiply_matrices(SEXP r_a, SEXP r_b, bool transpose_a, bool transpose_b) {
  const auto operand = [](const Cells& cells, bool transpose) {
    const Operand whole(cells.columns.data(), cells.rows, cells.columns.size(), nullptr);
    return transpose ? whole.t() : whole;
  };
  const Cells a_cells = read_cells(r_a);
  const Cells b_cells = read_cells(r_b);
  const Operand a = operand(a_cells, transpose_a);
  const Operand b = operand(b_cells, transpose_b);
  if (a.cols() != b.rows()) throw princax_error("The matrices' sizes do not allow a product.");
  const RMatrix result(a.rows(), b.cols(), R_NilValue, R_NilValue);
  multiply(a, b, result.cells);
  return result.object;
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_statistics(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::summarise(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_gaps(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::list_gaps(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_center_columns(SEXP table, SEXP standard) {
  return princax::call_from_r([&] { return princax::center_columns(table, standard); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_covariance(SEXP table, SEXP standard) {
  return princax::call_from_r([&] { return princax::covariance(table, standard); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_eigen_sym(SEXP matrix, size_t k, SEXP names) {
  return princax::call_from_r([&] { return princax::largest_eigenpairs(matrix, k, names); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_product(SEXP a, SEXP b, bool transpose_a = false, bool transpose_b = false) {
  return princax::call_from_r(
      [&] { return princax::multiply_matrices(a, b, transpose_a, transpose_b); });
}

// Armadillo's own product, which the tests hold the kernels to.
// [[Rcpp::export(rng = false)]]
arma::mat cpp_plain_product(const arma::mat& a, const arma::mat& b) { return a * b; }

// bit64 keeps each integer's bits in a double, with the smallest integer as NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector integer64_to_double(const Rcpp::NumericVector& bits) {
  Rcpp::NumericVector values = Rcpp::clone(bits);
  values.attr("class") = R_NilValue;
  for (double& value : values) {
    std::int64_t integer = 0;
    std::memcpy(&integer, &value, sizeof integer);
    value = integer == INT64_MIN ? NA_REAL : static_cast<double>(integer);
  }
  return values;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_cpu_paths() { return princax::cpu_path_names(); }

// [[Rcpp::export(rng = false)]]
void cpp_use_cpu_path(const std::string& name) { princax::choose_cpu_path(name); }

// [[Rcpp::export(rng = false)]]
void cpp_set_tuned_blas(bool is_tuned) { princax::set_tuned_blas(is_tuned); }
