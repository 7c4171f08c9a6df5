#include "gaps_expected.h"

#include <cstdint>

#include "../runtime/failure.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

// Summing whole conditional covariances costs the square of each row's gaps.
constexpr size_t kMostExactColumns = 500;
// As a share of a column's variance. Less is the doing of the floor under the model's noise.
constexpr double kLeastUncertainty = 100 * RowCovariance::kLeastFloor;

// Rows whose cross-product is the summed covariance.
arma::mat uncertainty_root(const Uncertainty& sum, const arma::vec& column_sdev) {
  const double least = kLeastUncertainty * arma::accu(sum.weights);
  const arma::uvec unsure = arma::find(sum.variances > least);
  arma::vec values;
  arma::mat vectors;
  if (!arma::eig_sym(values, vectors, arma::symmatu(sum.covariance(unsure, unsure)))) {
    throw princax_error("The uncertainty of the filled cells cannot be found. Use a smaller `k`.");
  }
  const arma::uvec kept = arma::find(values > least);
  arma::mat root(kept.n_elem, column_sdev.n_elem, arma::fill::zeros);
  if (kept.is_empty()) return root;
  root.cols(unsure) = arma::diagmat(arma::sqrt(values(kept))) * vectors.cols(kept).t();
  return root.each_row() % column_sdev.t();
}

// Lengthens each column so that its sum of squares grows by `extra`.
void stretch(arma::mat& columns, const arma::vec& extra) {
  for (size_t j = 0; j < columns.n_cols; ++j) {
    const double squares = arma::dot(columns.col(j), columns.col(j));
    if (squares > 0) columns.col(j) *= std::sqrt(1 + std::max(extra[j], 0.0) / squares);
  }
}

// More rows would give wide data more components than the complete table has. Instead, each
// column's part along the scores grows by the scores' uncertainty, and its residual by the noise
// that its gaps lack.
void stretch_columns(arma::mat& centred, const Components& model, const Uncertainty& sum,
                     const arma::vec& gap_weights) {
  const RowCovariance covariance(model);
  const arma::vec variances = arma::square(model.column_sdev);
  if (sum.variances.max() <= kLeastUncertainty * arma::accu(sum.weights)) return;
  const arma::vec own = gap_weights % covariance.leftover() % variances;
  const Gaussian law = covariance.with_floor(RowCovariance::kLeastFloor);
  arma::mat signal(arma::size(centred), arma::fill::zeros);
  arma::mat scores;
  arma::mat unused;
  if (!law.axes.is_empty() &&
      arma::qr_econ(scores, unused, product(view(centred), law.to_units(law.axes.t())))) {
    signal = product(view(scores), inner_product(view(scores), centred));
  }
  centred -= signal;
  stretch(centred, own);
  stretch(signal, sum.variances % variances - own);
  centred += signal;
}

}  // namespace

ExpectedTable expected_table(const GappedTable& table, const Components& model,
                             const arma::vec& means) {
  const size_t n = table.cells.rows;
  const size_t d = table.cells.cols;
  const bool is_exact = d < n && d <= kMostExactColumns;
  Uncertainty sum{table.weights, arma::zeros(d), is_exact ? arma::mat(d, d) : arma::mat()};
  arma::mat completed(table.cells.cells, n, d);
  const arma::uvec gaps = arma::find_nonfinite(completed);
  completed.each_row() -= means.t();
  arma::mat rows = completed.t();
  fill_gaps(model, rows, &sum);

  ExpectedTable expected{arma::vec(gaps.n_elem), {}, {}};
  arma::vec gap_weights(d, arma::fill::zeros);
  for (size_t g = 0; g < gaps.n_elem; ++g) {
    const size_t row = gaps[g] % n;
    const size_t col = gaps[g] / n;
    completed[gaps[g]] = rows.at(col, row);
    expected.values[g] = rows.at(col, row) + means[col];
    gap_weights[col] += table.weights[row];
  }
  const arma::vec centre =
      table.has_means ? inner_product(view(completed), table.weights / arma::accu(table.weights))
                      : arma::mat(-means);
  completed.each_row() -= centre.t();
  completed.each_col() %= arma::sqrt(table.weights);
  const arma::rowvec completed_squares = arma::sum(arma::square(completed));
  if (is_exact) {
    const arma::mat uncertainty = uncertainty_root(sum, model.column_sdev);
    expected.root = uncertainty.is_empty() ? completed : arma::join_cols(completed, uncertainty);
  } else {
    stretch_columns(completed, model, sum, gap_weights);
    expected.root = std::move(completed);
  }
  const arma::rowvec added = arma::sum(arma::square(expected.root)) - completed_squares;
  expected.added_variances = arma::clamp(added, 0, HUGE_VAL).t() / arma::accu(table.weights);
  return expected;
}

arma::uvec first_never_together(ConstView cells) {
  const size_t words = cells.rows / 64 + 1;
  std::vector<std::uint64_t> seen(words * cells.cols);
  arma::uvec counts(cells.cols, arma::fill::zeros);
  for (size_t j = 0; j < cells.cols; ++j) {
    for (size_t i = 0; i < cells.rows; ++i) {
      const std::uint64_t is_seen = std::isnan(cells(i, j)) ? 0 : 1;
      seen[j * words + i / 64] |= is_seen << (i % 64);
      counts[j] += is_seen;
    }
  }
  const auto are_apart = [&](size_t a, size_t b) {
    size_t word = 0;
    while (word < words && (seen[a * words + word] & seen[b * words + word]) == 0) ++word;
    return word == words;
  };
  // Two columns that together have more cells than there are rows must meet.
  const arma::uvec sparse = arma::find(counts + counts.min() <= cells.rows);
  arma::uvec partners = arma::regspace<arma::uvec>(0, cells.cols - 1);
  for (const size_t a : sparse) {
    checkpoint();
    const auto* found =
        std::find_if(sparse.begin(), sparse.end(), [&](size_t b) { return are_apart(a, b); });
    if (found != sparse.end()) partners[a] = *found;
  }
  return partners;
}

}  // namespace princax
