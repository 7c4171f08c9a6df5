#include "gaps_fill.h"

#include "../runtime/failure.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

// The normal equations square the condition number, so they serve only while it is below this.
constexpr double kLargestCondition = 1e5;
constexpr double kHighestFloor = 1e-2;

// a = q * r, for independent columns.
struct Qr {
  explicit Qr(const arma::mat& a) {
    arma::mat r;
    if (!arma::qr_econ(q, r, a) || !arma::inv(r_inverse, arma::trimatu(r))) {
      throw princax_error(
          "The gaps of a row cannot be filled from this fit. Fill or drop the row.");
    }
  }
  arma::mat q;
  arma::mat r_inverse;
};

void add_uncertainty(const Conditional& conditional, const arma::uvec& gaps, const arma::vec& unit,
                     double weight, Uncertainty& sum) {
  sum.variances(gaps) += weight * arma::square(unit) % conditional.variances();
  if (sum.covariance.is_empty()) return;
  const arma::mat covariance = conditional.covariance();
  for (size_t b = 0; b < gaps.n_elem; ++b) {
    for (size_t a = 0; a < gaps.n_elem; ++a) {
      sum.covariance.at(gaps[a], gaps[b]) += weight * unit[a] * unit[b] * covariance.at(a, b);
    }
  }
}

// Fills the gaps of `rows` in the patterns, and returns those rows in the Gaussian's units.
arma::mat fill_patterns(const Gaussian& law, const Patterns& patterns, const arma::vec& column_sdev,
                        arma::mat& rows, Uncertainty* uncertainty) {
  arma::mat scaled = law.to_units(rows);
  for (const auto& [gaps, members] : patterns) {
    for (const size_t row : members) {
      for (const size_t gap : gaps) scaled.at(gap, row) = 0;
    }
  }
  const arma::mat along =
      law.axes.is_empty() ? arma::mat(0, rows.n_cols) : product(view(law.axes), scaled);
  arma::vec share = law.unit / column_sdev;
  share.replace(arma::datum::nan, 0);
  for (const auto& pattern : patterns) {
    checkpoint();
    const arma::uvec gaps(pattern.first);
    const arma::uvec members(pattern.second);
    const Conditional conditional(law, gaps);
    arma::mat means(gaps.n_elem, members.n_elem, arma::fill::zeros);
    if (!along.is_empty()) means = conditional.means(scaled.cols(members), along.cols(members));
    scaled(gaps, members) = means;
    rows(gaps, members) = means.each_col() % law.unit(gaps);
    if (uncertainty == nullptr) continue;
    const double weight = arma::accu(uncertainty->weights(members));
    add_uncertainty(conditional, gaps, share(gaps), weight, *uncertainty);
  }
  return scaled;
}

// The rows that lie far beyond what a chi-square on their observed cells allows.
Patterns implausible_rows(const Patterns& patterns, const arma::rowvec& distances, size_t columns) {
  Patterns implausible;
  for (const auto& [gaps, members] : patterns) {
    const auto limit = static_cast<double>(4 * (columns - gaps.size()) + 30);
    for (const size_t row : members) {
      if (distances[row] > limit) implausible[gaps].push_back(row);
    }
  }
  return implausible;
}

}  // namespace

Patterns find_patterns(const arma::mat& rows) {
  Patterns patterns;
  std::vector<arma::uword> gaps;
  for (size_t row = 0; row < rows.n_cols; ++row) {
    gaps.clear();
    for (size_t j = 0; j < rows.n_rows; ++j) {
      if (std::isnan(rows.at(j, row))) gaps.push_back(j);
    }
    if (!gaps.empty()) patterns[gaps].push_back(row);
  }
  return patterns;
}

Conditional::Conditional(const Gaussian& law, const arma::uvec& gaps)
    : via_scores_(law.axes.n_rows < gaps.n_elem) {
  if (law.axes.is_empty()) {
    left_.set_size(gaps.n_elem, 0);
  } else if (law.axes.is_square() || !solve_normal_equations(law, gaps)) {
    via_scores_ ? solve_for_scores(law, gaps) : solve_for_gaps(law, gaps);
  }
}

// P = I - Z'Z, where Z is the axes times sqrt(1 - 1 / sdev^2). By Woodbury's identity, either
// I - Z_g'Z_g or I - Z_g Z_g' may be inverted. False where that would lose too many digits.
bool Conditional::solve_normal_equations(const Gaussian& law, const arma::uvec& gaps) {
  const arma::vec strength = arma::sqrt(1 - 1 / arma::square(law.sdev));
  arma::mat hidden = law.axes.cols(gaps);
  hidden.each_col() %= strength;
  arma::mat normal =
      via_scores_ ? arma::mat(-hidden * hidden.t()) : arma::mat(-hidden.t() * hidden);
  normal.diag() += 1;
  arma::mat root;
  arma::mat inverse;
  if (!arma::chol(root, normal) || !arma::inv(inverse, arma::trimatu(root)) ||
      arma::dot(inverse, inverse) > kLargestCondition) {
    return false;
  }
  left_ = via_scores_ ? arma::mat(hidden.t() * inverse) : inverse;
  right_ = via_scores_ ? arma::mat(inverse.t()) : arma::mat((hidden * inverse).t());
  right_.each_row() %= strength.t();
  return true;
}

// Least squares for the gaps that make the whitened row shortest.
void Conditional::solve_for_gaps(const Gaussian& law, const arma::uvec& gaps) {
  arma::mat hidden = law.axes.cols(gaps);
  if (law.axes.is_square()) {
    hidden.each_col() /= law.sdev;
    // Householder's QR keeps its accuracy when the heaviest equations come first.
    const Qr qr(arma::flipud(hidden));
    left_ = qr.r_inverse;
    right_ = -(arma::flipud(qr.q).eval().each_col() / law.sdev).t();
    return;
  }
  const arma::vec shrinkage = 1 - 1 / law.sdev;
  arma::mat whitened = -law.axes.t() * (hidden.each_col() % shrinkage);
  for (size_t i = 0; i < gaps.n_elem; ++i) whitened.at(gaps[i], i) += 1;
  const Qr qr(whitened);
  left_ = qr.r_inverse;
  right_ = ((law.axes * qr.q).eval().each_col() % shrinkage).t() * law.axes - qr.q.t();
  reads_cells_ = true;
}

// Ridge regression of the observed cells on the loadings, whose scores have variance 1.
void Conditional::solve_for_scores(const Gaussian& law, const arma::uvec& gaps) {
  const size_t rank = law.axes.n_rows;
  arma::mat loadings = (law.axes.each_col() % arma::sqrt(arma::square(law.sdev) - 1)).t();
  const arma::mat hidden = loadings.rows(gaps);
  loadings.rows(gaps).zeros();
  const Qr qr(arma::join_cols(loadings, arma::eye(rank, rank)));
  left_ = hidden * qr.r_inverse;
  right_ = qr.q.head_rows(loadings.n_rows).t();
  reads_cells_ = true;
}

arma::mat Conditional::covariance() const {
  if (left_.is_empty()) return arma::eye(left_.n_rows, left_.n_rows);
  arma::mat covariance = left_ * left_.t();
  if (via_scores_) covariance.diag() += 1;
  return covariance;
}

arma::vec Conditional::variances() const {
  if (left_.is_empty()) return arma::ones(left_.n_rows);
  return arma::sum(arma::square(left_), 1) + (via_scores_ ? 1 : 0);
}

// A row that breaks a near dependency of the fitted columns, if only by rounding, would have that
// error magnified into its gaps. It is filled again with higher floors on the variances, until it
// is plausible.
void fill_gaps(const Components& components, arma::mat& rows, Uncertainty* uncertainty) {
  const RowCovariance covariance(components);
  const double least = covariance.least_variance();
  Patterns patterns = find_patterns(rows);
  double floor = RowCovariance::kLeastFloor;
  while (!patterns.empty()) {
    const Gaussian law = covariance.with_floor(floor);
    const arma::mat scaled =
        fill_patterns(law, patterns, components.column_sdev, rows, uncertainty);
    uncertainty = nullptr;
    const double lowest = std::max(floor, least);
    if (lowest >= kHighestFloor || law.axes.is_empty()) return;
    floor = std::min(30 * lowest, kHighestFloor);
    patterns = implausible_rows(patterns, law.squared_mahalanobis(scaled), rows.n_rows);
  }
}

}  // namespace princax
