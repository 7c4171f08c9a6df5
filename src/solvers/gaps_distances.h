// How gaps change the laws of Hotelling's T2 and of the squared residual Q.
#pragma once

#include "gaps_fill.h"

namespace princax {

// Either statistic is a sum of squares of normal variables with some covariance S. Satterthwaite's
// approximation to it is a chi-square with mean tr(S) and tr(S)^2 / tr(S^2) degrees of freedom.
struct ChiSquare {
  double mean = 0;
  double df = 1;
};

struct DistanceLaws {
  ChiSquare t2;
  ChiSquare q;  // as a share of the total variance
};

// Filling and projecting are linear. So they are applied to the columns of a square root of the
// rows' covariance, and what comes out is a square root of S.
class Distances {
 public:
  // The statistics use the first k axes of `fit`, on rows that are filled from `filler`.
  Distances(const Components& fit, size_t k, const Components& filler);

  DistanceLaws complete() const { return {law_of(scores_), law_of(residuals_)}; }
  // For rows that lack these columns.
  std::vector<DistanceLaws> of_rows(const std::vector<std::vector<arma::uword>>& gaps) const;

 private:
  DistanceLaws with_gaps(const arma::uvec& gaps) const;
  arma::mat covariance_root(const Components& fit, size_t k);
  ChiSquare law_of(const arma::mat& root) const;

  size_t sketched_ = 0;  // how many of the root's last columns are random sums of many
  arma::mat axes_;
  arma::vec sdev_;
  Gaussian filler_;
  arma::vec unit_;    // the filler's, as a share of the total spread
  arma::mat scaled_;  // the root in the filler's units
  arma::mat along_;
  arma::mat scores_;  // whitened
  arma::mat residuals_;
};

// A truncated fit cannot know how its residuals correlate, but the Q of its own rows show by how
// much that raises 1 / df.
double overdispersion(const arma::vec& q, const std::vector<DistanceLaws>& laws);

}  // namespace princax
