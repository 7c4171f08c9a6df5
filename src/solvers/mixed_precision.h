// Floats first, doubles to finish. The cross-product in floats, F = A'A + E, takes half the time,
// and its leading eigenvectors V are right to about six digits. One pass over the data in doubles
// gives their true residuals, and a Newton step that needs only F removes those. What that step
// cannot see is E times the step, a product of two small things, for which the same pass gives a
// bound.
#pragma once

#include <optional>

#include "../data/data.h"
#include "eigenpairs.h"

namespace princax {

// The cost of the cross-product behind `count` eigenpairs, in doubles or, if cheaper, this way.
double cross_cost(size_t size, size_t count, const Effort& effort);

// The wanted eigenpairs of A' * A. Nothing if doubles are cheaper, or if the bound does not show
// that the pairs keep the accuracy promise.
std::optional<Eigenpairs> solve_in_mixed_precision(const Data& data, const Wanted& wanted);

}  // namespace princax
