#pragma once

#include <functional>
#include <string>

#include "range.h"

namespace princax {

// The cores that this process may use, within the limits that its environment sets. `root` is
// as in cgroup.h.
size_t default_thread_count(const std::string& root = "");
void set_thread_count(size_t count);

// How many threads are worth starting for this many floating-point operations. Inside a
// parallel_for it is one, so loops nest without starting more.
size_t threads_for(double operations);

// Runs every task, on the calling thread and up to `threads - 1` others of its Team. Task 0 always
// runs on the calling thread, and so may call R. Which thread takes the others varies: for results
// that repeat bit for bit, each task writes to a place of its own. The first exception stops the
// rest.
void parallel_for(size_t tasks, size_t threads, const std::function<void(size_t task)>& run);

// Cuts `range` into parts and runs them in parallel.
void parallel_ranges(Range range, double operations, const std::function<void(Range)>& run);

// Called between blocks of work, from any thread. It throws when the work must stop.
void checkpoint();

}  // namespace princax
