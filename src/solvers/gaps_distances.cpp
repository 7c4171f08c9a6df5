#include "gaps_distances.h"

#include "../runtime/threads.h"
#include "orthonormal.h"

namespace princax {
namespace {

// Past the k-th component, so many are kept exactly, and so many random sums stand for the rest.
constexpr size_t kExact = 24;
constexpr size_t kSketched = 48;

// The variances of independent noise that has `leftover` left once it is projected off the axes.
arma::vec noise_before_projection(const arma::mat& axes, const arma::vec& leftover) {
  const arma::vec leverage = arma::sum(arma::square(axes), 1);
  arma::vec noise = leftover;
  for (int step = 0; step < 30 && !leftover.is_zero(); ++step) {
    const arma::mat inner = inner_product(view(axes), axes.each_col() % noise);
    const arma::vec left =
        noise % (1 - 2 * leverage) + arma::sum(product(view(axes), inner) % axes, 1);
    for (size_t j = 0; j < noise.n_elem; ++j) {
      if (left[j] > 0) noise[j] *= std::min(leftover[j] / left[j], 2.0);
    }
  }
  return noise;
}

// A matrix M with M M' = I, exactly or in expectation (Hutchinson's estimator).
arma::mat mixing(size_t rows, bool is_exact) {
  if (is_exact) return arma::eye(rows, rows);
  arma::mat draws(rows, kSketched);
  Random().fill(view(draws));
  return arma::sign(draws) / std::sqrt(kSketched);
}

}  // namespace

Distances::Distances(const Components& fit, size_t k, const Components& filler)
    : axes_(fit.axes.head_cols(k)),
      sdev_(fit.sdev.head(k) / arma::norm(fit.column_sdev)),
      filler_(RowCovariance(filler).with_floor(RowCovariance::kLeastFloor)),
      unit_(filler_.unit / arma::norm(fit.column_sdev)) {
  const arma::mat root = covariance_root(fit, k);
  scaled_ = filler_.to_units(root * arma::norm(fit.column_sdev));
  along_ = filler_.axes * scaled_;
  scores_ = axes_.t() * root;
  residuals_ = root - axes_ * scores_;
  scores_.each_col() /= sdev_;
}

// The components, and noise that is orthogonal to them.
arma::mat Distances::covariance_root(const Components& fit, size_t k) {
  const RowCovariance covariance(fit);
  const arma::vec variances = arma::square(fit.column_sdev / arma::norm(fit.column_sdev));
  const size_t held = arma::accu(fit.sdev > 0);
  arma::vec sdev = fit.sdev.head(held) / arma::norm(fit.column_sdev);
  const arma::vec leftover = covariance.leftover() % variances;
  arma::vec noise = covariance.prediction_error();
  const arma::mat spanned = fit.axes.head_cols(noise.is_empty() ? held : k);
  if (noise.is_empty()) {
    noise = noise_before_projection(spanned, leftover);
  } else {
    // The later components of few rows are partly chance. In new rows, that part is noise.
    noise %= variances;
    const double later = arma::accu(arma::square(sdev.tail(held - k)));
    const double real = later + arma::accu(leftover) - arma::accu(noise);
    if (real < later) sdev.tail(held - k) *= std::sqrt(std::max(real, 0.0) / later);
  }

  const arma::mat components = fit.axes.head_cols(held).eval().each_row() % sdev.t();
  const size_t exact = std::min(held, k + kExact);
  const size_t later = held - exact;
  const size_t rest = later + (noise.is_zero() ? 0 : noise.n_elem);
  sketched_ = rest > kSketched ? kSketched : 0;
  if (rest == 0) return components.head_cols(exact);
  const arma::mat mix = mixing(rest, sketched_ == 0);
  arma::mat mixed(components.n_rows, mix.n_cols, arma::fill::zeros);
  if (later > 0) mixed = components.tail_cols(later) * mix.head_rows(later);
  if (rest > later) {
    const arma::mat errors = mix.tail_rows(noise.n_elem).eval().each_col() % arma::sqrt(noise);
    mixed += errors - spanned * (spanned.t() * errors);
  }
  return arma::join_rows(components.head_cols(exact), mixed);
}

std::vector<DistanceLaws> Distances::of_rows(
    const std::vector<std::vector<arma::uword>>& gaps) const {
  Patterns patterns;
  for (size_t row = 0; row < gaps.size(); ++row) patterns[gaps[row]].push_back(row);
  std::vector<DistanceLaws> laws(gaps.size());
  for (const auto& [pattern, members] : patterns) {
    checkpoint();
    const DistanceLaws law = pattern.empty() ? complete() : with_gaps(arma::uvec(pattern));
    for (const size_t row : members) laws[row] = law;
  }
  return laws;
}

DistanceLaws Distances::with_gaps(const arma::uvec& gaps) const {
  const arma::mat hidden = scaled_.rows(gaps);
  arma::mat seen = scaled_;
  seen.rows(gaps).zeros();
  const Conditional conditional(filler_, gaps);
  arma::mat errors = conditional.means(seen, along_ - filler_.axes.cols(gaps) * hidden) - hidden;
  errors.each_col() %= unit_(gaps);

  const arma::mat shift = axes_.rows(gaps).t() * errors;
  arma::mat residuals = residuals_ - product(view(axes_), shift);
  residuals.rows(gaps) += errors;
  return {law_of(scores_ + shift.each_col() / sdev_), law_of(residuals)};
}

ChiSquare Distances::law_of(const arma::mat& root) const {
  arma::mat gram = uninitialised(root.n_cols, root.n_cols);
  cross_product(view(root), view(gram));
  const double mean = arma::trace(gram);
  if (!(mean > 0)) return {};
  gram = arma::square(gram / mean);
  if (sketched_ > 0) {
    // Only products of two different sketches estimate tr(S^2) without bias.
    const arma::span last(gram.n_rows - sketched_, gram.n_rows - 1);
    gram(last, last) *= sketched_ / (sketched_ - 1.0);
    gram(last, last).diag().zeros();
  }
  return {mean, std::clamp(1 / arma::accu(gram), 1.0, static_cast<double>(root.n_rows))};
}

// The cube root of a chi-square over its mean has variance 2 / (9 df). Quantiles measure it, so
// that outliers do not count.
double overdispersion(const arma::vec& q, const std::vector<DistanceLaws>& laws) {
  std::vector<double> roots;
  double expected = 0;
  for (size_t row = 0; row < laws.size(); ++row) {
    const double root = std::cbrt(q[row] / laws[row].q.mean);
    if (!std::isfinite(root)) continue;
    roots.push_back(root);
    expected += 1 / laws[row].q.df;
  }
  if (roots.empty()) return 0;
  const arma::vec marks = arma::quantile(arma::vec(roots), arma::vec{0.1587, 0.5, 0.8413});
  const double spread = (marks[2] - marks[0]) / 2 / marks[1];
  const double excess = 4.5 * spread * spread - expected / static_cast<double>(roots.size());
  return excess > 0 ? std::min(excess, 1.0) : 0;
}

}  // namespace princax
