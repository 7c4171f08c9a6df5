// Stands in for src/runtime/team.cpp, to estimate a fit on more cores than the machine has. Each
// loop is cut as for that many threads, but its tasks run one by one. Their times are dealt to the
// imagined cores, and the totals are left in an environment variable for bench/threads.R.
#include <chrono>
#include <cstdlib>
#include <string>
#include <utility>

#include "team.h"

namespace princax {
namespace {

Team* current_team = nullptr;
double loops = 0;
double task_seconds = 0;
double dealt_seconds = 0;
double started = 0;
size_t widest = 1;

}  // namespace

Team::Team() : outer_(std::exchange(current_team, this)) {}

Team::~Team() {
  current_team = outer_;
  started += static_cast<double>(std::exchange(widest, 1) - 1);
  std::string totals;
  for (const double total : {loops, task_seconds, dealt_seconds, started}) {
    totals += std::to_string(total) + " ";
  }
  setenv("PRINCAX_SIMULATED", totals.c_str(), 1);
}

Team* Team::current() { return current_team; }

void Team::run(size_t tasks, size_t threads, const std::function<void(size_t)>& task) {
  task_ = &task;
  std::vector<double> busy(threads);
  for (size_t index = 0; index < tasks; ++index) {
    const auto start = std::chrono::steady_clock::now();
    task(index);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    *std::min_element(busy.begin(), busy.end()) += taken.count();
    task_seconds += taken.count();
  }
  dealt_seconds += *std::max_element(busy.begin(), busy.end());
  widest = std::max(widest, threads);
  ++loops;
  task_ = nullptr;
}

}  // namespace princax
