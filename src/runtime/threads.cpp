#include "threads.h"

#include <cmath>
#include <cstdlib>
#include <optional>

#ifdef __linux__
#include <sched.h>
#endif

#include "cgroup.h"
#include "team.h"
#include "watch.h"

namespace princax {
namespace {

// docs/threads.md has the measurements behind both. This is about 50 microseconds of work, which is
// what starting and joining a thread costs.
constexpr double kOperationsPerThread = 8e6;
// Beyond this many, the serial parts and the memory's speed leave little to gain.
constexpr size_t kMostDefaultThreads = 16;

size_t thread_count = 1;

struct Stopped : std::exception {};

bool is_in_task() { return Team::current() != nullptr && Team::current()->is_busy(); }

size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

size_t default_thread_count(const std::string& root) {
  const auto cores = static_cast<double>(std::min(usable_cores(), kMostDefaultThreads));
  auto count = static_cast<size_t>(std::min(cores, std::ceil(cgroup_cores(root))));
  for (const char* name : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"}) {
    const char* text = std::getenv(name);
    const size_t limit = text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
    if (limit > 0) count = std::min(count, limit);
  }
  // R CMD check allows two.
  return std::getenv("_R_CHECK_LIMIT_CORES_") == nullptr ? count : std::min<size_t>(count, 2);
}

void set_thread_count(size_t count) { thread_count = count; }

size_t threads_for(double operations) {
  if (is_in_task()) return 1;
  const double worthwhile = std::max(1.0, operations / kOperationsPerThread);
  return static_cast<size_t>(std::min(static_cast<double>(thread_count), worthwhile));
}

void checkpoint() {
  if (Team::current() != nullptr && Team::current()->is_stopping()) throw Stopped();
  poll_watcher();
}

void parallel_for(size_t tasks, size_t threads, const std::function<void(size_t)>& run) {
  threads = std::min(threads, tasks);
  if (threads <= 1 || is_in_task()) {
    for (size_t task = 0; task < tasks; ++task) {
      run(task);
      checkpoint();
    }
    return;
  }
  std::optional<Team> own;
  (Team::current() != nullptr ? *Team::current() : own.emplace()).run(tasks, threads, run);
}

void parallel_ranges(Range range, double operations, const std::function<void(Range)>& run) {
  const size_t threads = threads_for(operations);
  const size_t parts = std::min(range.size(), threads == 1 ? 1 : 8 * threads);
  parallel_for(parts, threads, [&](size_t part) { run(range.part(part, parts)); });
}

}  // namespace princax
