#pragma once

#include <cmath>

#include "../runtime/range.h"
#include "armadillo.h"

namespace princax {

// Eigenvalues, largest first, and an orthonormal vector for each.
struct Eigenpairs {
  arma::vec values;
  arma::mat vectors;

  void keep_first(size_t count);

  void sort() {
    if (values.is_sorted("descend")) return;
    const arma::uvec order = arma::stable_sort_index(values, "descend");
    const arma::uvec moved = arma::find(order != arma::regspace<arma::uvec>(0, order.n_elem - 1));
    vectors.cols(moved) = arma::mat(vectors.cols(order(moved)));
    values = arma::vec(values(order));
  }
};

// Those of A, for the eigenpairs of A' * A. Rounding can leave a zero eigenvalue slightly negative.
inline arma::vec singular_values(const Eigenpairs& pairs) {
  return arma::sqrt(arma::clamp(pairs.values, 0, HUGE_VAL));
}

// How many eigenpairs to find: `most`, or the fewest whose values add up to `sum`.
struct Wanted {
  size_t most;
  double sum = HUGE_VAL;

  bool is_fixed() const { return sum == HUGE_VAL; }

  // The count that these leading values give. It is `most` where they fall short.
  size_t count_in(const arma::vec& values) const {
    double running = 0;
    for (size_t j = 0; j < values.n_elem && j < most; ++j) {
      running += values[j];
      if (running >= sum) return j + 1;
    }
    return most;
  }
};

}  // namespace princax
