#pragma once

#include <vector>

#include "lanes.h"

namespace princax {

// Where the block that is packed next lies in memory. Each tile fetches a few of its stored columns
// as it multiplies, so that waiting for memory overlaps with arithmetic.
class Upcoming {
 public:
  void assign(const Operand& block) {
    const Range rows = block.stored_rows();
    const Range cols = block.stored_cols();
    starts_.resize(rows.size() == 0 ? 0 : cols.size());
    lines_ = 0;
    for (size_t k = 0; k < starts_.size(); ++k) {
      const Column column = block.stored_column(cols.begin + k);
      starts_[k] = address_of(column, rows.begin);
      lines_ = std::max(lines_, divide_up(address_of(column, rows.end) - starts_[k], kLine));
    }
  }

  Range columns() const { return {0, starts_.size()}; }
  size_t lines() const { return lines_; }

  PRINCAX_INLINE void fetch(Range columns, Range lines) const {
    for (size_t k = columns.begin; k < columns.end; ++k) {
      for (size_t line = lines.begin; line < std::min(lines.end, lines_); ++line) {
        prefetch_far(starts_[k] + line * kLine);
      }
    }
  }

 private:
  static constexpr size_t kLine = 64;
  std::vector<std::uintptr_t> starts_;
  size_t lines_ = 0;  // of the cache, in each column
};

}  // namespace princax
