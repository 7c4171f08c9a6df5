// Scores of rows with gaps. The gaps are filled with what the fit expects there, and the row is
// then projected like any other.
#pragma once

#include "../runtime/failure.h"
#include "../runtime/threads.h"
#include "products.h"

namespace princax {

class GapFiller {
 public:
  // `axes` holds every axis of the fit, and scores are wanted on the first k. `sdev` is zero for a
  // null component; `noise` is the standard deviation in each direction that no axis spans.
  GapFiller(const arma::mat& axes, const arma::vec& sdev, double noise, size_t k)
      : axes_(axes.t()), wanted_(axes_.head_rows(k)), sdev_(sdev), noise_(noise) {}

  const arma::mat& wanted_axes() const { return wanted_; }

  // The values for `gaps`, in a row that has zeros there.
  arma::vec fill(const arma::vec& row, const arma::uvec& observed, const arma::uvec& gaps) const {
    arma::vec values(gaps.n_elem, arma::fill::zeros);
    if (observed.is_empty() || least_squares(row, observed, gaps, values)) return values;
    if (axes_.is_square() && sdev_.min() > 0 && likeliest(row, gaps, values)) return values;
    return conditional_mean(row, observed, gaps);
  }

 private:
  // The normal equations square the condition, so they serve only where it is small.
  static constexpr double kLargestInverse = 1e4;
  // Axes are known to about 1e-8, so a direction seen more weakly than this is not seen.
  static constexpr double kLeastSingularValue = 1e-7;

  struct Svd {
    arma::mat left;
    arma::vec values;
    arma::mat right;

    explicit Svd(const arma::mat& a) {
      if (!arma::svd_econ(left, values, right, a, "both", "std")) {
        throw princax_error(
            "The scores of a row with gaps did not converge. Fill or drop the row.");
      }
    }
  };

  // False where the observed cells do not determine the wanted scores.
  bool least_squares(const arma::vec& row, const arma::uvec& observed, const arma::uvec& gaps,
                     arma::vec& values) const {
    const size_t k = wanted_.n_rows;
    if (observed.n_elem < k) return false;
    const arma::mat hidden = wanted_.cols(gaps);
    arma::mat inverse;
    if (arma::inv_sympd(inverse, arma::mat(arma::eye(k, k) - hidden * hidden.t())) &&
        arma::trace(inverse) < kLargestInverse) {
      values = hidden.t() * arma::vec(inverse * (wanted_ * row));
      return true;
    }
    const Svd seen(wanted_.cols(observed));
    if (seen.values.min() < kLeastSingularValue) return false;
    values = hidden.t() * arma::vec(seen.left * (seen.right.t() * row(observed) / seen.values));
    return true;
  }

  // With an invertible covariance the conditional mean is the filling with the shortest whitened
  // scores: a problem in the gaps alone. QR is stable with the heaviest equations first.
  bool likeliest(const arma::vec& row, const arma::uvec& gaps, arma::vec& values) const {
    arma::mat hidden = axes_.cols(gaps);
    hidden.each_col() /= sdev_;
    const arma::vec known = -(axes_ * row) / sdev_;
    return arma::solve(values, arma::mat(arma::flipud(hidden)), arma::vec(arma::flipud(known)),
                       arma::solve_opts::fast + arma::solve_opts::no_approx);
  }

  // Under the covariance root' root + noise^2 I, which has the fit's axes and variances.
  arma::vec conditional_mean(const arma::vec& row, const arma::uvec& observed,
                             const arma::uvec& gaps) const {
    const arma::uvec strong = arma::find(sdev_ > noise_);
    if (strong.is_empty()) return arma::vec(gaps.n_elem, arma::fill::zeros);
    arma::mat root = axes_.rows(strong);
    root.each_col() %= arma::sqrt(arma::square(sdev_(strong)) - noise_ * noise_);
    const Svd seen(root.cols(observed));
    arma::vec gains = seen.values / (arma::square(seen.values) + noise_ * noise_);
    gains(arma::find(seen.values <= 1e-13 * sdev_.max())).zeros();
    const arma::vec latent = seen.left * (gains % (seen.right.t() * row(observed)));
    return root.cols(gaps).t() * latent;
  }

  arma::mat axes_;  // one in each row
  arma::mat wanted_;
  arma::vec sdev_;
  double noise_;
};

struct PartialProjection {
  arma::mat scores;
  arma::vec residual_norm;  // over the observed cells
};

// `rows` are centred and scaled, with NaN in the gaps.
inline PartialProjection project_partial_rows(const arma::mat& rows, const GapFiller& filler) {
  const arma::mat& axes = filler.wanted_axes();
  PartialProjection projected{arma::mat(rows.n_rows, axes.n_rows), arma::vec(rows.n_rows)};
  for (size_t i = 0; i < rows.n_rows; ++i) {
    checkpoint();
    arma::vec row = rows.row(i).t();
    const arma::uvec observed = arma::find_finite(row);
    const arma::uvec gaps = arma::find_nonfinite(row);
    row(gaps).zeros();
    if (!gaps.is_empty()) row(gaps) = filler.fill(row, observed, gaps);
    const arma::vec scores = axes * row;
    projected.scores.row(i) = scores.t();
    row -= axes.t() * scores;
    row(gaps).zeros();
    projected.residual_norm[i] = arma::norm(row);
  }
  return projected;
}

}  // namespace princax
