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

std::optional<Eigenpairs> by_krylov(const arma::mat& matrix, const Wanted& wanted,
                                    Tolerance tolerance) {
  const size_t size = matrix.n_rows;
  const size_t count = wanted.is_fixed() ? wanted.most : 1;
  KrylovProblem problem;
  problem.size = size;
  problem.wanted = wanted;
  problem.product_cost = DenseData::dense_effort(size, size).octet_product;
  problem.budget = eigen_cost(size, wanted.most);
  if (!is_krylov_promising(size, count, problem.product_cost, problem.budget)) return std::nullopt;
  problem.times = [&](const arma::mat& block) { return symmetric_product(matrix, block); };
  problem.tolerance = tolerance;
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

std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix) {
  return largest(matrix, matrix.n_rows);
}

std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix, const Wanted& wanted,
                                    Tolerance tolerance) {
  std::optional<Eigenpairs> pairs = by_krylov(matrix, wanted, tolerance);
  if (pairs) return pairs;
  begin_stage("eigenvectors");
  // The repair of small components is cheaper with every vector than with most of them.
  return largest(matrix, 2 * wanted.most > matrix.n_rows ? matrix.n_rows : wanted.most);
}

}  // namespace princax
