// Armadillo with little of Rcpp, which compiles faster; clang rejects the Lightest of RcppArmadillo
// 0.12. Makevars configures it.
#pragma once

#include <RcppArmadillo/Lighter>
