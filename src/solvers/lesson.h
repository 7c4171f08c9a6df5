// PCA in four steps of plain Armadillo. Small data run through them (small_data.h), the lesson's
// vignette prints lesson.cpp, and the tests hold the tuned kernels against it.
#pragma once

#include <optional>

#include "eigenpairs.h"

namespace princax::lesson {

arma::mat center_columns(const arma::mat& x);
arma::mat covariance(const arma::mat& x0);
std::optional<Eigenpairs> eigen_sym(const arma::mat& c);
Eigenpairs keep_first(const Eigenpairs& pairs, size_t k);

}  // namespace princax::lesson
