#pragma once

#include <functional>

#include "range.h"

namespace princax {

// The cores that this process may use, within the limits that its environment sets.
size_t default_thread_count();
void set_thread_count(size_t count);

// How many threads are worth starting for this many floating-point operations. Inside a
// parallel_for it is one, so loops nest without starting more.
size_t threads_for(double operations);

// Runs every task, on the calling thread and `threads - 1` others. The threads last for one call,
// so there is no pool for a fork to break. Which thread takes which task varies: for results that
// repeat bit for bit, each task writes to a place of its own. The first exception stops the rest.
void parallel_for(size_t tasks, size_t threads, const std::function<void(size_t task)>& run);

// Cuts `range` into parts and runs them in parallel.
void parallel_ranges(Range range, double operations, const std::function<void(Range)>& run);

// Called between blocks of work, from any thread. It throws when the work must stop.
void checkpoint();

}  // namespace princax
