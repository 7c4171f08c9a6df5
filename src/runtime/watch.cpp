#include "watch.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <thread>
#include <utility>

namespace princax {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval(50);

Watch::Watcher current_watcher;
std::thread::id watching_thread;
Clock::time_point next_poll;
std::string current_stage;
double stage_operations = 0;
std::atomic<std::uint64_t> operations_done{0};

}  // namespace

Watch::Watch(Watcher watcher) {
  current_watcher = std::move(watcher);
  watching_thread = std::this_thread::get_id();
  next_poll = Clock::now() + kPollInterval;
  current_stage.clear();
  stage_operations = 0;
}

Watch::~Watch() { watching_thread = std::thread::id(); }

void poll_watcher() {
  if (std::this_thread::get_id() != watching_thread || Clock::now() < next_poll) return;
  next_poll = Clock::now() + kPollInterval;
  const double done = static_cast<double>(operations_done);
  current_watcher(current_stage,
                  stage_operations > 0 ? std::min(1.0, done / stage_operations) : std::nan(""));
}

void begin_stage(std::string stage, double operations) {
  current_stage = std::move(stage);
  stage_operations = operations;
  operations_done = 0;
  poll_watcher();
}

void count_operations(double operations) {
  operations_done.fetch_add(static_cast<std::uint64_t>(operations), std::memory_order_relaxed);
}

}  // namespace princax
