// How many components the model of a table with gaps gets.
#pragma once

#include "gaps_model.h"

namespace princax {

// A round of fitting costs the cube of the rank for each row and column.
constexpr size_t kMostAutomaticRank = 100;

// With every component there would be no residual to learn from.
size_t largest_model_rank(const GappedTable& table);

// The model behind a fit of k components.
LowRankModel model_for_fit(const GappedTable& table, size_t k);

// The fewest components that predict held-out cells within a standard error of the best number.
// The errors are weighed by `sdev`, each column's spread in the units of the fit.
size_t cross_validate(const GappedTable& table, const arma::vec& sdev);

}  // namespace princax
