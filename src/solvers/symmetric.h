// The symmetric eigenproblem. Each function gives nothing if an iteration does not converge.
#pragma once

#include <optional>

#include "eigenpairs.h"

namespace princax {

// Every eigenpair.
std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix);

// At least the wanted eigenpairs, by the cheapest way: all of them only where that is it.
std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix, const Wanted& wanted);

}  // namespace princax
