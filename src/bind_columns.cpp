// The bindings that relate a table's columns to other things: conditions, and a fit's scores.
#include "r_call.h"
#include "r_objects.h"
#include "solvers/orthonormal.h"
#include "solvers/products.h"

namespace princax {
namespace {

template <class Work>
auto with_weighted_data(SEXP table, SEXP standard, SEXP weights, Work work) {
  return call_from_r([&] {
    const auto cells = read_cells(field(table, "cells"));
    return work(Standardised(*cells, read_standard(standard, *cells, table),
                             read_optional(weights, cells->rows, "weights")));
  });
}

Rcpp::RObject condition_effects(const Standardised& cells) {
  const std::optional<Design>& design = cells.design();
  if (!design) throw princax_error("There is no `condition` to remove.");
  require_memory(16 * static_cast<double>(cells.data().cols() * design->cols()),
                 "Give a `condition` with fewer levels.");
  const RMatrix effects(cells.data().cols(), design->cols(), R_NilValue, R_NilValue);
  regress(cells.data(), *design, effects.cells);
  arma::mat(effects.cells.cells, effects.cells.rows, effects.cells.cols, false, true) /=
      cells.unit();
  return effects.object;
}

Rcpp::RObject inner_products(const Standardised& cells, ConstView b) {
  const Data& data = cells.data();
  if (b.rows != data.rows()) throw princax_error("The scores do not match the rows. Fit again.");
  const RMatrix out(data.cols(), b.cols, R_NilValue, R_NilValue);
  sum_over_panels(data, b.cols, out.cells, [&](const Data& panel, Range rows, View sum) {
    panel.transposed()->times(b.row_block(rows), sum, Write::kAdd, nullptr);
  });
  arma::mat(out.cells.cells, data.cols(), b.cols, false, true) /= cells.unit();
  return out.object;
}

std::vector<double> column_norms(const Standardised& cells) {
  std::vector<double> norms(cells.data().cols());
  for_each_tile(cells.data(), [&](View tile, Range /*rows*/, Range cols) {
    for (size_t j = 0; j < tile.cols; ++j) {
      const arma::vec column(&tile(0, j), tile.rows, false, true);
      norms[cols.begin + j] += arma::dot(column, column);
    }
  });
  for (double& norm : norms) norm = std::sqrt(norm) / cells.unit();
  return norms;
}

// For any v and C = A' A, the largest eigenvalue is at least |C v|^2 / (v' C v).
double least_norm(const Standardised& cells) {
  arma::mat probes = uninitialised(cells.data().cols(), 8);
  Random().fill(view(probes));
  const arma::mat images = cross_times(cells.data(), probes);
  const arma::rowvec bounds = arma::sum(arma::square(images)) / arma::sum(images % probes);
  return std::sqrt(bounds.max()) / cells.unit();
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_condition_effects(SEXP table, SEXP standard, SEXP weights) {
  return princax::with_weighted_data(table, standard, weights, princax::condition_effects);
}

// A' b, where the rows of A carry the roots of the weights.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_inner_products(SEXP table, SEXP standard, SEXP weights, SEXP b) {
  return princax::with_weighted_data(table, standard, weights, [b](const princax::Standardised& a) {
    return princax::inner_products(a, princax::read_matrix(b, "scores"));
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_column_norms(SEXP table, SEXP standard, SEXP weights) {
  return princax::with_weighted_data(table, standard, weights, princax::column_norms);
}

// A lower bound on the largest singular value, from one pass over the data.
// [[Rcpp::export(rng = false)]]
double cpp_least_norm(SEXP table, SEXP standard, SEXP weights) {
  return princax::with_weighted_data(table, standard, weights, princax::least_norm);
}
