// How much longer a Krylov search will take. A search goes on or gives way by these estimates, so
// they change the time and never the answer.
#pragma once

#include "lanczos.h"

namespace princax {

// The steps that shrink a residual by `factor`, for an eigenvalue whose distance from those outside
// the block is `gap` times their spread.
double steps_to_shrink(double factor, double gap);

// The gap at the `count`th eigenvalue, estimated long before any Ritz value is near it.
double estimate_gap(const RitzPairs& ritz, size_t count, size_t width);

// The fewest eigenvalues that can add up to `sum`.
double fewest_to_reach(const RitzPairs& ritz, double sum);

}  // namespace princax
