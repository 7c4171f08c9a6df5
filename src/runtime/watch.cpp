#include "watch.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <utility>

namespace princax {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval(50);

// Only the thread that R called has one.
thread_local Watch* current_watch = nullptr;
std::string current_stage;
double stage_operations = 0;
std::atomic<std::uint64_t> operations_done{0};

}  // namespace

Watch::Watch(Watcher watcher)
    : watcher_(std::move(watcher)),
      next_poll_(Clock::now() + kPollInterval),
      outer_(std::exchange(current_watch, this)) {
  if (outer_ == nullptr) begin_stage("");
}

Watch::~Watch() { current_watch = outer_; }

void poll_watcher() {
  if (current_watch == nullptr || Clock::now() < current_watch->next_poll_) return;
  current_watch->next_poll_ = Clock::now() + kPollInterval;
  const double done = static_cast<double>(operations_done);
  current_watch->watcher_(
      current_stage, stage_operations > 0 ? std::min(1.0, done / stage_operations) : std::nan(""));
}

void begin_stage(std::string stage, double operations) {
  if (current_watch == nullptr) return;
  current_stage = std::move(stage);
  stage_operations = operations;
  operations_done = 0;
  poll_watcher();
}

void count_operations(double operations) {
  operations_done.fetch_add(static_cast<std::uint64_t>(operations), std::memory_order_relaxed);
}

}  // namespace princax
