// The bindings for tables with gaps.
#include "r_call.h"
#include "r_objects.h"
#include "runtime/serial_blas.h"
#include "solvers/gaps_distances.h"
#include "solvers/gaps_expected.h"
#include "solvers/gaps_rank.h"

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

GappedTable read_problem(SEXP problem) {
  const ConstView cells = read_matrix(field(problem, "cells"), "x");
  return {cells, copy_vector(field(problem, "weights"), cells.rows, "weights"),
          Rcpp::as<bool>(field(problem, "has_means"))};
}

Components read_components(SEXP model, size_t columns) {
  const arma::mat axes = copy_matrix(field(model, "axes"), "rotation");
  Components components{axes, copy_vector(field(model, "sdev"), axes.n_cols, "sdev"),
                        copy_vector(field(model, "column_sdev"), columns, "column_sdev"),
                        copy_vector(field(model, "df"), 1, "n")[0]};
  if (axes.n_rows != columns || axes.n_cols > columns || !axes.is_finite() ||
      !components.sdev.is_finite() || !components.column_sdev.is_finite()) {
    throw princax_error("The fit's axes do not match the data's columns. Fit again.");
  }
  return components;
}

// The model sees only the columns that vary.
struct VaryingPart {
  explicit VaryingPart(SEXP problem)
      : table(read_problem(problem)),
        sdev(copy_vector(field(problem, "sdev"), table.cells.cols, "sdev")),
        columns(arma::find(sdev)) {
    if (columns.n_elem == sdev.n_elem) return;
    copy = arma::mat(table.cells.cells, table.cells.rows, table.cells.cols).cols(columns);
    table.cells = view(copy).read_only();
  }

  GappedTable table;
  arma::vec sdev;
  arma::uvec columns;
  arma::mat copy;
};

Rcpp::List cross_validated_rank(SEXP problem) {
  const VaryingPart part(problem);
  const size_t k = cross_validate(part.table, part.sdev(part.columns));
  return Rcpp::List::create(
      Rcpp::Named("k") = static_cast<int>(k),
      Rcpp::Named("is_capped") = k == kMostAutomaticRank && k < largest_model_rank(part.table));
}

Rcpp::List impute(SEXP problem, size_t rank) {
  const VaryingPart part(problem);
  const LowRankModel model = model_for_fit(part.table, rank > 0 ? rank : kMostAutomaticRank);
  const size_t d = part.sdev.n_elem;
  const size_t found = model.loadings.n_cols;
  Components components{arma::zeros(d, found), arma::ones(found), arma::zeros(d), HUGE_VAL};
  arma::vec means(d, arma::fill::zeros);
  means(part.columns) = model.means;
  components.axes.rows(part.columns) = model.loadings;
  // What is unknown of the loadings counts as noise.
  components.column_sdev(part.columns) =
      arma::sqrt(arma::sum(arma::square(model.loadings), 1) + model.noise + model.loading_variance);

  const SerialBlas serial;
  const ExpectedTable expected = expected_table(read_problem(problem), components, means);
  return Rcpp::List::create(Rcpp::Named("axes") = r_matrix(components.axes),
                            Rcpp::Named("column_sdev") = r_vector(components.column_sdev),
                            Rcpp::Named("means") = r_vector(means),
                            Rcpp::Named("settled") = model.settled,
                            Rcpp::Named("values") = r_vector(expected.values),
                            Rcpp::Named("root") = r_matrix(expected.root),
                            Rcpp::Named("added") = r_vector(expected.added_variances));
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

// `rows` holds each row's `q`, and `gaps`: all their row numbers, then all their column numbers.
std::vector<DistanceLaws> laws_of_rows(const Distances& distances, SEXP rows, size_t columns) {
  const Rcpp::IntegerVector positions(field(rows, "gaps"));
  std::vector<std::vector<arma::uword>> gaps(Rf_xlength(field(rows, "q")));
  const R_xlen_t cells = positions.size() / 2;
  for (R_xlen_t i = 0; i < cells; ++i) {
    const auto row = static_cast<size_t>(positions[i]) - 1;
    const auto column = static_cast<size_t>(positions[cells + i]) - 1;
    if (row >= gaps.size() || column >= columns) {
      throw princax_error("The fit's `imputed` cells lie outside its data. Fit again.");
    }
    gaps[row].push_back(column);
  }
  return distances.of_rows(gaps);
}

// What takes a value under one law to the value with the same tail probability under another.
double matching_factor(double value, const ChiSquare& from, const ChiSquare& to) {
  const bool is_unchanged = from.mean == to.mean && from.df == to.df;
  if (is_unchanged || !(value > 0) || !(from.mean > 1e-12 * to.mean)) return 1;
  const double tail = R::pchisq(value / from.mean * from.df, from.df, 0, 1);
  const double factor = R::qchisq(tail, to.df, 0, 1) / to.df * to.mean / value;
  return std::isfinite(factor) ? factor : 1;
}

// `own` are the fitted rows, which `rows` may be too.
Rcpp::List gap_factors(SEXP rows, SEXP own, SEXP fit, size_t k, SEXP filler) {
  const SerialBlas serial;
  const size_t d = Rf_xlength(field(fit, "column_sdev"));
  const Distances distances(read_components(fit, d), k, read_components(filler, d));
  const std::vector<DistanceLaws> laws = laws_of_rows(distances, rows, d);
  const std::vector<DistanceLaws> own_laws = own == rows ? laws : laws_of_rows(distances, own, d);
  const double extra = overdispersion(copy_vector(field(own, "q"), own_laws.size(), "q"), own_laws);
  const auto widened = [&](ChiSquare law) { return ChiSquare{law.mean, 1 / (1 / law.df + extra)}; };

  const DistanceLaws complete = distances.complete();
  arma::vec t2 = copy_vector(field(rows, "t2"), laws.size(), "t2");
  arma::vec q = copy_vector(field(rows, "q"), laws.size(), "q");
  for (size_t row = 0; row < laws.size(); ++row) {
    t2[row] = matching_factor(t2[row], laws[row].t2, complete.t2);
    // Where complete rows leave no residual, so small a one is the error of the filling.
    const bool is_rounding = laws[row].q.mean != complete.q.mean && q[row] < 1e-16;
    q[row] = complete.q.mean < 1e-24
                 ? (is_rounding ? 0 : 1)
                 : matching_factor(q[row], widened(laws[row].q), widened(complete.q));
  }
  return Rcpp::List::create(Rcpp::Named("t2") = r_vector(t2), Rcpp::Named("q") = r_vector(q));
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cross_validate(SEXP problem, SEXP progress) {
  return princax::call_from_r([&] { return princax::cross_validated_rank(problem); }, progress);
}

// A `rank` of 0 is as many components as the cells support.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_impute(SEXP problem, size_t rank, SEXP progress) {
  return princax::call_from_r([&] { return princax::impute(problem, rank); }, progress);
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fill_gaps(SEXP rows, SEXP model) {
  return princax::call_from_r([&] { return princax::fill_rows(rows, model); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_gap_factors(SEXP rows, SEXP own, SEXP fit, size_t k, SEXP filler) {
  return princax::call_from_r([&] { return princax::gap_factors(rows, own, fit, k, filler); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_first_never_together(SEXP cells) {
  return princax::call_from_r([&] {
    const arma::uvec partners = princax::first_never_together(princax::read_matrix(cells, "x"));
    return princax::r_vector(arma::conv_to<arma::vec>::from(partners) + 1);
  });
}

// The table, its completed and standardised copies, and the model's three work tables.
// [[Rcpp::export(rng = false)]]
void cpp_require_room_to_impute(double rows, double cols) {
  princax::require_memory(8 * sizeof(double) * rows * cols,
                          "Filling gaps takes several dense copies of the table. Use fewer rows "
                          "or columns.");
}
