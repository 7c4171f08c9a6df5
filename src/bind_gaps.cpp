// The bindings for tables with gaps.
#include "r_call.h"
#include "r_objects.h"
#include "solvers/completion.h"
#include "solvers/orthonormal.h"
#include "solvers/partial_rows.h"

namespace princax {
namespace {

arma::mat copy_matrix(SEXP matrix, const char* name) {
  const ConstView cells = read_matrix(matrix, name);
  return {cells.cells, cells.rows, cells.cols};
}

arma::vec copy_vector(SEXP vector, size_t length, const char* name) {
  const double* values = read_optional(vector, length, name);
  return values == nullptr ? arma::vec(length, arma::fill::zeros) : arma::vec(values, length);
}

Rcpp::RObject r_matrix(const arma::mat& matrix) {
  const RMatrix result(matrix.n_rows, matrix.n_cols, R_NilValue, R_NilValue);
  std::copy(matrix.begin(), matrix.end(), result.cells.cells);
  return result.object;
}

Rcpp::NumericVector r_vector(const arma::vec& vector) { return {vector.begin(), vector.end()}; }

// Each column's weighted mean over its observed cells, and the share of the weight that they hold.
// A running mean needs no sum that could overflow, and is exact for a constant column.
Rcpp::List observed_means(SEXP r_cells, SEXP r_weights) {
  const ConstView cells = read_matrix(r_cells, "x");
  const arma::vec weights = copy_vector(r_weights, cells.rows, "weights");
  arma::vec means(cells.cols);
  arma::vec seen(cells.cols);
  for (size_t j = 0; j < cells.cols; ++j) {
    double mean = 0;
    double weight = 0;
    for (size_t i = 0; i < cells.rows; ++i) {
      if (std::isnan(cells(i, j))) continue;
      weight += weights[i];
      mean += (cells(i, j) - mean) * (weights[i] / weight);
    }
    means[j] = mean;
    seen[j] = weight;
  }
  return Rcpp::List::create(Rcpp::Named("mean") = r_vector(means),
                            Rcpp::Named("share") = r_vector(seen / arma::accu(weights)));
}

Rcpp::List fit_model(SEXP problem, SEXP r_start, double tolerance) {
  const ConstView cells = read_matrix(field(problem, "cells"), "x");
  const GappedTable table{cells, copy_vector(field(problem, "weights"), cells.rows, "weights"),
                          Rcpp::as<bool>(field(problem, "has_means"))};
  LowRankModel start;
  start.loadings = copy_matrix(field(r_start, "loadings"), "loadings");
  start.means = copy_vector(field(r_start, "means"), cells.cols, "means");
  start.noise = Rcpp::as<double>(field(r_start, "noise"));
  const LowRankModel model = fit_observed_cells(table, start, tolerance);
  return Rcpp::List::create(Rcpp::Named("scores") = r_matrix(model.scores),
                            Rcpp::Named("loadings") = r_matrix(model.loadings),
                            Rcpp::Named("means") = r_vector(model.means),
                            Rcpp::Named("noise") = model.noise,
                            Rcpp::Named("settled") = model.settled);
}

Rcpp::List project_rows(SEXP rows, SEXP r_axes, SEXP sdev, double noise, size_t k) {
  const arma::mat axes = copy_matrix(r_axes, "rotation");
  const GapFiller filler(axes, copy_vector(sdev, axes.n_cols, "sdev"), noise, k);
  const PartialProjection projected = project_partial_rows(copy_matrix(rows, "newdata"), filler);
  return Rcpp::List::create(Rcpp::Named("x") = r_matrix(projected.scores),
                            Rcpp::Named("residual_norm") = r_vector(projected.residual_norm));
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_observed_means(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::observed_means(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_observed_cells(SEXP problem, SEXP start, double tolerance, SEXP progress) {
  return princax::call_from_r([&] { return princax::fit_model(problem, start, tolerance); },
                              progress);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_project_partial_rows(SEXP rows, SEXP axes, SEXP sdev, double noise, size_t k) {
  return princax::call_from_r([&] { return princax::project_rows(rows, axes, sdev, noise, k); });
}

// Numbers between -1 and 1 that look random and are the same in every call.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_fixed_draws(size_t count) {
  Rcpp::NumericVector draws = princax::new_vector(count);
  princax::Random().fill({draws.begin(), count, 1, count});
  return draws;
}

// The table, its completed and standardised copies, and the model's three work tables.
// [[Rcpp::export(rng = false)]]
void cpp_require_room_to_impute(double rows, double cols) {
  princax::require_memory(8 * sizeof(double) * rows * cols,
                          "Filling gaps takes several dense copies of the table. Use fewer rows "
                          "or columns.");
}
