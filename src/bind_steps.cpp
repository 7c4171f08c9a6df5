// The bindings for single steps: the lesson's routines and a plain product.
#include <cstdint>
#include <cstring>

#include "data/symmetry.h"
#include "data/units.h"
#include "kernels/cpu.h"
#include "r_call.h"
#include "r_objects.h"
#include "runtime/serial_blas.h"
#include "solvers/lesson.h"
#include "solvers/products.h"
#include "solvers/solve.h"
#include "solvers/symmetric.h"

namespace princax {
namespace {

void divide(View cells, double divisor) {
  if (divisor != 1) arma::mat(cells.cells, cells.rows, cells.cols, false, true) /= divisor;
}

Rcpp::RObject center_columns(SEXP table, SEXP r_standard) {
  const auto cells = read_cells(field(table, "cells"));
  const RMatrix centred(cells->rows, cells->cols, field(table, "row_names"), field(table, "names"));
  const Standard standard = read_standard(r_standard, *cells, table);
  if (const std::optional<arma::mat> x0 = center_by_lesson({*cells, standard})) {
    copy_cells(view(*x0), centred.cells);
  } else {
    const Standardised standardised(*cells, standard, nullptr);
    standardised.data().copy_to(centred.cells);
    divide(centred.cells, standardised.unit());
  }
  Rf_setAttrib(centred.object, Rf_install("center"), field(r_standard, "center"));
  return centred.object;
}

Rcpp::RObject covariance(SEXP table, SEXP r_standard) {
  const auto cells = read_cells(field(table, "cells"));
  const RMatrix result(cells->cols, cells->cols, field(table, "names"), field(table, "names"));
  Standard standard = read_standard(r_standard, *cells, table);
  if (const std::optional<arma::mat> x0 = center_by_lesson({*cells, standard})) {
    const SerialBlas serial;
    const arma::mat plain = lesson::covariance(*x0);
    copy_cells(view(plain), result.cells);
    return result.object;
  }
  // Each column is read in a unit near its own spread, so that its products do not vanish.
  std::vector<double> units(cells->cols, 1);
  for (size_t j = 0; j < cells->cols; ++j) units[j] /= unit_for(standard.sdev[j]);
  standard.scale = units.data();
  Standardised(*cells, standard, nullptr).data().cross(result.cells);
  const auto divisor = static_cast<double>(cells->rows - 1);
  for (size_t j = 0; j < cells->cols; ++j) {
    for (size_t i = 0; i < cells->cols; ++i) {
      result.cells(i, j) = result.cells(i, j) / divisor * (units[i] * units[j]);
    }
  }
  return result.object;
}

Rcpp::List largest_eigenpairs(SEXP r_matrix, size_t k, SEXP names) {
  const DenseCells cells = read_dense(r_matrix);
  const size_t size = cells.cols;
  require_memory(8 * std::pow(static_cast<double>(size), 2) * (2 * k > size ? 4 : 2.5),
                 "Ask for a smaller `k`.");
  // R's own memory serves, unless the cells are integers or their squares would leave the range.
  const bool is_double = !cells.columns[0].is_integer;
  arma::mat matrix =
      is_double ? arma::mat(REAL(r_matrix), size, size, false, true) : uninitialised(size, size);
  if (!is_double) copy_cells(cells.operand(), view(matrix));
  const double largest = check_symmetric(view(matrix).read_only());
  const double unit = unit_for(largest, 100);
  const auto solve = [&](const arma::mat& scaled) {
    const SerialBlas serial;
    return is_lesson_size(size, size) ? lesson::eigen_sym(scaled)
                                      : eigen_sym(Symmetric(scaled), {k});
  };
  const std::optional<Eigenpairs> pairs = unit == 1 ? solve(matrix) : solve(matrix * unit);
  if (!pairs)
    throw princax_error("The eigenvalues of `x` did not converge. Check it for extreme values.");
  const RMatrix vectors(size, k, names, R_NilValue);
  copy_cells(view(pairs->vectors).col_block({0, k}), vectors.cells);
  fix_signs(vectors.cells);
  const arma::vec values = pairs->values.head(k) / unit;
  return Rcpp::List::create(
      Rcpp::Named("values") = Rcpp::NumericVector(values.begin(), values.end()),
      Rcpp::Named("vectors") = vectors.object);
}

Rcpp::RObject multiply_matrices(SEXP r_a, SEXP r_b, bool transpose_a, bool transpose_b) {
  const DenseCells a_cells = read_dense(r_a);
  const DenseCells b_cells = read_dense(r_b);
  const Operand a = transpose_a ? a_cells.operand().t() : a_cells.operand();
  const Operand b = transpose_b ? b_cells.operand().t() : b_cells.operand();
  if (a.cols() != b.rows()) throw princax_error("The matrices' sizes do not allow a product.");
  const RMatrix result(a.rows(), b.cols(), R_NilValue, R_NilValue);
  multiply(a, b, result.cells);
  return result.object;
}

}  // namespace
}  // namespace princax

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

// The sign that the sign rule gives each column.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_leading_signs(arma::mat axes) {
  const arma::vec signs =
      princax::call_from_r([&] { return princax::fix_signs(princax::view(axes)); });
  return {signs.begin(), signs.end()};
}

// The lesson's steps and nothing else, which the tests hold every path to.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lesson(const arma::mat& x) {
  const princax::SerialBlas serial;
  const arma::mat centred = princax::lesson::center_columns(x);
  const arma::mat covariance = princax::lesson::covariance(centred);
  const princax::Eigenpairs pairs = princax::lesson::eigen_sym(covariance).value();
  return Rcpp::List::create(
      Rcpp::Named("centred") = centred, Rcpp::Named("covariance") = covariance,
      Rcpp::Named("values") = pairs.values, Rcpp::Named("vectors") = pairs.vectors);
}

// [[Rcpp::export(rng = false)]]
void cpp_use_lesson(bool is_used) { princax::use_lesson(is_used); }

// Armadillo's own product, which the tests hold the kernels to.
// [[Rcpp::export(rng = false)]]
arma::mat cpp_plain_product(const arma::mat& a, const arma::mat& b) { return a * b; }

// Which columns are bare numeric vectors of this length. A frame may have 100,000 of them.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_is_bare_numeric(const Rcpp::List& columns, R_xlen_t length) {
  Rcpp::LogicalVector is_bare(columns.size());
  std::transform(columns.begin(), columns.end(), is_bare.begin(), [length](SEXP column) {
    return Rf_isNumeric(column) != FALSE && Rf_isObject(column) == FALSE &&
           Rf_isArray(column) == FALSE && Rf_xlength(column) == length;
  });
  return is_bare;
}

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
