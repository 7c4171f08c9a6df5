#include "data/dense.h"
#include "r_call.h"
#include "r_objects.h"
#include "solvers/mixed_precision.h"

// For the tests: whether floats, or 16-bit integers, and exact passes settle the first k eigenpairs
// of x' * x.
// [[Rcpp::export(rng = false)]]
bool cpp_few_digits_suffice(SEXP x, size_t k, bool in_floats) {
  using princax::Rough;
  return princax::call_from_r([&] {
    const princax::DenseData data(princax::read_matrix(x, "x"));
    return princax::solve_in_mixed_precision(data, k, in_floats ? Rough::kFloats : Rough::kShorts,
                                             princax::Keep::kNothing)
        .has_value();
  });
}

// For the tests: "floats" or "shorts" wherever they can serve, or "auto".
// [[Rcpp::export(rng = false)]]
void cpp_force_rough(const std::string& scalar) {
  using princax::Rough;
  const Rough named = scalar == "floats" ? Rough::kFloats : Rough::kShorts;
  princax::force_rough(scalar == "auto" ? std::nullopt : std::optional(named));
}
