// The bindings behind pca(), predict() and reconstruct().
#include <array>
#include <optional>
#include <string>

#include "data/dense.h"
#include "data/projection.h"
#include "r_call.h"
#include "r_objects.h"
#include "runtime/threads.h"
#include "solvers/products.h"
#include "solvers/solve.h"

namespace princax {
namespace {

constexpr std::array<const char*, 5> kSolverNames = {"auto", "covariance", "gram", "krylov", "svd"};

Solver solver_named(const std::string& name) {
  return static_cast<Solver>(std::find(kSolverNames.begin(), kSolverNames.end(), name) -
                             kSolverNames.begin());
}

const char* name_of(Solver solver) { return kSolverNames.at(static_cast<size_t>(solver)); }

Rcpp::CharacterVector component_names(size_t count) {
  Rcpp::CharacterVector names(count);
  for (size_t j = 0; j < count; ++j) names[static_cast<R_xlen_t>(j)] = "PC" + std::to_string(j + 1);
  return names;
}

SEXP dimension_names(SEXP matrix, R_xlen_t side) {
  SEXP names = Rf_getAttrib(matrix, R_DimNamesSymbol);
  return Rf_isNull(names) != FALSE ? names : VECTOR_ELT(names, side);
}

// What R's solve_components() asks for.
struct Plan {
  explicit Plan(SEXP plan)
      : solver(solver_named(Rcpp::as<std::string>(field(plan, "solver")))),
        k(Rcpp::as<size_t>(field(plan, "k"))),
        limit(Rcpp::as<size_t>(field(plan, "limit"))),
        share(Rcpp::as<double>(field(plan, "share"))),
        divisor(Rcpp::as<double>(field(plan, "divisor"))),
        total_sdev(Rcpp::as<double>(field(plan, "total_sdev"))),
        scores(Rcpp::as<bool>(field(plan, "scores"))) {}

  // A share that is reached but for rounding counts as reached.
  Wanted wanted(double unit) const {
    if (share == 0) return {k};
    return {k, share * (1 - 1e-12) * std::pow(total_sdev * unit, 2) * divisor};
  }

  Solver solver;
  size_t k;
  size_t limit;
  double share;  // or 0
  double divisor;
  double total_sdev;
  bool scores;
};

void require_room_for_fit(const Cells& cells, const Plan& plan) {
  if (plan.share > 0) return;
  const auto k = static_cast<double>(plan.k);
  const auto rows = static_cast<double>(cells.rows);
  const auto cols = static_cast<double>(cells.cols);
  const double result = k * (cols + (plan.scores ? rows : 0));
  const double workspace = 2 * k * std::min(rows, cols);
  require_memory(cells.bytes() + 8 * (result + workspace),
                 "Ask for fewer components with `k`, or for `scores = FALSE`.");
}

// The rows' eigenvectors times the singular values are the scores, with no pass over the data.
void write_scores_from_rows(const Eigenpairs& pairs, double unit, View scores) {
  arma::mat borrowed(scores.cells, scores.rows, scores.cols, false, true);
  borrowed = pairs.vectors.each_row() % (singular_values(pairs) / unit).t();
}

// The rows' distances from the axes, where their lengths are known and enough of them is left.
bool recall_residuals(const Standardised& cells, const Eigenpairs& pairs, double* norms) {
  arma::vec squares(norms, cells.data().rows(), false, true);
  if (!cells.data().recall_row_squares(norms)) return false;
  const arma::vec explained = arma::square(pairs.vectors) * pairs.values;
  if (arma::any(squares < 1.001 * explained)) return false;
  squares = arma::sqrt(squares - explained) / cells.unit();
  return true;
}

// The data of a fit, and what the solver found in them.
struct Fitted {
  const Cells& cells;
  const Standard& standard;
  const double* weights;
  const Standardised& weighted;
  const Solution& solution;
};

void write_scores(const Fitted& fitted, ConstView axes, bool is_whole, View scores,
                  double* residuals) {
  const double* weights = fitted.weights;
  const Eigenpairs& pairs = fitted.solution.pairs;
  // A whole fit spans its rows, though perhaps not those of weight zero.
  const bool spans_all = axes.cols == axes.rows || (is_whole && weights == nullptr);
  const std::optional<Products>& kept = fitted.solution.products;
  if (kept && !kept->squares.is_empty()) {
    multiply(view(kept->product).col_block({0, kept->turn.n_rows}), view(kept->turn), scores);
    std::copy(kept->squares.begin(), kept->squares.end(), residuals);
    residual_norms_from(fitted.weighted, axes, scores.read_only(), residuals);
  } else if (weights == nullptr && fitted.solution.of_rows &&
             (is_whole || recall_residuals(fitted.weighted, pairs, residuals))) {
    write_scores_from_rows(pairs, fitted.weighted.unit(), scores);
  } else {
    std::optional<Standardised> unweighted;
    if (weights != nullptr) unweighted.emplace(fitted.cells, fitted.standard, nullptr);
    project(unweighted ? *unweighted : fitted.weighted, axes, scores,
            spans_all ? nullptr : residuals);
  }
  // The first touch of fresh memory is the cost here.
  const Range spanned{0, is_whole ? scores.rows : 0};
  parallel_ranges(spanned, 200 * static_cast<double>(spanned.size()), [&](Range rows) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      if (spans_all || weights[row] > 0) residuals[row] = 0;
    }
  });
}

Rcpp::List fit(SEXP table, SEXP r_standard, SEXP r_weights, const Plan& plan) {
  const auto cells = read_cells(field(table, "cells"));
  require_room_for_fit(*cells, plan);
  const Standard standard = read_standard(r_standard, *cells, table);
  const double* weights = read_optional(r_weights, cells->rows, "weights");
  const Standardised weighted(*cells, standard, weights);

  const PlainTable plain{*cells, standard, weighted.unit()};
  const bool wants_own_scores = plan.scores && weights == nullptr && weighted.unit() == 1;
  Solution solution =
      solve(weighted.data(),
            {plan.solver, plan.wanted(weighted.unit()), units_differ(standard, cells->cols),
             weights == nullptr ? &plain : nullptr, wants_own_scores});
  const size_t k = solution.pairs.values.n_elem;
  const Rcpp::CharacterVector names = component_names(k);
  const RMatrix rotation(cells->cols, k, field(table, "names"), names);
  write_axes(weighted.data(), solution, rotation.cells);
  const arma::vec sdev =
      singular_values(solution.pairs) / std::sqrt(plan.divisor) / weighted.unit();

  Rcpp::RObject r_scores;
  Rcpp::RObject r_residuals;
  if (plan.scores) {
    const RMatrix scores(cells->rows, k, field(table, "row_names"), names);
    r_scores = scores.object;
    r_residuals = new_vector(cells->rows);
    const Fitted fitted{*cells, standard, weights, weighted, solution};
    write_scores(fitted, rotation.cells.read_only(), k == plan.limit, scores.cells,
                 REAL(r_residuals));
  }
  return Rcpp::List::create(
      Rcpp::Named("sdev") = Rcpp::NumericVector(sdev.begin(), sdev.end()),
      Rcpp::Named("rotation") = rotation.object, Rcpp::Named("solver") = name_of(solution.solver),
      Rcpp::Named("x") = r_scores, Rcpp::Named("residual_norm") = r_residuals);
}

Rcpp::List project_table(SEXP table, SEXP standard, SEXP r_axes, bool wants_residuals) {
  const auto cells = read_cells(field(table, "cells"));
  const ConstView axes = read_matrix(r_axes, "rotation");
  if (axes.rows != cells->cols || axes.rows == 0 || axes.cols == 0) {
    throw princax_error("The fit's `rotation` does not match the data's columns. Fit again.");
  }
  const Standardised standardised(*cells, read_standard(standard, *cells, table), nullptr);
  const RMatrix scores(cells->rows, axes.cols, field(table, "row_names"),
                       dimension_names(r_axes, 1));
  Rcpp::RObject residuals;
  if (wants_residuals) residuals = new_vector(cells->rows);
  if (cells->rows > 0) {
    project(standardised, axes, scores.cells, wants_residuals ? REAL(residuals) : nullptr);
  }
  // A cell that is not finite spoils all of its row's scores, so one column tells.
  const bool finite = std::all_of(scores.cells.cells, scores.cells.cells + cells->rows,
                                  [](double score) { return std::isfinite(score); });
  return Rcpp::List::create(Rcpp::Named("x") = scores.object,
                            Rcpp::Named("residual_norm") = residuals,
                            Rcpp::Named("finite") = finite);
}

// A column of ones beside the scores carries the centre into the one product.
Rcpp::RObject reconstruct(SEXP table, SEXP r_axes, SEXP r_center) {
  DenseCells scores = read_dense(field(table, "cells"));
  const ConstView axes = read_matrix(r_axes, "rotation");
  if (scores.columns.size() != axes.cols) {
    throw princax_error("`scores` must be a dense matrix with a column for each component.");
  }
  std::vector<Column> patterns;
  for (size_t j = 0; j < axes.cols; ++j) patterns.push_back({&axes(0, j)});
  const std::vector<double> ones(scores.rows, 1);
  if (const double* center = read_optional(r_center, axes.rows, "center")) {
    scores.columns.push_back({ones.data()});
    patterns.push_back({center});
  }
  const RMatrix rows(scores.rows, axes.rows, field(table, "row_names"), dimension_names(r_axes, 0));
  multiply(scores.operand(), Operand(patterns.data(), axes.rows, patterns.size(), nullptr).t(),
           rows.cells);
  return rows.object;
}

}  // namespace
}  // namespace princax

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(SEXP table, SEXP standard, SEXP weights, SEXP plan, SEXP progress) {
  return princax::call_from_r(
      [&] { return princax::fit(table, standard, weights, princax::Plan(plan)); }, progress);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_project(SEXP table, SEXP standard, SEXP axes, bool residuals) {
  return princax::call_from_r(
      [&] { return princax::project_table(table, standard, axes, residuals); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_reconstruct(SEXP scores, SEXP axes, SEXP center) {
  return princax::call_from_r([&] { return princax::reconstruct(scores, axes, center); });
}

// The rule behind `solver = "auto"`, for dense data of this shape.
// [[Rcpp::export(rng = false)]]
std::string cpp_choose_solver(size_t rows, size_t cols, size_t k) {
  const princax::Effort effort =
      princax::DenseData::dense_effort(std::max(rows, cols), std::min(rows, cols));
  return princax::name_of(princax::choose_solver(rows, cols, k, effort));
}
