// The lesson's algorithm. Step 1, centring, happens as `data` is read.
#include "../runtime/watch.h"
#include "cost.h"
#include "products.h"
#include "small_components.h"
#include "solvers.h"
#include "symmetric.h"

namespace princax {

std::optional<Eigenpairs> solve_covariance(const Data& data, const Wanted& wanted) {
  // Step 2: the covariance, but for its divisor.
  begin_stage("cross-product", data.effort().cross_product);
  const arma::mat covariance = cross(data);

  // Step 3: its eigenvalues and eigenvectors, largest first.
  std::optional<Eigenpairs> pairs = eigen_sym(Symmetric(covariance), wanted);
  if (!pairs) return std::nullopt;
  const size_t k = wanted.count_in(pairs->values);

  // Rounding hides components far smaller than the first. Those are found again from the data.
  if (!pairs->vectors.is_square()) {
    const double cost_of_rotation = 5 * data.effort().cross_product + 2 * eigen_cost(data.cols());
    if (resolve_by_deflation(data, *pairs, cost_of_rotation)) {
      pairs->keep_first(k);
      return pairs;
    }
    pairs = eigen_sym(covariance);
  }
  if (!pairs || !resolve_by_rotation(data, *pairs, k)) return std::nullopt;

  // Step 4: the first k columns.
  pairs->keep_first(k);
  return pairs;
}

}  // namespace princax
