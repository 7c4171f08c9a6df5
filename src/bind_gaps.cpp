// The bindings for tables with gaps.
#include "r_call.h"
#include "r_objects.h"
#include "runtime/serial_blas.h"
#include "runtime/threads.h"
#include "solvers/gaps_distances.h"
#include "solvers/gaps_expected.h"
#include "solvers/orthonormal.h"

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

GappedTable read_problem(SEXP problem) {
  const ConstView cells = read_matrix(field(problem, "cells"), "x");
  return {cells, copy_vector(field(problem, "weights"), cells.rows, "weights"),
          Rcpp::as<bool>(field(problem, "has_means"))};
}

Components read_components(SEXP model, size_t columns) {
  const arma::mat axes = copy_matrix(field(model, "axes"), "rotation");
  const Components components{axes, copy_vector(field(model, "sdev"), axes.n_cols, "sdev"),
                              copy_vector(field(model, "column_sdev"), columns, "column_sdev"),
                              copy_vector(field(model, "df"), 1, "n")[0]};
  if (axes.n_rows != columns || axes.n_cols > columns || !axes.is_finite() ||
      !components.sdev.is_finite() || !components.column_sdev.is_finite()) {
    throw princax_error("The fit's axes do not match the data's columns. Fit again.");
  }
  return components;
}

Rcpp::RObject fit_model(SEXP problem, SEXP r_start, double tolerance, bool only_exact) {
  const GappedTable table = read_problem(problem);
  LowRankModel start;
  start.loadings = copy_matrix(field(r_start, "loadings"), "loadings");
  start.means = copy_vector(field(r_start, "means"), table.cells.cols, "means");
  start.noise = copy_vector(field(r_start, "noise"), table.cells.cols, "noise");
  const std::optional<LowRankModel> found = fit_observed_cells(table, start, tolerance, only_exact);
  if (!found) return R_NilValue;
  const LowRankModel& model = *found;
  return Rcpp::wrap(Rcpp::List::create(
      Rcpp::Named("scores") = r_matrix(model.scores),
      Rcpp::Named("loadings") = r_matrix(model.loadings),
      Rcpp::Named("means") = r_vector(model.means), Rcpp::Named("noise") = r_vector(model.noise),
      Rcpp::Named("loading_variance") = r_vector(model.loading_variance),
      Rcpp::Named("settled") = model.settled));
}

Rcpp::List expect_table(SEXP problem, SEXP model) {
  const SerialBlas serial;
  const GappedTable table = read_problem(problem);
  const size_t d = table.cells.cols;
  const ExpectedTable expected = expected_table(table, read_components(model, d),
                                                copy_vector(field(model, "center"), d, "center"));
  const double weight = arma::accu(table.weights);
  const arma::rowvec squares = arma::sum(arma::square(expected.root));
  return Rcpp::List::create(
      Rcpp::Named("values") = r_vector(expected.values),
      Rcpp::Named("root") = r_matrix(expected.root),
      Rcpp::Named("added") =
          r_vector(arma::clamp(squares - expected.completed_squares, 0, INFINITY).t() / weight));
}

Rcpp::RObject fill_rows(SEXP r_rows, SEXP model) {
  const SerialBlas serial;
  arma::mat completed = copy_matrix(r_rows, "newdata");
  const size_t d = completed.n_cols;
  const arma::vec center = copy_vector(field(model, "center"), d, "center");
  arma::mat rows = completed.t().eval().each_col() - center;
  fill_gaps(read_components(model, d), rows);
  for (size_t j = 0; j < d; ++j) {
    for (size_t i = 0; i < completed.n_rows; ++i) {
      if (std::isnan(completed.at(i, j))) completed.at(i, j) = rows.at(j, i) + center[j];
    }
  }
  return r_matrix(completed);
}

// A row of ChiSquare's fields for T2 and Q: first for a complete row, then for each of `count` rows
// whose gaps are at these positions: all the row numbers, then all the column numbers.
Rcpp::RObject distance_laws(const Rcpp::IntegerVector& positions, size_t count, SEXP fit, size_t k,
                            SEXP filler) {
  const SerialBlas serial;
  const size_t d = Rf_xlength(field(fit, "column_sdev"));
  std::vector<std::vector<arma::uword>> gaps(count + 1);
  const R_xlen_t cells = positions.size() / 2;
  for (R_xlen_t i = 0; i < cells; ++i) {
    const auto row = static_cast<size_t>(positions[i]);
    const auto column = static_cast<size_t>(positions[cells + i]);
    if (row < 1 || row > count || column < 1 || column > d) {
      throw princax_error("The fit's `imputed` cells lie outside its data. Fit again.");
    }
    gaps[row].push_back(column - 1);
  }
  Patterns patterns;
  for (size_t row = 0; row <= count; ++row) patterns[gaps[row]].push_back(row);

  const Distances distances(read_components(fit, d), k, read_components(filler, d));
  arma::mat laws(count + 1, 4);
  for (const auto& [pattern, members] : patterns) {
    checkpoint();
    const DistanceLaws law =
        pattern.empty() ? distances.complete() : distances.with_gaps(arma::uvec(pattern));
    for (const size_t row : members) laws.row(row) = {law.t2.mean, law.t2.df, law.q.mean, law.q.df};
  }
  return r_matrix(laws);
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_observed_means(SEXP cells, SEXP weights) {
  return princax::call_from_r([&] { return princax::observed_means(cells, weights); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fit_observed_cells(SEXP problem, SEXP start, double tolerance, SEXP progress,
                                     bool only_exact = false) {
  return princax::call_from_r(
      [&] { return princax::fit_model(problem, start, tolerance, only_exact); }, progress);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_expected_table(SEXP problem, SEXP model) {
  return princax::call_from_r([&] { return princax::expect_table(problem, model); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fill_gaps(SEXP rows, SEXP model) {
  return princax::call_from_r([&] { return princax::fill_rows(rows, model); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_distance_laws(SEXP positions, size_t count, SEXP fit, size_t k, SEXP filler) {
  return princax::call_from_r(
      [&] { return princax::distance_laws(positions, count, fit, k, filler); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_first_never_together(SEXP cells) {
  return princax::call_from_r([&] {
    const arma::uvec partners = princax::first_never_together(princax::read_matrix(cells, "x"));
    return princax::r_vector(arma::conv_to<arma::vec>::from(partners) + 1);
  });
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
