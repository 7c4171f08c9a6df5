// A low-rank model of a table with gaps: variational Bayesian PCA (Ilin and Raiko 2010).
//
//   cell(i, j) = scores(i) . loadings(j) + mean(j) + noise(j)
//
// Scores and loadings each have a Gaussian posterior, and are fitted in turn to the observed cells
// alone. Their uncertainty shrinks what the noise could explain. As the noise goes to zero the
// steps become alternating least squares, which recovers a table of low rank exactly. As in factor
// analysis, each column has a noise variance of its own.
#pragma once

#include <optional>

#include "products.h"

namespace princax {

struct GappedTable {
  ConstView cells;    // NaN in the gaps; each column has a spread of about one
  arma::vec weights;  // one for each row, summing to the effective number of rows
  bool has_means;
};

struct LowRankModel {
  arma::mat scores;    // n x rank
  arma::mat loadings;  // d x rank, strongest first
  arma::vec means;
  arma::vec noise;             // each column's variance
  arma::vec loading_variance;  // the posterior variances of each column's loadings, summed
  bool settled = false;
};

// Improves a start's loadings, means and noise until a round moves the filled cells by less than
// `tolerance` times the noise's standard deviation. Components that the cells do not support drop
// out, so the rank may fall.
LowRankModel fit_observed_cells(const GappedTable& table, const LowRankModel& start,
                                double tolerance);

// The same, but only if least squares fits every cell exactly.
std::optional<LowRankModel> fit_without_noise(const GappedTable& table, const LowRankModel& start,
                                              double tolerance);

}  // namespace princax
