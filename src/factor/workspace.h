#pragma once

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "../runtime/threads.h"

namespace princax {

// An uninitialised matrix whose columns begin on cache lines. An odd number of lines lies between
// them, so that neighbours do not compete for the same cache sets.
class Workspace : public View {
 public:
  Workspace(size_t height, size_t width)
      : View{nullptr, height, width, round_up(height, 8) | 8U}, buffer_(stride * width) {
    cells = buffer_.data();
  }

 private:
  Buffer buffer_;
};

// Runs tasks on strips of columns that are wide enough to repay packing a product's other operand.
// Too few columns for that stay together, and their products take the threads instead.
inline void parallel_strips(size_t cols, double operations, const std::function<void(Range)>& run) {
  constexpr size_t kNarrowest = 48;
  constexpr size_t kWidest = 264;
  const size_t offered = threads_for(operations);
  const size_t threads =
      2 * (cols / kNarrowest) > offered ? std::min(offered, cols / kNarrowest) : 1;
  const size_t strips = round_up(divide_up(cols, kWidest), threads);
  parallel_for(strips, threads, [&](size_t strip) { run(Range{0, cols}.part(strip, strips, 8)); });
}

}  // namespace princax
