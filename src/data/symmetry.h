#pragma once

#include "../kernels/operand.h"

namespace princax {

// Refuses a square matrix that is not finite, or not symmetric up to rounding. Returns the largest
// magnitude among its cells.
double check_symmetric(ConstView matrix);

}  // namespace princax
