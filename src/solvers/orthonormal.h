#pragma once

#include <cstdint>

#include "products.h"

namespace princax {

// A private generator (SplitMix64) with a fixed seed: fits repeat, and R's seed stays untouched.
class Random {
 public:
  // Fills the cells with numbers that are uniform between -1 and 1.
  void fill(View cells);

 private:
  std::uint64_t state_ = 0;
};

// block -= basis * (basis.t() * block)
void project_out(ConstView basis, arma::mat& block);

// Gram-Schmidt on some columns of q, whose earlier columns are orthonormal already. A column that
// brings no new direction is replaced by a random one.
void orthonormalise(arma::mat& q, Range cols, Random& random);

}  // namespace princax
