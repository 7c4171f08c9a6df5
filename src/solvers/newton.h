#pragma once

#include "symmetric.h"

namespace princax {

// For each of the first pairs, solves (value - matrix) step = residual outside the span of all the
// pairs' vectors, by conjugate gradients. `residuals` become what is left of them.
arma::mat newton_steps(const Symmetric& matrix, const Eigenpairs& pairs, arma::mat& residuals);

}  // namespace princax
