// The symmetric eigenproblem. Each function gives nothing if an iteration does not converge.
#pragma once

#include <optional>

#include "accuracy.h"
#include "eigenpairs.h"

namespace princax {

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
std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix, const Wanted& wanted,
                                    Tolerance tolerance = {});

}  // namespace princax
