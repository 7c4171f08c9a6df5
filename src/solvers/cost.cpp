#include "cost.h"

#include "../data/dense.h"
#include "mixed_precision.h"

namespace princax {

double eigen_cost(size_t size) { return eigen_cost(size, size); }

// Half of the reduction is bound by memory. The rest of it, the merges and the vectors are
// products.
double eigen_cost(size_t size, size_t count) {
  const auto m = static_cast<double>(size);
  const auto k = static_cast<double>(count);
  return 4e5 * m + m * m * (3000 + 2 * m + cpu_slowdown() * (1500 + 1.3 * m + 3.7 * k));
}

double orthogonalising_cost(size_t size, size_t basis) {
  return 8e6 + 4 * DenseData::dense_effort(size, basis + 48).octet_product;
}

double krylov_cost(size_t size, size_t count, double product) {
  const size_t steps = 7 + count / 5;
  const size_t basis = std::min(size, 8 * steps);
  return static_cast<double>(steps) * (product + orthogonalising_cost(size, basis / 2)) +
         2 * eigen_cost(basis);
}

// Krylov may solve the formed matrix too. That counts only where its steps are cheaper than those
// on the data, which they are not for very sparse data.
double direct_cost(size_t size, size_t count, const Effort& effort) {
  const double formed = DenseData::dense_effort(size, size).octet_product;
  const double iterating =
      formed < 2 * effort.octet_product ? 1.5 * krylov_cost(size, count, formed) : HUGE_VAL;
  return cross_cost(size, count, effort) + std::min(eigen_cost(size, count), iterating);
}

// Low rank or a few strong components save a third of the usual steps. Where the trial shows a flat
// spectrum instead, its steps are lost.
bool is_krylov_promising(size_t size, size_t count, double product, double alternative) {
  const double trial = kTrialSteps * (product + orthogonalising_cost(size, 16));
  return 0.65 * krylov_cost(size, count, product) < alternative && trial < 0.3 * alternative;
}

// Only dense data in memory have a rough cross-product, and slices that cost as little as they are
// long.
bool needs_pilot(size_t rows, size_t cols, const Effort& effort, double alternative) {
  return effort.cross_in_floats < HUGE_VAL && rows >= 8 * cols && effort.octet_product > 1e8 &&
         kTrialSteps * 2 * effort.octet_product > 0.05 * alternative;
}

Solver choose_solver(size_t rows, size_t cols, size_t count, const Effort& effort) {
  const size_t size = std::min(rows, cols);
  // Wider passes cost more, and each finds more.
  const size_t octets = divide_up(effort.vectors_per_pass, 8);
  const double pass = 2 * effort.octet_product * static_cast<double>(octets);
  if (is_krylov_promising(size, count / octets, pass, direct_cost(size, count, effort))) {
    return Solver::kKrylov;
  }
  return rows >= cols ? Solver::kCovariance : Solver::kGram;
}

}  // namespace princax
