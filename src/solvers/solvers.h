// Each solver gives the wanted eigenpairs of A' * A to the promised accuracy, or nothing if another
// solver should take over. Given the transposed data, the covariance solver is the Gram solver.
#pragma once

#include <optional>

#include "../data/data.h"
#include "eigenpairs.h"

namespace princax {

std::optional<Eigenpairs> solve_covariance(const Data& data, const Wanted& wanted);
std::optional<Eigenpairs> solve_krylov(const Data& data, const Wanted& wanted, double budget);
std::optional<Eigenpairs> solve_svd(const Data& data, const Wanted& wanted);

// Up to this many columns, the SVD keeps each singular value's own digits, whatever the units.
constexpr size_t kGradedColumns = 10;

}  // namespace princax
