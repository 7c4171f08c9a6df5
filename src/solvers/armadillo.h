// Armadillo with the least of Rcpp, which compiles fastest. Makevars configures it.
#pragma once

#include <RcppArmadillo/Lightest>
