// The Krylov solver on data, which it reads once for each step.
#include "../data/dense.h"
#include "small_components.h"
#include "solvers.h"

namespace princax {

std::optional<Found> solve_krylov(const Data& data, const Wanted& wanted, double budget,
                                  Keep keep) {
  // The products are kept if a usual search has room in 36 MB, or in a fifteenth of what dense data
  // take.
  const double per_cell = DenseData::dense_effort(1, 1).octet_product;
  const double cells = std::max(4.5e6, data.effort().octet_product / per_cell / 15);
  const size_t count = wanted.is_fixed() ? wanted.most : 32;
  const size_t room =
      std::min(static_cast<size_t>(cells) / (data.rows() + 2 * data.cols()), 2 * count + 112);
  Passes passes(data, room >= std::max<size_t>(64, 3 * count) ? keep : Keep::kNothing, room);
  KrylovProblem problem = problem_on_data(data, wanted, budget, {}, 0);
  problem.times = [&](const arma::mat& block) { return passes.times(block); };
  std::optional<Eigenpairs> pairs = krylov(problem);
  if (!pairs || !resolve_by_deflation(data, *pairs, budget)) return std::nullopt;
  return passes.finish(std::move(*pairs));
}

// So early a forecast is lower still than those that the budget allows for.
bool passes_pilot(const Data& data, const Wanted& wanted, double budget) {
  const size_t rows = std::clamp(2 * data.cols(), data.rows() / 24, data.rows() / 8);
  const double part = static_cast<double>(rows) / static_cast<double>(data.rows());
  const std::unique_ptr<Data> sample = data.slice({0, rows});
  KrylovProblem problem = problem_on_data(data, {wanted.most, wanted.sum * part}, budget, {}, 0);
  problem.times = [&](const arma::mat& block) { return cross_times(*sample, block); };
  return 1.3 * forecast_cost(problem) < budget;
}

}  // namespace princax
