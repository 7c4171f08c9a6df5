// The cross-product that a table is expected to have, given its observed cells: that of the
// completed table plus every row's conditional covariance, as in the EM algorithm.
#pragma once

#include "gaps_fill.h"
#include "gaps_model.h"

namespace princax {

struct ExpectedTable {
  arma::vec values;           // of the gaps, column by column
  arma::vec added_variances;  // to each column of the completed table
  arma::mat root;  // root.t() * root is the expected weighted cross-product about the centre
};

// Under a model of the rows with these components and means.
ExpectedTable expected_table(const GappedTable& table, const Components& model,
                             const arma::vec& means);

// For each column, the first that no row observes together with it, or else the column itself.
arma::uvec first_never_together(ConstView cells);

}  // namespace princax
