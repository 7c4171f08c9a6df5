// From data to principal axes: choose a solver, hand over where it gives up, and fix the signs.
#pragma once

#include "../data/data.h"
#include "cost.h"
#include "passes.h"
#include "small_data.h"

namespace princax {

struct Options {
  Solver solver;
  Wanted wanted;
  bool units_differ;  // whether the columns' spreads lie orders of magnitude apart
  // The cells behind the data, where they have no weights.
  const PlainTable* plain = nullptr;
  bool wants_scores = false;  // of these very data, with their weights and in their unit
};

// The eigenpairs of A' * A or, if `of_rows`, of A * A'. The values are the same.
struct Solution : Found {
  Solver solver;
  bool of_rows;
};

Solution solve(const Data& data, const Options& options);

// Writes the axes, which may lie in R's memory, and signs the solution to match. Products that
// are left then have the scores as product * turn.
void write_axes(const Data& data, Solution& solution, View axes);

// Makes each column's largest entry positive; among those within 1e-6 of it, the first. Returns the
// sign by which each column was multiplied.
arma::vec fix_signs(View vectors);

}  // namespace princax
