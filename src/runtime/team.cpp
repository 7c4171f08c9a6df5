#include "team.h"

#include <chrono>
#include <utility>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

#include "threads.h"

namespace princax {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kTaskBits = 48;
constexpr std::uint64_t kTaskMask = (std::uint64_t{1} << kTaskBits) - 1;

thread_local Team* current_team = nullptr;

// The next loop is often microseconds away, and waking a sleeper takes tens. So a thread first
// spins, then offers its core to others, and only then gives up and returns false.
template <class Condition>
bool wait_awake(Condition is_met) {
  const auto start = std::chrono::steady_clock::now();
  while (!is_met()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 500us) return false;
    if (waited > 20us) std::this_thread::yield();
  }
  return true;
}

// In a virtual machine Linux tends to queue a new or woken thread behind its caller, and takes
// milliseconds to move it to an idle core.
void keep_off_this_core([[maybe_unused]] std::thread& worker) {
#ifdef __linux__
  cpu_set_t cores;
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  CPU_CLR(core, &cores);
  if (CPU_COUNT(&cores) > 0) pthread_setaffinity_np(worker.native_handle(), sizeof cores, &cores);
#endif
}

}  // namespace

Team::Team() : outer_(std::exchange(current_team, this)) {}

Team::~Team() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    is_dismissed_ = true;
  }
  offered_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  current_team = outer_;
}

Team* Team::current() { return current_team; }

void Team::run(size_t tasks, size_t threads, const std::function<void(size_t)>& task) {
  task_ = &task;
  tasks_ = tasks;
  unfinished_ = tasks;
  offer_ = std::uint64_t{threads} << kTaskBits | (tasks - 1);
  if (sleepers_ > 0) {
    const std::lock_guard<std::mutex> lock(mutex_);
    offered_.notify_all();
  }
  start_workers(threads - 1);
  run_task(0);
  claim_tasks(0);
  await_tasks();
  task_ = nullptr;
  if (is_stopping_.exchange(false)) std::rethrow_exception(std::exchange(first_error_, nullptr));
}

bool Team::has_task_for(size_t member) const {
  const std::uint64_t offer = offer_;
  return (offer & kTaskMask) > 0 && member < offer >> kTaskBits;
}

// A loop cannot end while a claim on it is open, so its fields are read only after the claim.
void Team::claim_tasks(size_t member) {
  std::uint64_t offer = offer_;
  while ((offer & kTaskMask) > 0 && member < offer >> kTaskBits) {
    if (!offer_.compare_exchange_weak(offer, offer - 1)) continue;
    run_task(tasks_ - (offer & kTaskMask));
    offer = offer_;
  }
}

void Team::run_task(size_t index) {
  try {
    if (!is_stopping_) {
      checkpoint();
      (*task_)(index);
    }
  } catch (...) {
    keep_first_error();
  }
  --unfinished_;
}

void Team::keep_first_error() {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (!first_error_) first_error_ = std::current_exception();
  is_stopping_ = true;
}

void Team::start_workers(size_t count) {
  try {
    while (workers_.size() < count && has_task_for(0)) {
      keep_off_this_core(workers_.emplace_back(&Team::serve, this, workers_.size() + 1));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The threads that did start take all the tasks.
  }
}

void Team::serve(size_t member) {
  current_team = this;
  const auto is_called = [&] { return is_dismissed_ || has_task_for(member); };
  while (!is_dismissed_) {
    claim_tasks(member);
    if (wait_awake(is_called)) continue;
    std::unique_lock<std::mutex> lock(mutex_);
    ++sleepers_;
    offered_.wait(lock, is_called);
    --sleepers_;
  }
}

// Only the caller can see an interrupt, so it keeps looking while the last tasks run. It naps and
// is never woken, since that would draw it onto the waking worker's core.
void Team::await_tasks() {
  constexpr int kRoundsAwake = 20;
  for (int round = 0; !wait_awake([&] { return unfinished_ == 0; }); ++round) {
    try {
      checkpoint();
    } catch (...) {
      keep_first_error();
    }
    if (round >= kRoundsAwake) std::this_thread::sleep_for(1ms);
  }
}

}  // namespace princax
