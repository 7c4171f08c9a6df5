#include "gaps_covariance.h"

#include "../runtime/failure.h"

namespace princax {
namespace {

// A regression on p columns from n rows inflates its squared error by n / (n - p). Past this p / n
// the inflation outweighs what typical columns tell of each other, and a ridge is needed.
constexpr double kMostPredictorsPerRow = 0.4;

arma::vec inverse_or_zero(arma::vec values) {
  return values.transform([](double value) { return value > 0 ? 1 / value : 0; });
}

// The axes and standard deviations of root * root.t().
Gaussian spectrum(const arma::mat& root, const arma::vec& unit) {
  if (root.is_empty()) return {unit, arma::mat(0, root.n_rows), arma::vec()};
  arma::mat left;
  arma::mat unused;
  arma::vec sdev;
  const bool is_solved = arma::svd_econ(left, sdev, unused, root) ||
                         arma::svd_econ(left, sdev, unused, root, "left", "std");
  if (!is_solved) throw princax_error("The fit's covariance cannot be factorised. Fit again.");
  return {unit, left.t(), sdev};
}

// Generalised cross-validation of every column's regression on all the others. Their sample
// correlations have `variances`, and the regression uses `ridged` in place of those. Column j has
// squares(j, i) of its length on direction i. With P the inverse of the ridged correlations R, the
// residual variance is (PRP)_jj / P_jj^2, and the degrees of freedom tr(PR) - (PRP)_jj / P_jj.
arma::vec cross_validated_error(const arma::mat& squares, const arma::vec& variances,
                                const arma::vec& ridged, double df) {
  const arma::vec precision = squares * (1 / ridged);
  const arma::vec sandwich = squares * (variances / arma::square(ridged));
  const arma::vec used = arma::accu(squares * (variances / ridged)) - sandwich / precision;
  const arma::vec spare = arma::clamp(1 - used / df, 0, 1);
  return sandwich / arma::square(precision % spare);
}

// A component has this much signal in the sample, in units of the noise. In the spiked model, with
// `aspect` columns for each row, new rows have less along its axis: none, if noise alone would give
// such a component (Donoho, Gavish and Johnstone 2018).
double signal_in_new_rows(double sample_signal, double aspect) {
  const double excess = sample_signal - aspect;
  if (excess <= 2 * std::sqrt(aspect)) return 0;
  const double signal = (excess + std::sqrt(excess * excess - 4 * aspect)) / 2;
  return (signal * signal - aspect) / (signal + aspect);
}

}  // namespace

arma::mat Gaussian::to_units(arma::mat rows) const {
  rows.each_col() %= inverse_or_zero(unit);
  return rows;
}

arma::rowvec Gaussian::squared_mahalanobis(const arma::mat& rows) const {
  arma::mat along = product(view(axes), rows);
  arma::rowvec squares(rows.n_cols, arma::fill::zeros);
  if (!axes.is_square()) squares = arma::sum(arma::square(rows)) - arma::sum(arma::square(along));
  along.each_col() /= sdev;
  return squares + arma::sum(arma::square(along));
}

RowCovariance::RowCovariance(Components components) : components_(std::move(components)) {
  const arma::vec& column_sdev = components_.column_sdev;
  loadings_ = components_.axes.each_row() % components_.sdev.t();
  loadings_.each_col() %= inverse_or_zero(column_sdev);
  leftover_ = arma::clamp(arma::sign(column_sdev) - arma::sum(arma::square(loadings_), 1), 0, 1);
  if (leftover_.max() < (loadings_.is_square() ? 1e-8 : 10 * kLeastFloor)) leftover_.zeros();

  noise_ = leftover_;

  const size_t d = loadings_.n_rows;
  const arma::uvec live = arma::find(components_.sdev);
  const auto predictors = static_cast<double>(std::min<size_t>(live.n_elem, d - 1));
  const bool are_few = predictors > kMostPredictorsPerRow * components_.df;
  const bool is_tall = static_cast<double>(d) <= components_.df;
  is_square_ = leftover_.is_zero() && (loadings_.is_square() || (are_few && is_tall));
  // Columns of zeros make the SVD find the null directions too.
  loadings_ = is_square_ ? arma::resize(loadings_, d, d).eval() : loadings_.cols(live).eval();
  if (are_few) {
    const bool is_scaled = column_sdev.max() - column_sdev.min() < 1e-12 * column_sdev.max();
    correlation_ =
        is_scaled && arma::size(loadings_) == arma::size(components_.axes)
            ? Gaussian{column_sdev, components_.axes.t(), components_.sdev / column_sdev.max()}
            : spectrum(loadings_, column_sdev);
    choose_ridge(live.n_elem);
  }
  if (!leftover_.is_zero() && std::isfinite(components_.df)) separate_noise(live);
}

// Principal components take up some noise: of a column with leverage h, the share 1 - h is left.
// That part goes back from the components to the columns, as in probabilistic PCA. Otherwise weak
// components would pass for dependencies among the columns.
void RowCovariance::separate_noise(const arma::uvec& live) {
  arma::mat axes = components_.axes.cols(live);
  const arma::vec sdev = components_.sdev(live);
  const arma::vec left = arma::clamp(1 - arma::sum(arma::square(axes), 1), 1e-8, 1);
  const arma::vec most = arma::square(sdev.min() * inverse_or_zero(components_.column_sdev));
  noise_ = arma::max(leftover_, arma::min(leftover_ / left, most));

  axes.each_col() %= arma::sqrt(noise_) % components_.column_sdev;
  axes.each_row() /= sdev.t();
  arma::mat signal = -inner_product(view(axes), axes);
  signal.diag() += 1 + 1e-10;
  arma::mat root;
  if (arma::chol(root, arma::symmatu(signal), "lower")) {
    loadings_ = product(view(loadings_), root);
  }
}

void RowCovariance::choose_ridge(size_t rank) {
  const double df = components_.df;
  const auto d = static_cast<double>(loadings_.n_rows);
  arma::mat squares = arma::square(correlation_.axes.t());
  arma::vec variances = arma::square(correlation_.sdev);
  arma::vec takes_ridge(variances.n_elem, arma::fill::ones);
  if (is_square_) {
    // Sampling alone takes a variance down to this factor (Marchenko and Pastur).
    const double edge = std::pow(std::max(1 - std::sqrt(rank / df), 0.0), 2);
    takes_ridge(arma::find(variances < 1e-4 * edge)).zeros();
  } else if (!correlation_.axes.is_square()) {
    // Two more kinds of direction: the components that were not kept, and those that no row took.
    const double others = d - static_cast<double>(rank);
    const double dropped = std::clamp(df - static_cast<double>(rank), 1e-9, others);
    const arma::vec outside = arma::clamp(1 - arma::sum(squares, 1), 0, 1) / others;
    squares = arma::join_rows(squares, outside * dropped, outside * (others - dropped));
    variances = arma::join_cols(variances, arma::vec{arma::accu(leftover_) / dropped, 0});
    takes_ridge.ones(variances.n_elem);
  }
  takes_ridge_ = takes_ridge.head(correlation_.sdev.n_elem);

  // The largest ridge leaves each column its mean.
  const arma::vec ridges = arma::logspace(-8, 3, 23);
  ridge_ = ridges.back();
  prediction_error_ = arma::sign(components_.column_sdev);
  for (const double ridge : ridges) {
    const arma::vec ridged = variances + ridge * takes_ridge + kLeastFloor;
    const arma::vec error = cross_validated_error(squares, variances, ridged, df);
    if (!(arma::accu(error) < arma::accu(prediction_error_))) continue;
    prediction_error_ = error;
    ridge_ = ridge == ridges.front() ? 0 : ridge;
  }
  // Many columns regularise each other, but a row with many gaps still needs a ridge of about the
  // noise's size.
  ridge_ = std::max(ridge_, arma::median(prediction_error_));
}

// What each component's standard deviation would be if the columns were uncorrelated.
arma::vec RowCovariance::uncorrelated_sdev() const {
  arma::vec column_sdev = components_.column_sdev;
  column_sdev.replace(0, column_sdev.max());
  arma::vec sdev(components_.sdev.n_elem);
  for (size_t i = 0; i < sdev.n_elem; ++i) {
    sdev[i] = arma::norm(arma::vec(components_.axes.col(i) % column_sdev));
  }
  return sdev;
}

double RowCovariance::least_variance() const {
  const arma::vec& column_sdev = components_.column_sdev;
  if (!is_square_) return (noise_ + 1 - arma::sign(column_sdev)).min() + ridge_;
  if (has_few_rows()) return (arma::square(correlation_.sdev) + ridge_ * takes_ridge_).min();
  return std::pow((components_.sdev / uncorrelated_sdev()).min(), 2);
}

Gaussian RowCovariance::with_floor(double floor) const {
  const arma::vec& column_sdev = components_.column_sdev;
  const auto floored_root = [&](const arma::vec& variances) -> arma::vec {
    return arma::sqrt(arma::clamp(variances, floor, arma::datum::inf));
  };
  if (is_square_ && has_few_rows()) {
    return {column_sdev, correlation_.axes,
            floored_root(arma::square(correlation_.sdev) + ridge_ * takes_ridge_)};
  }
  if (is_square_) {
    const double unit = column_sdev.max();
    return {unit * arma::sign(column_sdev), components_.axes.t(),
            arma::max(components_.sdev, std::sqrt(floor) * uncorrelated_sdev()) / unit};
  }
  // In units of each column's noise, the covariance is that of the components plus the identity.
  const arma::vec noise = floored_root(noise_ + ridge_);
  Gaussian signal =
      has_few_rows() && leftover_.is_zero()
          ? Gaussian{column_sdev % noise, correlation_.axes, correlation_.sdev / noise[0]}
          : spectrum(loadings_.each_col() / noise, column_sdev % noise);
  // The components of a truncated fit of many columns are partly chance, unless a ridge sees to it.
  const double aspect = static_cast<double>(noise.n_elem - 1) / components_.df;
  const bool is_overfitted = aspect > kMostPredictorsPerRow && !has_few_rows();
  signal.sdev.transform([&](double sdev) {
    return std::sqrt(1 + (is_overfitted ? signal_in_new_rows(sdev * sdev, aspect) : sdev * sdev));
  });
  return signal;
}

}  // namespace princax
