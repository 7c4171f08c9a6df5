// Each solver gives the wanted eigenpairs of A' * A to the promised accuracy, or nothing if another
// solver should take over. Given the transposed data, the covariance solver is the Gram solver.
#pragma once

#include <optional>

#include "../data/data.h"
#include "passes.h"

namespace princax {

std::optional<Found> solve_covariance(const Data& data, const Wanted& wanted, Keep keep);
std::optional<Found> solve_krylov(const Data& data, const Wanted& wanted, double budget, Keep keep);
std::optional<Eigenpairs> solve_svd(const Data& data, const Wanted& wanted);

// Whether Krylov's first steps on some of the rows show that it would keep within the budget.
bool passes_pilot(const Data& data, const Wanted& wanted, double budget);

// Up to this many columns, the SVD keeps each singular value's own digits, whatever the units.
constexpr size_t kGradedColumns = 10;

}  // namespace princax
