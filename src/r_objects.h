// R's objects as the core's types, and back. Nothing is trusted: a malformed object is an error.
#pragma once

#include "data/dense_cells.h"
#include "data/standardised.h"
#include "solvers/armadillo.h"

namespace princax {

// A list's or an environment's element by its exact name, or NULL.
SEXP field(SEXP list, const char* name);

inline size_t length_of(SEXP object) { return static_cast<size_t>(Rf_xlength(object)); }

// These borrow R's memory. read_cells() takes every storage of R/cells.R, and read_dense() a matrix
// or a list of columns.
std::unique_ptr<Cells> read_cells(SEXP cells, bool transpose = false);
std::unique_ptr<Cells> read_blocks(SEXP cells, bool transpose);
DenseCells read_dense(SEXP cells);
Column read_column(SEXP vector);
// A standard with conditions needs the table, which has those of its rows.
Standard read_standard(SEXP standard, const Cells& cells, SEXP table);
Standard read_standard(SEXP standard, size_t cols);
ConstView read_matrix(SEXP matrix, const char* name);
// Null for R's NULL or FALSE.
const double* read_optional(SEXP vector, size_t length, const char* name);

// What new_standard() takes in R.
Rcpp::List list_statistics(std::vector<ColumnStatistics> columns, const Counted& counted,
                           size_t rows);

// A double matrix for R, uninitialised. Either set of names may be NULL.
struct RMatrix {
  RMatrix(size_t rows, size_t cols, SEXP row_names, SEXP col_names);
  Rcpp::RObject object;
  View cells{};
};

// A double vector for R, uninitialised.
Rcpp::NumericVector new_vector(size_t length);

}  // namespace princax
