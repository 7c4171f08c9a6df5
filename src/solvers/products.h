// The large products of the algorithm, for Armadillo's matrices. Each gives what the expression in
// its comment would, through the tuned kernels and not the BLAS.
#pragma once

#include "../data/data.h"
#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "armadillo.h"

namespace princax {

inline View view(arma::mat& m) { return {m.memptr(), m.n_rows, m.n_cols, m.n_rows}; }
inline ConstView view(const arma::mat& m) { return {m.memptr(), m.n_rows, m.n_cols, m.n_rows}; }

// Some of a matrix's columns as a matrix on the same memory.
inline arma::mat borrow_cols(arma::mat& m, Range cols) {
  return {m.memptr() + cols.begin * m.n_rows, m.n_rows, cols.size(), false, true};
}

inline arma::mat uninitialised(size_t rows, size_t cols) {
  arma::mat m(rows, cols, arma::fill::none);
  claim_pages(m.memptr(), m.n_elem);
  return m;
}

// The same where the later columns may never be used, and take no memory until they are.
inline arma::mat reserved(size_t rows, size_t cols) {
  arma::mat m(rows, cols, arma::fill::none);
  prefer_large_pages(m.memptr(), m.n_elem * sizeof(double));
  return m;
}

// a * b
inline arma::mat product(const Operand& a, const arma::mat& b) {
  arma::mat out = uninitialised(a.rows(), b.n_cols);
  multiply(a, view(b), view(out));
  return out;
}

// a.t() * b
inline arma::mat inner_product(const Operand& a, const arma::mat& b) { return product(a.t(), b); }

// a.t() * a
inline arma::mat cross(const Data& a) {
  arma::mat out = uninitialised(a.cols(), a.cols());
  a.cross(view(out));
  return out;
}

// a.t() * (a * b)
inline arma::mat cross_times(const Data& a, const arma::mat& b) {
  arma::mat out = uninitialised(a.cols(), b.n_cols);
  cross_times(a, view(b), view(out));
  return out;
}

// a.head_cols(b.n_cols) = a * b, with no second matrix of a's size.
void multiply_in_place(View a, const arma::mat& b);

}  // namespace princax
