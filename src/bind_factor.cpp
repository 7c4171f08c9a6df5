// The bindings for dense decompositions.
#include "factor/factor.h"
#include "factor/workspace.h"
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

// The squared singular values of x, one for each row and the largest first.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_gram_eigenvalues(SEXP x) {
  return princax::call_from_r([&] {
    const princax::Operand matrix = princax::read_matrix(x, "x");
    const princax::Workspace gram(matrix.rows(), matrix.rows());
    princax::cross_product(matrix.t(), gram);
    std::vector<double> values(gram.rows);
    if (!princax::symmetric_eigenvalues(gram.read_only(), values.data())) {
      throw princax_error("The eigenvalues did not converge. Try again.");
    }
    return values;
  });
}
