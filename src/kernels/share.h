#pragma once

#include "operand.h"

namespace princax {

// Cuts at multiples of this many rows or columns fall between tiles on every CPU.
constexpr size_t kTileStep = 24;

// One thread's share of left * right'. Both operands have the summed index as their columns.
struct Share {
  Operand left;
  Operand right;
  Range rows;   // of left and of out
  Range cols;   // rows of right, columns of out
  Range depth;  // columns of both
  View out;     // the whole output
  Write write;
  bool symmetric;       // left is right, and only the upper triangle is needed
  double* row_squares;  // if given, left's squared row lengths are added to it

  // Once the first terms are in the output, the later ones add to them.
  Write write_from(size_t first_term) const {
    return write == Write::kSet && first_term > depth.begin ? Write::kAdd : write;
  }
};

// Computes any share, in packed blocks that fit the caches.
void multiply_blocked(const Share& share);

// A quicker way for the shares that is_narrow() accepts.
bool is_narrow(const Share& share);
void multiply_narrow(const Share& share);

}  // namespace princax
