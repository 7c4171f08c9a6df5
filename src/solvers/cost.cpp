#include "cost.h"

#include "../data/dense.h"

namespace princax {
namespace {

bool tuned_blas = false;

}  // namespace

void set_tuned_blas(bool is_tuned) { tuned_blas = is_tuned; }

double eigen_cost(size_t size) {
  const auto m = static_cast<double>(size);
  return m * m * (12000 + (tuned_blas ? 10 : 80) * m);
}

double eigen_cost(size_t size, size_t count) {
  const auto m = static_cast<double>(size);
  const auto k = static_cast<double>(count);
  const double reduction = m * m * (2000 + (tuned_blas ? 6 : 50) * m);
  const double vectors = m * k * (1e5 + 200 * k + (tuned_blas ? 6 : 100) * m);
  return std::min(reduction + vectors, eigen_cost(size));
}

double orthogonalising_cost(size_t size, size_t basis) {
  return 5e6 + 4 * DenseData::dense_effort(size, basis + 48).bundle_product;
}

double krylov_cost(size_t size, size_t count, double product) {
  const size_t steps = 7 + count / 5;
  const size_t basis = std::min(size, 8 * steps);
  return static_cast<double>(steps) * (product + orthogonalising_cost(size, basis / 2)) +
         2 * eigen_cost(basis);
}

// Krylov on the formed matrix is a way out only where its steps are cheaper than on the data, which
// they are not for very sparse ones.
double direct_cost(size_t size, size_t count, const Effort& effort) {
  const double formed = DenseData::dense_effort(size, size).bundle_product;
  const double iterating =
      formed < 2 * effort.bundle_product ? 1.5 * krylov_cost(size, count, formed) : HUGE_VAL;
  return effort.cross_product + std::min(eigen_cost(size, count), iterating);
}

// Three steps show whether the spectrum is kind, and if it is not they must not have cost much.
bool is_krylov_promising(size_t size, size_t count, double product, double alternative) {
  const double trial = 3 * (product + orthogonalising_cost(size, 16));
  return krylov_cost(size, count, product) < alternative && trial < 0.33 * alternative;
}

Solver choose_solver(size_t rows, size_t cols, size_t count, const Effort& effort) {
  const size_t size = std::min(rows, cols);
  if (is_krylov_promising(size, count, 2 * effort.bundle_product,
                          direct_cost(size, count, effort))) {
    return Solver::kKrylov;
  }
  return rows >= cols ? Solver::kCovariance : Solver::kGram;
}

}  // namespace princax
