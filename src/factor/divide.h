// Divide and conquer, for a symmetric tridiagonal matrix T or an upper bidiagonal one B. Cutting
// either in two leaves T, or B'B, as two halves plus z z', so both share one merge.
#pragma once

#include <vector>

#include "../kernels/operand.h"

namespace princax {

// What a reduction leaves. `beside` is next to the diagonal, and `taus` belong to the reflectors.
struct Band {
  explicit Band(size_t order) : diagonal(order), beside(order), taus(order) {}
  std::vector<double> diagonal;
  std::vector<double> beside;
  std::vector<double> taus;
};

// A problem's values are either those of T, or the roots of those of B'B.
enum class Values : std::uint8_t { kEigen, kSingular };

// The largest `vectors.cols` values and their (right) vectors, largest first. False on failure.
bool divide_and_conquer(Band band, Values kind, double* values, View vectors);

// One solved half. Its part of z is `weight` times the row of its vectors that touches the cut.
struct Half {
  const double* values;
  View vectors;
  double weight;
};

// Writes as many of the joint problem's largest values as `vectors` has columns. `values` may be
// the halves' own.
bool merge_halves(const Half& upper, const Half& lower, Values kind, double* values, View vectors);

}  // namespace princax
