#pragma once

#include <stdexcept>

// Rcpp names an R condition after the C++ type that was thrown, so this one stands outside the
// namespace and is spelt as R users catch it.
struct princax_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
