// Prints the microseconds that a second thread adds to a loop: to start and join it, to hand it a
// task while it is awake, and to wake it. Each is a median.
#include <chrono>
#include <cstdio>

#include "../src/runtime/team.h"
#include "../src/runtime/threads.h"

namespace {

// Task 0 waits for task 1, so the other thread must take that.
void meet() {
  std::atomic<bool> has_met{false};
  princax::parallel_for(2, 2, [&](size_t task) {
    if (task == 1) has_met = true;
    while (!has_met) continue;
  });
}

void report(const char* name, std::chrono::microseconds pause) {
  std::vector<double> times(201);
  for (double& time : times) {
    if (pause.count() > 0) std::this_thread::sleep_for(pause);
    const auto start = std::chrono::steady_clock::now();
    meet();
    time =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %.1f\n", name, times[times.size() / 2]);
}

}  // namespace

int main() {
  using namespace std::chrono_literals;
  report("start", 2ms);
  const princax::Team team;
  report("hand_over", 0ms);
  report("wake", 2ms);
}
