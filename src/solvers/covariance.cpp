// The lesson's algorithm. Step 1, centring, happens as `data` is read.
#include "../runtime/watch.h"
#include "cost.h"
#include "products.h"
#include "small_components.h"
#include "solvers.h"
#include "symmetric.h"

namespace princax {
namespace {

// Rounding hides components far smaller than the first. Those are found again from the data.
bool resolve_small(const Data& data, const arma::mat& covariance, size_t k,
                   std::optional<Eigenpairs>& pairs) {
  if (!pairs->vectors.is_square()) {
    const double cost_of_rotation = 5 * data.effort().cross_product + 2 * eigen_cost(data.cols());
    if (resolve_by_deflation(data, *pairs, cost_of_rotation)) return true;
    pairs = eigen_sym(covariance);
  }
  return pairs && resolve_by_rotation(data, *pairs, k);
}

}  // namespace

std::optional<Found> solve_covariance(const Data& data, const Wanted& wanted, Keep keep) {
  // Step 2: the covariance, but for its divisor.
  begin_stage("cross-product", data.effort().cross_product);
  const arma::mat covariance = cross(data);

  // Step 3: its eigenvalues and eigenvectors, largest first.
  std::optional<Eigenpairs> pairs = eigen_sym(Symmetric(covariance), wanted);
  if (!pairs) return std::nullopt;
  const size_t k = wanted.count_in(pairs->values);
  if (!resolve_small(data, covariance, k, pairs)) return std::nullopt;

  // Step 4: the first k columns.
  pairs->keep_first(k);
  if (keep != Keep::kColumnSquares || k + 1 >= data.cols()) return Found{std::move(*pairs)};

  // A Gram matrix has the rows' lengths and their scores, which saves a pass over the data.
  Products products{
      {}, product(view(covariance), pairs->vectors), arma::eye(k, k), covariance.diag()};
  return Found{std::move(*pairs), std::move(products)};
}

}  // namespace princax
