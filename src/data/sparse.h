#pragma once

#include "cells.h"
#include "data.h"

namespace princax {

// The data of a sparse table. `columns` say how each column is centred and scaled, and
// `row_factors` may be null. `spreads` are the columns' root mean squares about their centres.
std::unique_ptr<Data> sparse_data(const Cells& cells, const std::vector<Column>& columns,
                                  const double* spreads, const double* row_factors);

}  // namespace princax
