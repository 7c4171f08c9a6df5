// The covariance that a fit gives to a row, in the form that conditioning on some cells needs.
#pragma once

#include "products.h"

namespace princax {

// What a fit, or the model behind an imputed fit, knows of its centred and scaled rows.
struct Components {
  arma::mat axes;  // d x k
  arma::vec sdev;  // zero for a null component
  arma::vec column_sdev;
  // Of the rows behind principal axes. Infinite for a factor model, whose `axes` need not be
  // orthonormal and which is taken as it is.
  double df;
};

// The covariance of a row whose cells are divided by `unit`. It has these standard deviations along
// orthonormal axes, and 1 in every other direction.
struct Gaussian {
  arma::vec unit;  // zero for a constant column
  arma::mat axes;  // one in each row
  arma::vec sdev;

  // Of a matrix with a column for each row of data.
  arma::mat to_units(arma::mat rows) const;
  arma::rowvec squared_mahalanobis(const arma::mat& rows) const;
};

// The components, plus each column's own leftover variance. Variances here are shares of a
// column's own, so that units do not matter.
class RowCovariance {
 public:
  explicit RowCovariance(Components components);

  // With no variance below `floor`, which makes a singular covariance invertible.
  Gaussian with_floor(double floor) const;
  // A floor up to this changes nothing.
  double least_variance() const;

  const arma::vec& leftover() const { return leftover_; }
  // Each column's error in a new row when it is predicted from the others; empty unless the rows
  // were few.
  const arma::vec& prediction_error() const { return prediction_error_; }

  // Leftover variances are differences, so smaller ones are rounding.
  static constexpr double kLeastFloor = 1e-14;

 private:
  bool has_few_rows() const { return !prediction_error_.is_empty(); }
  void choose_ridge(size_t rank);
  void separate_noise(const arma::uvec& live);
  arma::vec uncorrelated_sdev() const;

  Components components_;
  arma::mat loadings_;  // the correlations of columns and components
  arma::vec leftover_;
  arma::vec noise_;
  bool is_square_;  // whether the axes span every direction
  // With few rows:
  Gaussian correlation_;   // the spectrum of loadings_ * loadings_.t()
  arma::vec takes_ridge_;  // 0 for an axis that is a linear dependency among the columns
  arma::vec prediction_error_;
  double ridge_ = 0;
};

}  // namespace princax
