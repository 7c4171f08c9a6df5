#include "lesson.h"

namespace princax::lesson {

// Step 1. Subtract each column's mean. The mean is rounded, so a
// second round removes what the first one left.
arma::mat center_columns(const arma::mat& x) {
  arma::mat x0 = x.each_row() - arma::mean(x, 0);
  x0.each_row() -= arma::mean(x0, 0);
  return x0;
}

// Step 2. C = X0' X0 / (N - 1).
arma::mat covariance(const arma::mat& x0) {
  const double n = x0.n_rows;
  return x0.t() * x0 / (n - 1);
}

// Step 3. C = Q D Q'. Armadillo lists the smallest eigenvalue first,
// so both the values and the columns of Q are reversed.
std::optional<Eigenpairs> eigen_sym(const arma::mat& c) {
  arma::vec values;
  arma::mat q;
  if (!arma::eig_sym(values, q, c)) return std::nullopt;
  return Eigenpairs{arma::reverse(values), arma::fliplr(q)};
}

// Step 4. P is the first k columns of Q.
Eigenpairs keep_first(const Eigenpairs& pairs, size_t k) {
  return {pairs.values.head(k), pairs.vectors.head_cols(k)};
}

}  // namespace princax::lesson
