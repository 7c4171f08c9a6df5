#pragma once

#include <utility>

#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "operand.h"

namespace princax {

// One thread's part of a product: out = left * right'. Both operands have the summed index as
// their columns.
struct Part {
  Operand left;
  Operand right;
  View out;
  Write write;
  double* row_squares;  // if given, left's squared row lengths are added to it

  size_t depth() const { return left.cols(); }

  // Some rows and columns of the output, and some terms of their sums.
  Part within(Range rows, Range cols, Range terms) const {
    const bool adds_squares = row_squares != nullptr && cols.begin == 0;
    return {left.block(rows, terms), right.block(cols, terms), out.block(rows, cols),
            write_from(terms.begin), adds_squares ? row_squares + rows.begin : nullptr};
  }

  // Once the first terms are in the output, the later ones add to them.
  Write write_from(size_t first_term) const {
    return write == Write::kSet && first_term > 0 ? Write::kAdd : write;
  }
};

// Computes any part, in packed blocks that fit the caches.
void multiply_blocked(const Part& part);

// A quicker way for the parts that is_narrow() accepts.
bool is_narrow(const Part& part);
void multiply_narrow(const Part& part);

// The upper triangle of a' * a, exactly. False unless the cells are small whole numbers.
bool cross_in_shorts(const Operand& a, View out);

// Sets `out` to the cells, or adds or subtracts them.
void write_matrix(View cells, View out, Write write);

// Reading a cell from memory takes about as long as this many operations.
constexpr double kOperationsPerRead = 24;

// Into how many parts a sum of `depth` terms is worth cutting, each with an output of its own.
size_t count_partial_sums(View out, size_t depth, size_t threads);

// Computes the parts in parallel and adds them in order. That also keeps rounding from growing
// with the depth.
void sum_in_parts(size_t parts, size_t threads, View out, Write write,
                  const std::function<void(size_t part, View sum)>& compute);

// Counts work towards the progress bar, and allows an interrupt. It does so only now and then,
// since small blocks would spend longer on reading the clock than on their work.
class Progress {
 public:
  void add(size_t operations) {
    unreported_ += operations;
    if (unreported_ < 10000000) return;
    count_operations(static_cast<double>(std::exchange(unreported_, 0)));
    checkpoint();
  }

 private:
  size_t unreported_ = 0;
};

}  // namespace princax
