// What surrounds every call from R: its options, threads, interrupts, progress and errors.
#pragma once

#include <cmath>
#include <new>

#include "runtime/failure.h"
#include "runtime/team.h"
#include "runtime/watch.h"
#include "solvers/armadillo.h"

namespace princax {

void apply_r_options();

// Lets R handle an interrupt, and reports to `progress`, which is an R function or NULL. If R
// jumps, the C++ stack unwinds first.
void consult_r(SEXP progress, const std::string& stage, double fraction);

template <class Work>
auto call_from_r(Work work, SEXP progress = R_NilValue) {
  apply_r_options();
  const Watch watch([progress](const std::string& stage, double fraction) {
    consult_r(progress, stage, fraction);
  });
  Team team;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw princax_error("There is not enough memory. Free some, or ask for fewer components.");
  }
}

}  // namespace princax
