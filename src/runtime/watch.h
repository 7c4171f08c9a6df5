#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace princax {

// While a Watch lives, checkpoints on its thread call `watcher` a few times a second with the
// current stage and the fraction of it that is done (NaN where unknown). The watcher may throw.
class Watch {
 public:
  using Watcher = std::function<void(const std::string& stage, double fraction)>;
  explicit Watch(Watcher watcher);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

 private:
  friend void poll_watcher();

  Watcher watcher_;
  std::chrono::steady_clock::time_point next_poll_;
  Watch* outer_;  // a storage that reads through R may call the core again
};

void poll_watcher();

// Names the work that begins. Where its `operations` are known, count_operations() advances it.
void begin_stage(std::string stage, double operations = 0);
void count_operations(double operations);

}  // namespace princax
