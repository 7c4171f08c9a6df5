// Squaring the data loses their small components: rounding in A' * A is about 1e-15 of the largest
// eigenvalue, which leaves eight digits only to those above about 1e-7 of it. Both repairs here go
// back to the data for the rest, with the large components out of the way. Neither costs anything
// where the first `count` eigenvalues are resolved already.
#pragma once

#include <optional>

#include "../data/data.h"
#include "krylov.h"

namespace princax {

// For a complete basis of eigenvectors: solves again on the trailing scores. False if LAPACK fails.
bool resolve_by_rotation(const Data& data, Eigenpairs& pairs, size_t count);

// For a few eigenvectors: searches again beyond the resolved ones. False, and `pairs` is spoilt, if
// that would cost more than `budget`.
bool resolve_by_deflation(const Data& data, Eigenpairs& pairs, double budget);

// The Krylov problem of A' * A, beyond the `locked` eigenvectors of which `first_value` is the
// largest eigenvalue. It does not wait for eigenvalues that it cannot resolve.
KrylovProblem problem_on_data(const Data& data, const Wanted& wanted, double budget,
                              ConstView locked, double first_value);

}  // namespace princax
