#pragma once

#include <vector>

#include "operand.h"

namespace princax {

// A sparse matrix stored line by line, as R's Matrix package keeps it: the lines are columns in a
// CsparseMatrix and rows in an RsparseMatrix. Without `values.cells` every stored entry is 1.
struct Compressed {
  size_t lines;
  size_t line_length;
  const int* starts;     // where each line's entries begin, and where the last one's end
  const int* positions;  // each entry's place in its line, increasing
  Column values;

  double value(size_t entry) const { return values.cells == nullptr ? 1 : values.cell(entry); }

  // The entries of a line whose positions are in `span`.
  Range entries(size_t line, Range span) const;
};

// A sparse product works on this many vectors at once. They are stored side by side, so that each
// entry of the matrix touches one cache line.
constexpr size_t kOctet = 8;

// A compressed matrix cut across its lines into bands whose part of an octet fits in cache.
class Banded {
 public:
  explicit Banded(const Compressed& matrix);

  const Compressed& matrix() const { return matrix_; }
  size_t band_length() const { return band_length_; }

  // Both add to `out`, within a window of the matrix. Octets begin where the window does.
  // out[line] += value * in[position]
  void gather(Range lines, Range span, const double* in, double* out) const;
  // out[position] += value * in[line]
  void scatter(Range lines, Range span, const double* in, double* out) const;

 private:
  template <class Kernel>
  void for_each_band(Range lines, Range span, const double* in, double* out) const;

  Compressed matrix_;
  size_t band_length_;
  std::vector<int> band_starts_;  // for each band and line, the first entry
};

}  // namespace princax
