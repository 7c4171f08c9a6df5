// Householder reflectors H = I - tau v v', singly and in blocks.
#pragma once

#include "workspace.h"

namespace princax {

struct Reflector {
  double tau;
  double image;  // H x is this, followed by zeros
};

// Replaces x by the v, beginning with 1, whose reflector zeroes all of x but its first cell.
Reflector make_reflector(double* x, size_t length);

// H1 H2 ... Hk = I - V T V' with T triangular, so that applying it is three matrix products. The
// columns of V are stored whole, with their zeros above the diagonal.
class BlockReflector {
 public:
  BlockReflector(View v, const double* taus);
  void apply(View target, bool transposed) const;

 private:
  View v_;
  Workspace t_;
};

// target = H1 H2 ... target, where column j of `reduced` holds Hj's vector below the diagonal. What
// lies above is overwritten.
void undo_reduction(View reduced, const double* taus, View target);

}  // namespace princax
