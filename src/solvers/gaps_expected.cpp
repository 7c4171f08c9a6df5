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

// Calls visit(row, col) for each cell, in an order that keeps a transposition in cache.
template <class Visit>
void for_cells(size_t rows, size_t cols, Visit visit) {
  constexpr size_t kBand = 64;
  parallel_ranges({0, rows}, 100 * static_cast<double>(rows * cols), [&](Range range) {
    for (size_t first = range.begin; first < range.end; first += kBand) {
      const Range band = range.from(first, kBand);
      for (size_t j = 0; j < cols; ++j) {
        for (size_t i = band.begin; i < band.end; ++i) visit(i, j);
      }
    }
  });
}

arma::vec column_squares(const arma::mat& columns) {
  arma::vec squares(columns.n_cols, arma::fill::zeros);
  for (size_t j = 0; j < columns.n_cols && columns.n_rows > 0; ++j) {
    squares[j] = arma::dot(columns.col(j), columns.col(j));
  }
  return squares;
}

// Lengthens each column so that its sum of squares grows by `extra`.
void stretch(arma::mat& columns, const arma::vec& extra) {
  const arma::vec squares = column_squares(columns);
  for (size_t j = 0; j < columns.n_cols; ++j) {
    if (squares[j] > 0) columns.col(j) *= std::sqrt(1 + std::max(extra[j], 0.0) / squares[j]);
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
  arma::mat rows = uninitialised(d, n);
  for_cells(n, d, [&](size_t i, size_t j) { rows.at(j, i) = table.cells(i, j) - means[j]; });
  fill_gaps(model, rows, &sum);

  std::vector<double> values;
  arma::vec gap_weights(d, arma::fill::zeros);
  for (size_t j = 0; j < d; ++j) {
    for (size_t i = 0; i < n; ++i) {
      if (!std::isnan(table.cells(i, j))) continue;
      values.push_back(rows.at(j, i) + means[j]);
      gap_weights[j] += table.weights[i];
    }
  }
  ExpectedTable expected{arma::vec(values), {}, {}};
  rows.each_col() -= table.has_means
                         ? product(view(rows), table.weights / arma::accu(table.weights))
                         : arma::mat(-means);
  const arma::mat uncertainty = is_exact ? uncertainty_root(sum, model.column_sdev) : arma::mat();
  expected.root = uninitialised(n + uncertainty.n_rows, d);
  const arma::vec roots = arma::sqrt(table.weights);
  for_cells(n, d, [&](size_t i, size_t j) { expected.root.at(i, j) = rows.at(j, i) * roots[i]; });
  arma::vec added = column_squares(uncertainty);
  if (is_exact) {
    if (!uncertainty.is_empty()) expected.root.tail_rows(uncertainty.n_rows) = uncertainty;
  } else {
    added = -column_squares(expected.root);
    stretch_columns(expected.root, model, sum, gap_weights);
    added += column_squares(expected.root);
  }
  expected.added_variances = arma::clamp(added, 0, HUGE_VAL) / arma::accu(table.weights);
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
