#include "symmetric.h"

#include "../data/dense.h"
#include "../runtime/serial_blas.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "accuracy.h"
#include "cost.h"
#include "krylov.h"
#include "lapack.h"
#include "lesson.h"

namespace princax {
namespace {

// From this order on, LAPACK gains more from its threads than ours lose to them afterwards.
constexpr size_t kThreadedOrder = 600;
// From this order on, the products within eig_sym are large enough to take over.
constexpr size_t kLargeOrder = 200;

// LAPACK lists the smallest eigenvalue first.
Eigenpairs largest_first(Eigenpairs pairs) {
  const size_t count = pairs.values.n_elem;
  std::reverse(pairs.values.begin(), pairs.values.end());
  for (size_t j = 0; j < count / 2; ++j) pairs.vectors.swap_cols(j, count - 1 - j);
  checkpoint();
  return pairs;
}

std::optional<Eigenpairs> by_krylov(const arma::mat& matrix, const Wanted& wanted) {
  const size_t size = matrix.n_rows;
  const size_t count = wanted.is_fixed() ? wanted.most : 1;
  KrylovProblem problem;
  problem.size = size;
  problem.wanted = wanted;
  problem.product_cost = DenseData::dense_effort(size, size).bundle_product;
  problem.budget = eigen_cost(size, wanted.most);
  if (!is_krylov_promising(size, count, problem.product_cost, problem.budget)) return std::nullopt;
  problem.times = [&](const arma::mat& block) { return inner_product(view(matrix), block); };
  problem.tolerance = [](double value, double norm) {
    return kResidual * std::abs(value) + 1e-15 * norm;
  };
  return krylov(problem);
}

// `routine` is one of lapack.h, and overwrites the copy that it is given.
template <class Routine>
std::optional<Eigenpairs> by_lapack(Routine routine, const arma::mat& matrix, size_t count) {
  std::optional<SerialBlas> serial;
  if (matrix.n_rows < kThreadedOrder) serial.emplace();
  arma::mat copy = uninitialised(matrix.n_rows, matrix.n_cols);
  copy_cells(view(matrix), view(copy));
  Eigenpairs pairs{arma::vec(count), uninitialised(matrix.n_rows, count)};
  if (!routine(view(copy), pairs.values.memptr(), view(pairs.vectors))) return std::nullopt;
  return largest_first(std::move(pairs));
}

}  // namespace

std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix) {
  if (matrix.n_rows >= kLargeOrder) return by_lapack(all_eigenpairs, matrix, matrix.n_rows);
  const SerialBlas serial;
  return lesson::eigen_sym(matrix);
}

std::optional<Eigenpairs> eigen_sym(const arma::mat& matrix, const Wanted& wanted) {
  std::optional<Eigenpairs> pairs = by_krylov(matrix, wanted);
  if (pairs) return pairs;
  begin_stage("eigenvectors");
  if (eigen_cost(matrix.n_rows, wanted.most) < eigen_cost(matrix.n_rows)) {
    pairs = by_lapack(largest_eigenpairs, matrix, wanted.most);
    if (pairs) return pairs;
  }
  return eigen_sym(matrix);
}

}  // namespace princax
