// The symmetric eigenproblem. Each function gives nothing if an iteration does not converge.
#pragma once

#include <optional>

#include "../kernels/float_matrix.h"
#include "accuracy.h"
#include "eigenpairs.h"

namespace princax {

// A symmetric matrix as an iteration sees it. It borrows the cells.
class Symmetric {
 public:
  // With `in_floats`, products are twice as quick and keep about six digits.
  explicit Symmetric(const arma::mat& cells, bool in_floats = false);

  const arma::mat& cells() const { return cells_; }
  arma::mat times(const arma::mat& block) const;
  // Of a product with eight vectors.
  double cost() const;
  // What floats add to the error of a product with a unit vector.
  double rounding() const { return rounding_; }

 private:
  const arma::mat& cells_;
  std::optional<FloatMatrix> floats_;
  double rounding_ = 0;
};

// Every eigenpair.
std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix);

// The residual at which an iteration stops.
struct Tolerance {
  double of_value = kResidual;
  double of_norm = 1e-15;

  double operator()(double value, double norm) const {
    return of_value * std::abs(value) + of_norm * norm;
  }
};

// At least the wanted eigenpairs, by the cheapest way: all of them only where that is it.
std::optional<Eigenpairs> eigen_sym(const Symmetric& matrix, const Wanted& wanted,
                                    Tolerance tolerance = {});

}  // namespace princax
