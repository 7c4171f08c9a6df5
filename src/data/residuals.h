// What least squares on the conditions leaves of the data. The residuals are never formed.
#pragma once

#include "cells.h"
#include "design.h"

namespace princax {

// A - Q E', with the second term applied after each product. That cancels where the conditions
// explain nearly everything. `design` and `effects` are borrowed.
std::shared_ptr<const Data> subtract_effects(std::shared_ptr<const Data> data, const Design& design,
                                             ConstView effects, double cancellation);

// The cells less `conditions.coarse`, subtracted a tile at a time in twice a double's precision,
// and then scaled. The centres of `scaling` are not used: the coefficients include them.
std::shared_ptr<const Data> subtract_exactly(const Cells& cells, const Scaling& scaling,
                                             const Conditions& conditions);

}  // namespace princax
