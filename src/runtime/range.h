#pragma once

#include <algorithm>
#include <cstddef>

namespace princax {

using std::size_t;

constexpr size_t divide_up(size_t count, size_t step) { return (count + step - 1) / step; }
constexpr size_t round_up(size_t count, size_t step) { return divide_up(count, step) * step; }

// The indices from `begin` up to, and without, `end`.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }

  // At most `length` indices, starting at `first`.
  Range from(size_t first, size_t length) const { return {first, std::min(end, first + length)}; }

  // `inner` counts from this range's beginning.
  Range within(Range inner) const { return {begin + inner.begin, begin + inner.end}; }

  // One of `parts` nearly equal parts, cut at multiples of `step`.
  Range part(size_t index, size_t parts, size_t step = 1) const {
    const size_t steps = divide_up(size(), step);
    const auto cut = [&](size_t i) { return std::min(end, begin + steps * i / parts * step); };
    return {cut(index), cut(index + 1)};
  }
};

}  // namespace princax
