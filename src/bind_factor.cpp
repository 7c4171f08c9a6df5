// The binding that keeps a summary's factor short.
#include "factor/factor.h"
#include "r_call.h"
#include "r_objects.h"

// The R of x = QR, with min(nrow, ncol) rows. Zeros at the start of a row cost nothing.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_triangular_factor(SEXP x) {
  return princax::call_from_r([&] {
    const princax::ConstView matrix = princax::read_matrix(x, "factor");
    const princax::RMatrix triangle(std::min(matrix.rows, matrix.cols), matrix.cols, R_NilValue,
                                    R_NilValue);
    if (triangle.cells.rows > 0) princax::triangular_factor(matrix, triangle.cells);
    return triangle.object;
  });
}
