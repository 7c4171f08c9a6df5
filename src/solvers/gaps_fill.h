// Gaps take their conditional mean under a Gaussian, given the observed cells of their row.
#pragma once

#include <map>
#include <vector>

#include "gaps_covariance.h"

namespace princax {

// For each set of columns, the rows that lack just those.
using Patterns = std::map<std::vector<arma::uword>, std::vector<arma::uword>>;

// `rows` has a column for each row of data, with NaN in the gaps. Complete rows are left out.
Patterns find_patterns(const arma::mat& rows);

// The law of some cells given the others, in the Gaussian's units. With a precision matrix P, its
// mean minimises x'Px over the gaps g, and its covariance is the inverse of P_gg.
class Conditional {
 public:
  Conditional(const Gaussian& law, const arma::uvec& gaps);

  // `rows` has zeros in the gaps, and `along` is law.axes * rows.
  arma::mat means(const arma::mat& rows, const arma::mat& along) const {
    return left_ * (right_ * (reads_cells_ ? rows : along));
  }
  arma::mat covariance() const;
  arma::vec variances() const;

 private:
  bool solve_normal_equations(const Gaussian& law, const arma::uvec& gaps);
  void solve_for_gaps(const Gaussian& law, const arma::uvec& gaps);
  void solve_for_scores(const Gaussian& law, const arma::uvec& gaps);

  // The unknowns are the scores or the gaps, whichever are fewer.
  bool via_scores_;
  bool reads_cells_ = false;
  // The covariance is left_ * left_.t(), plus the identity when the unknowns are scores.
  arma::mat left_;
  arma::mat right_;
};

// The weighted sum of the rows' conditional covariances, in units of the columns' spreads.
struct Uncertainty {
  arma::vec weights;
  arma::vec variances;
  arma::mat covariance;  // summed only if it is not empty
};

// Replaces each NaN of `rows`, which has a column for each centred row of data.
void fill_gaps(const Components& components, arma::mat& rows, Uncertainty* uncertainty = nullptr);

}  // namespace princax
