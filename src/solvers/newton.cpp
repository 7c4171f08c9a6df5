#include "newton.h"

#include "../runtime/threads.h"
#include "accuracy.h"
#include "orthonormal.h"

namespace princax {

arma::mat newton_steps(const Symmetric& matrix, const Eigenpairs& pairs, arma::mat& residuals) {
  constexpr int kMostIterations = 100;
  constexpr double kGoal = kResidual / 4;
  // Each equation is divided by its eigenvalue, which keeps the directions in a float's range.
  const arma::rowvec values = pairs.values.head(residuals.n_cols).t();
  residuals.each_row() /= values;
  arma::rowvec squares = arma::sum(arma::square(residuals));
  arma::mat directions = residuals;
  arma::mat steps(arma::size(residuals), arma::fill::zeros);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const arma::uvec open = arma::find(squares > kGoal * kGoal);
    if (open.is_empty()) break;
    arma::mat images = matrix.times(directions.cols(open));
    project_out(view(pairs.vectors), images);
    for (size_t i = 0; i < open.n_elem; ++i) {
      const size_t j = open[i];
      const arma::vec image = directions.col(j) - images.col(i) * (1 / values[j]);
      const double length = squares[j] / arma::accu(directions.col(j) % image);
      steps.col(j) += length * directions.col(j);
      residuals.col(j) -= length * image;
      const double before = std::exchange(squares[j], arma::accu(arma::square(residuals.col(j))));
      directions.col(j) = residuals.col(j) + squares[j] / before * directions.col(j);
    }
    checkpoint();
  }
  residuals.each_row() %= values;
  return steps;
}

}  // namespace princax
