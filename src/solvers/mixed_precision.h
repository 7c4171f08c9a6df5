// Few digits first, doubles to finish. The cross-product in floats or 16-bit integers,
// F = A'A + E, takes a half or a quarter of the time, and its leading eigenvectors are right to
// about six or four digits. A pass over the data in doubles gives their true residuals, and a
// Newton step that needs only F removes those. What that step cannot see is E times the step. After
// floats, a bound usually shows that this is small enough. Otherwise a second pass measures it, and
// gives the scores on the way.
#pragma once

#include <optional>

#include "../data/data.h"
#include "passes.h"

namespace princax {

// The cost of the cross-product behind `count` eigenpairs, in doubles or, if cheaper, this way.
double cross_cost(size_t size, size_t count, const Effort& effort);

// The scalar that beats doubles by most. A share of the variance leaves the count open, and with it
// whether the exact passes would pay.
std::optional<Rough> choose_rough(size_t size, const Wanted& wanted, const Effort& effort);

// For the tests: makes choose_rough() take this scalar wherever it can, however small the data.
void force_rough(std::optional<Rough> scalar);

// The first `count` eigenpairs of A' * A, or nothing unless they are shown to keep the accuracy
// promise.
std::optional<Found> solve_in_mixed_precision(const Data& data, size_t count, Rough scalar,
                                              Keep keep);

}  // namespace princax
