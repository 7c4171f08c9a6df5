#include "solve.h"

#include "../runtime/failure.h"
#include "mixed_precision.h"
#include "solvers.h"

namespace princax {
namespace {

// Krylov gives way where a direct solver is cheaper, allowing for its forecasts being low. Asked
// for by name, it gets a fair trial first.
double krylov_budget(const Data& data, const Options& options) {
  const size_t size = data.cols();
  const size_t count = options.wanted.is_fixed() ? options.wanted.most : 1;
  const double quickest = krylov_cost(size, count, 2 * data.effort().octet_product);
  const double direct = direct_cost(size, options.wanted.most, data.effort());
  if (!fits_in_memory(16 * std::pow(static_cast<double>(size), 2)))
    return std::max(direct, 1e5 * quickest);
  return options.solver == Solver::kKrylov ? std::max(direct, 5 * quickest) : 0.8 * direct;
}

// With the data transposed, the product gives the axes, and its columns are the observations.
Keep to_keep(const Options& options, bool of_rows) {
  if (of_rows) return options.wants_scores ? Keep::kColumnSquares : Keep::kProduct;
  return options.wants_scores ? Keep::kRowSquares : Keep::kNothing;
}

// Krylov, on the side where its steps are cheaper. That is the shorter one, unless the longer is
// about as short and quicker to read.
std::optional<Solution> try_krylov(const Data& data, const Data& transposed,
                                   const Options& options) {
  const Data& tall = data.rows() < data.cols() ? transposed : data;
  double budget = krylov_budget(tall, options);
  if (options.solver == Solver::kAuto &&
      needs_pilot(tall.rows(), tall.cols(), tall.effort(), budget)) {
    if (!passes_pilot(tall, options.wanted, budget)) return std::nullopt;
    // The pilot has seen further than the search's own first steps will.
    budget *= 2;
  }
  const auto cost = [&](const Data& side) {
    return krylov_cost(side.cols(), 1, 2 * side.effort().octet_product);
  };
  const bool is_squarish = tall.rows() < 3 * tall.cols();
  const bool of_rows = is_squarish ? cost(transposed) < cost(data) : &tall == &transposed;
  auto found =
      solve_krylov(of_rows ? transposed : data, options.wanted, budget, to_keep(options, of_rows));
  if (!found) return std::nullopt;
  return Solution{std::move(*found), Solver::kKrylov, of_rows};
}

std::optional<Found> solve_directly(const Data& side, const Wanted& wanted, Keep keep) {
  const auto size = static_cast<double>(side.cols());
  require_memory(8 * size * size * (2 * wanted.most > side.cols() ? 4 : 2),
                 "Ask for a few components with `k`, and leave `solver` at \"auto\".");
  if (const std::optional<Rough> scalar = choose_rough(side.cols(), wanted, side.effort())) {
    if (auto found = solve_in_mixed_precision(side, wanted.most, *scalar, keep)) return found;
  }
  return solve_covariance(side, wanted, keep);
}

Solution solve_in_turn(const Data& data, const Options& options) {
  const std::unique_ptr<Data> transposed = data.transposed();
  const bool is_wide = data.rows() < data.cols();
  const Data& tall = is_wide ? *transposed : data;
  const Solver direct = is_wide ? Solver::kGram : Solver::kCovariance;
  const Wanted& wanted = options.wanted;
  Solver solver = options.solver;
  if (solver == Solver::kAuto && options.plain != nullptr) {
    if (auto pairs = solve_by_lesson(*options.plain, tall, is_wide, wanted)) {
      return {{std::move(*pairs)}, direct, is_wide};
    }
  }
  if (solver == Solver::kAuto) {
    solver =
        choose_solver(data.rows(), data.cols(), wanted.is_fixed() ? wanted.most : 1, tall.effort());
  }
  if (solver == Solver::kKrylov) {
    if (auto solution = try_krylov(data, *transposed, options)) return std::move(*solution);
    solver = direct;
  }
  if (solver != Solver::kSvd) {
    const bool of_rows = solver == Solver::kGram;
    if (auto found =
            solve_directly(of_rows ? *transposed : data, wanted, to_keep(options, of_rows))) {
      return {std::move(*found), solver, of_rows};
    }
  }
  const bool of_rows = is_wide && data.cols() > kGradedColumns;
  if (auto pairs = solve_svd(of_rows ? *transposed : data, wanted)) {
    return {{std::move(*pairs)}, Solver::kSvd, of_rows};
  }
  throw princax_error("No solver converged. Check the data for extreme values, or scale them.");
}

}  // namespace

Solution solve(const Data& data, const Options& options) {
  Solution solution = solve_in_turn(data, options);
  const arma::vec& values = solution.pairs.values;
  // Below 1e-11 of the first, a singular value has fewer than two promised digits. Where the
  // columns' units are the cause it is real, and the SVD can tell it.
  const bool has_tiny_value = values.back() < 1e-22 * values.front();
  if (has_tiny_value && options.units_differ && data.cols() <= kGradedColumns &&
      solution.solver != Solver::kSvd) {
    return solve_in_turn(data, {Solver::kSvd, options.wanted, true});
  }
  return solution;
}

}  // namespace princax
