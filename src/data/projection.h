#pragma once

#include "standardised.h"

namespace princax {

// scores = X * axes for the standardised cells X, which must carry no weights. If `residual_norms`
// is given, it gets each row's distance from the span of the axes, which must then be orthonormal.
void project(const Standardised& cells, ConstView axes, View scores, double* residual_norms);

// The same distances where the scores are known, in place of the rows' squared lengths.
void residual_norms_from(const Standardised& cells, ConstView axes, ConstView scores,
                         double* squares);

}  // namespace princax
