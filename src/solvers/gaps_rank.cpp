#include "gaps_rank.h"

#include <numeric>

#include "../data/dense.h"
#include "orthonormal.h"
#include "solve.h"

namespace princax {
namespace {

// How far the filled cells may still move in a round, in standard deviations of the noise.
constexpr double kFinalTolerance = 0.003;
constexpr double kFoldTolerance = 0.03;
constexpr double kRoughTolerance = 0.1;

// The PCA of the table as the model so far completes it, in units of each column's noise.
LowRankModel starting_model(const GappedTable& table, const LowRankModel& so_far, size_t rank) {
  const size_t n = table.cells.rows;
  const size_t d = table.cells.cols;
  LowRankModel start{{}, arma::mat(d, 0), arma::zeros(d), so_far.noise, {}};
  if (rank == 0) return start;
  arma::mat cells = uninitialised(n, d);
  multiply(view(so_far.scores), Operand(view(so_far.loadings)).t(), view(cells));
  const arma::vec shares = table.weights / arma::accu(table.weights);
  const arma::vec roots = arma::sqrt(shares);
  for (size_t j = 0; j < d; ++j) {
    for (size_t i = 0; i < n; ++i) {
      const double cell = table.cells(i, j);
      cells.at(i, j) = std::isnan(cell) ? cells.at(i, j) + so_far.means[j] : cell;
    }
    if (table.has_means) start.means[j] = arma::dot(cells.col(j), shares);
    cells.col(j) = (cells.col(j) - start.means[j]) % roots / std::sqrt(so_far.noise[j]);
  }
  const DenseData data(view(cells));
  Solution solution = solve(data, {Solver::kAuto, {rank}, false});
  start.loadings.set_size(d, rank);
  write_axes(data, solution, view(start.loadings));
  const arma::vec sdev = singular_values(solution.pairs);
  start.loadings %= arma::sqrt(so_far.noise) * sdev.t();
  start.loadings = start.loadings.cols(arma::find(sdev > 1e-13 * sdev[0])).eval();
  const double leftover = arma::dot(cells, cells) - arma::dot(sdev, sdev);
  start.noise *= std::max(leftover, 0.0) / static_cast<double>(d - rank);
  return start;
}

// A model of at most `most` components. Until it has `enough`, it is fitted again from the
// completed table with more, as long as the cells support more: the errors of a rough filling hide
// weak ones.
LowRankModel grow_model(const GappedTable& table, size_t most, size_t enough, double tolerance) {
  const size_t d = table.cells.cols;
  LowRankModel model{
      arma::mat(table.cells.rows, 0), arma::mat(d, 0), arma::zeros(d), arma::ones(d), {}};
  for (size_t rank = 0;;) {
    const size_t tried = std::min(most, std::max<size_t>(16, 2 * rank));
    const LowRankModel start = starting_model(table, model, tried);
    const bool is_rough = tried < most;
    model = fit_observed_cells(table, start, is_rough ? kRoughTolerance : tolerance);
    const size_t found = model.loadings.n_cols;
    const bool may_hide_more =
        found == tried || arma::accu(model.noise) < arma::accu(start.noise) / 2;
    if (found >= std::min(most, enough) || found <= rank || !may_hide_more) {
      return is_rough ? fit_observed_cells(table, model, tolerance) : model;
    }
    rank = found;
  }
}

// Ten folds of the observed cells. Where those are many, the first folds alone measure the error
// well enough, and are kept small. Rows are dealt in sorted order, so theirs does not matter.
std::vector<std::vector<size_t>> deal_folds(const GappedTable& table) {
  const ConstView cells = table.cells;
  std::vector<size_t> rows(cells.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const auto key = [](double cell) { return std::isnan(cell) ? HUGE_VAL : cell; };
  std::sort(rows.begin(), rows.end(), [&](size_t a, size_t b) {
    for (size_t j = 0; j < cells.cols; ++j) {
      if (key(cells(a, j)) != key(cells(b, j))) return key(cells(a, j)) < key(cells(b, j));
    }
    return table.weights[a] < table.weights[b];
  });
  const auto seen = static_cast<double>(std::count_if(
      cells.cells, cells.cells + cells.rows * cells.cols, [](double x) { return !std::isnan(x); }));
  const double share = std::min(0.1, 5e4 / seen);
  std::vector<std::vector<size_t>> folds(std::min(10.0, std::ceil(1e4 / (share * seen))));
  Random random;
  arma::vec draws(cells.rows);
  for (size_t j = 0; j < cells.cols; ++j) {
    random.fill(view(draws));
    for (size_t i = 0; i < cells.rows; ++i) {
      const auto fold = static_cast<size_t>(std::abs(draws[i]) / share);
      if (fold >= folds.size() || std::isnan(cells(rows[i], j))) continue;
      folds[fold].push_back(j * cells.rows + rows[i]);
    }
  }
  return folds;
}

// The weighted squared error of each held-out cell (columns) after each number of components
// (rows). One model serves for every number, once it is turned to its principal axes.
arma::mat held_out_errors(const GappedTable& table, const std::vector<size_t>& held,
                          const arma::vec& sdev, size_t most) {
  arma::mat cells(table.cells.cells, table.cells.rows, table.cells.cols);
  for (const size_t cell : held) cells[cell] = arma::datum::nan;
  const GappedTable rest{view(cells).read_only(), table.weights, table.has_means};
  LowRankModel model = grow_model(rest, most, most, kFoldTolerance);
  arma::mat unused;
  arma::vec strengths;
  arma::mat turn;
  if (!model.loadings.is_empty() &&
      arma::svd_econ(unused, strengths, turn, arma::mat(model.loadings.each_col() % sdev))) {
    model.scores = product(view(model.scores), turn);
    model.loadings = product(view(model.loadings), turn);
  }
  arma::mat errors(most, held.size());
  for (size_t h = 0; h < held.size(); ++h) {
    const size_t row = held[h] % cells.n_rows;
    const size_t col = held[h] / cells.n_rows;
    double residual = table.cells(row, col) - model.means[col];
    for (size_t k = 0; k < most; ++k) {
      if (k < model.loadings.n_cols)
        residual -= model.scores.at(row, k) * model.loadings.at(col, k);
      errors.at(k, h) = table.weights[row] * std::pow(residual * sdev[col], 2);
    }
  }
  return errors;
}

// The one-standard-error rule, on models of at most `most` components.
struct Choice {
  Choice(const GappedTable& table, const arma::vec& sdev, size_t most) {
    arma::mat errors(most, 0);
    for (const std::vector<size_t>& held : deal_folds(table)) {
      if (!held.empty()) errors = arma::join_rows(errors, held_out_errors(table, held, sdev, most));
    }
    if (errors.is_empty()) return;
    const arma::vec means = arma::mean(errors, 1);
    best = means.index_min() + 1;
    error = means.min();
    // Errors of rounding count as equal.
    margin = arma::stddev(errors.row(best - 1)) / std::sqrt(errors.n_cols) + 1e-20;
    while (fewest < best && means[fewest - 1] > error + margin) ++fewest;
  }

  size_t best = 1;
  size_t fewest = 1;
  double error = 0;
  double margin = 0;
};

}  // namespace

size_t largest_model_rank(const GappedTable& table) {
  return std::min(table.cells.rows - (table.has_means ? 1 : 0), table.cells.cols) - 1;
}

LowRankModel model_for_fit(const GappedTable& table, size_t k) {
  // The gaps would weaken the covariances that the model leaves out, so it may exceed a small k.
  const size_t least = std::min<size_t>(10, (table.cells.cols + 1) / 2);
  const size_t most = std::min(std::max(k, least), largest_model_rank(table));
  LowRankModel model = grow_model(table, most, k, kFinalTolerance);

  // Least squares may fit every cell with another rank. Without noise, nothing makes a spare
  // component fade; and in a small table, a weak one can pass for noise.
  const size_t found = model.loadings.n_cols;
  const bool is_exact = model.noise.max() < 1e-12;
  if (!is_exact && table.cells.rows * table.cells.cols > 2000) return model;
  const Range ranks = is_exact ? Range{found - std::min<size_t>(found, 2), found}
                               : Range{found, std::min(found + 2, most) + 1};
  LowRankModel evenly = model;
  evenly.noise.ones();
  for (size_t rank = std::max<size_t>(ranks.begin, 1); rank < ranks.end; ++rank) {
    const LowRankModel start = starting_model(table, evenly, rank);
    if (auto exact = fit_without_noise(table, start, kFinalTolerance)) return *exact;
  }
  return model;
}

size_t cross_validate(const GappedTable& table, const arma::vec& sdev) {
  const size_t most = std::min(kMostAutomaticRank, largest_model_rank(table));
  if (most <= 1) return 1;
  const arma::vec relative = sdev / sdev.max();
  const Choice choice(table, relative, most);
  // A model with over half as many components as columns can mimic any covariance. It predicts a
  // little better, but the order of its components means little.
  const size_t half = table.cells.cols / 2;
  if (half < 5 || choice.best <= half) return choice.fewest;
  const Choice smaller(table, relative, half);
  return smaller.error <= choice.error + 3 * choice.margin ? smaller.fewest : choice.fewest;
}

}  // namespace princax
