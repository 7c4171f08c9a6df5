// The binding that keeps a summary's factor short.
#include "r_call.h"
#include "r_objects.h"
#include "solvers/lapack.h"
#include "solvers/products.h"

// The R of x = QR, with min(nrow, ncol) rows.
// [[Rcpp::export(rng = false)]]
arma::mat cpp_triangular_factor(arma::mat x) {
  if (!x.is_empty()) princax::reduce_to_triangle(princax::view(x));
  return x.head_rows(std::min(x.n_rows, x.n_cols));
}
