#pragma once

#include <functional>
#include <optional>

#include "eigenpairs.h"
#include "orthonormal.h"

namespace princax {

// A symmetric matrix that is known only by its products.
struct KrylovProblem {
  size_t size = 0;
  std::function<arma::mat(const arma::mat& block)> times;
  Wanted wanted{0};

  // The residual to reach for an eigenvalue, given the matrix's norm. Infinity lets it be.
  std::function<double(double value, double norm)> tolerance;

  // The search keeps orthogonal to these orthonormal vectors.
  ConstView locked{};

  // In the units of cost.h: a product with eight vectors, and the other way of solving.
  double product_cost = 0;
  double budget = 0;

  // The vectors that a product should carry, as in Effort.
  size_t vectors_per_pass = 8;
};

// The wanted largest eigenpairs, or nothing if finishing would cost more than the budget.
std::optional<Eigenpairs> krylov(const KrylovProblem& problem);

// What the search would cost, to judge by its first steps.
double forecast_cost(const KrylovProblem& problem);

}  // namespace princax
