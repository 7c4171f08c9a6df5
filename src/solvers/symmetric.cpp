#include "symmetric.h"

#include "../data/dense.h"
#include "../factor/factor.h"
#include "../runtime/serial_blas.h"
#include "../runtime/watch.h"
#include "cost.h"
#include "krylov.h"
#include "lesson.h"

namespace princax {
namespace {

// Up to this order LAPACK is as quick, on any BLAS.
constexpr size_t kSmallOrder = 24;

std::optional<Eigenpairs> by_krylov(const Symmetric& matrix, const Wanted& wanted,
                                    Tolerance tolerance) {
  const size_t size = matrix.cells().n_rows;
  const size_t count = wanted.is_fixed() ? wanted.most : 1;
  KrylovProblem problem;
  problem.size = size;
  problem.wanted = wanted;
  problem.product_cost = matrix.cost();
  problem.budget = eigen_cost(size, wanted.most);
  if (!is_krylov_promising(size, count, problem.product_cost, problem.budget)) return std::nullopt;
  problem.times = [&](const arma::mat& block) { return matrix.times(block); };
  problem.tolerance = tolerance;
  problem.vectors_per_pass = DenseData::dense_effort(size, size).vectors_per_pass;
  return krylov(problem);
}

std::optional<Eigenpairs> largest(const arma::mat& matrix, size_t count) {
  if (matrix.n_rows <= kSmallOrder) {
    const SerialBlas serial;
    return lesson::eigen_sym(matrix);
  }
  Eigenpairs pairs{arma::vec(count), uninitialised(matrix.n_rows, count)};
  if (!symmetric_eigenpairs(view(matrix), pairs.values.memptr(), view(pairs.vectors))) {
    return std::nullopt;
  }
  return pairs;
}

}  // namespace

Symmetric::Symmetric(const arma::mat& cells, bool in_floats) : cells_(cells) {
  if (!in_floats) return;
  const double norm = std::sqrt(arma::accu(arma::square(cells)));
  floats_.emplace(view(cells), norm);
  rounding_ = FloatMatrix::kRounding * norm;
}

arma::mat Symmetric::times(const arma::mat& block) const {
  arma::mat out = uninitialised(cells_.n_rows, block.n_cols);
  floats_ ? floats_->times(view(block), view(out))
          : multiply_symmetric(view(cells_), view(block), view(out));
  return out;
}

double Symmetric::cost() const {
  return DenseData::dense_effort(cells_.n_rows, cells_.n_cols).octet_product * (floats_ ? 0.4 : 1);
}

std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix) {
  return largest(matrix, matrix.n_rows);
}

std::optional<Eigenpairs> eigen_sym(const Symmetric& matrix, const Wanted& wanted,
                                    Tolerance tolerance) {
  std::optional<Eigenpairs> pairs = by_krylov(matrix, wanted, tolerance);
  if (pairs) return pairs;
  begin_stage("eigenvectors");
  // The repair of small components is cheaper with every vector than with most of them.
  const size_t size = matrix.cells().n_rows;
  return largest(matrix.cells(), 2 * wanted.most > size ? size : wanted.most);
}

}  // namespace princax
