// What each way of solving costs, in operations of the widest dense kernel. The figures are
// estimates from a matrix's shape and never timings, so the same call takes the same way each time.
#pragma once

#include <cstdint>

#include "../data/data.h"

namespace princax {

// The Krylov steps that give a first idea of the spectrum.
constexpr size_t kTrialSteps = 2;

// All eigenpairs of a symmetric matrix, or only `count` of them.
double eigen_cost(size_t size);
double eigen_cost(size_t size, size_t count);

// One Krylov step, apart from the product itself, with a basis of this many vectors.
double orthogonalising_cost(size_t size, size_t basis);

// A Krylov solve where the jth eigenvalue is about 1 / j^2. `product` is the cost for eight
// vectors.
double krylov_cost(size_t size, size_t count, double product);

// Forming the cross-product and solving it.
double direct_cost(size_t size, size_t count, const Effort& effort);

// Whether a Krylov solve is worth starting when the other way costs `alternative`.
bool is_krylov_promising(size_t size, size_t count, double product, double alternative);

// Whether a trial on all the rows would cost so much of `alternative` that one on a sample should
// come first.
bool needs_pilot(size_t rows, size_t cols, const Effort& effort, double alternative);

enum class Solver : std::uint8_t { kAuto, kCovariance, kGram, kKrylov, kSvd };

// The rule behind `solver = "auto"`. `effort` is that of the data with their smaller side as
// columns, and `count` is the number of components, or 1 where a share of the variance decides.
Solver choose_solver(size_t rows, size_t cols, size_t count, const Effort& effort);

}  // namespace princax
