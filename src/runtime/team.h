#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "range.h"

namespace princax {

// The workers behind parallel_for(), for as long as one call from R lasts. They start when a loop
// first needs them and are joined when the call ends, so a fork finds no pool to break.
//
// There is no barrier. Threads claim tasks, and the caller waits only for tasks that were claimed,
// so a worker that the system has set aside holds nobody up.
class Team {
 public:
  Team();
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  // The team that this thread leads or works in, or null.
  static Team* current();

  bool is_busy() const { return task_ != nullptr; }
  bool is_stopping() const { return is_stopping_; }
  void run(size_t tasks, size_t threads, const std::function<void(size_t)>& task);

 private:
  bool has_task_for(size_t member) const;
  void claim_tasks(size_t member);
  void run_task(size_t index);
  void keep_first_error();
  void start_workers(size_t count);
  void serve(size_t member);
  void await_tasks();

  Team* outer_;
  std::vector<std::thread> workers_;
  const std::function<void(size_t)>* task_ = nullptr;
  size_t tasks_ = 0;
  // The loop's thread count in the high bits and its unclaimed tasks in the low: one word, so that
  // a claim checks both at once.
  std::atomic<std::uint64_t> offer_{0};
  std::atomic<size_t> unfinished_{0};
  std::atomic<size_t> sleepers_{0};
  std::atomic<bool> is_stopping_{false};
  std::atomic<bool> is_dismissed_{false};
  std::exception_ptr first_error_;
  std::mutex mutex_;
  std::condition_variable offered_;
};

}  // namespace princax
