// What surrounds every call from R: its options, threads, interrupts, progress and errors.
#pragma once

#include <cmath>
#include <optional>

#include "runtime/failure.h"
#include "runtime/watch.h"
#include "solvers/armadillo.h"

namespace princax {

void apply_r_options();

// Lets R handle an interrupt, and reports to `progress`, which is an R function or NULL. If R
// jumps, the C++ stack unwinds first.
void consult_r(SEXP progress, const std::string& stage, double fraction);

void run_for_r(const std::function<void()>& work, SEXP progress);

template <class Work>
auto call_from_r(Work work, SEXP progress = R_NilValue) {
  std::optional<decltype(work())> result;
  run_for_r([&] { result.emplace(work()); }, progress);
  return std::move(*result);
}

}  // namespace princax
