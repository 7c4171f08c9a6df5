#include "data/dense.h"
#include "r_call.h"
#include "r_objects.h"
#include "solvers/mixed_precision.h"

// For the tests: whether floats and an exact pass settle the first k eigenpairs of x' * x.
// [[Rcpp::export(rng = false)]]
bool cpp_floats_suffice(SEXP x, size_t k) {
  return princax::call_from_r([&] {
    const princax::DenseData data(princax::read_matrix(x, "x"));
    return princax::solve_in_mixed_precision(data, {k}).has_value();
  });
}
