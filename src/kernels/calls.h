// Unpacks genotypes a byte at a time, from tables.
#pragma once

#include "lanes.h"

namespace princax {

// For each byte, its four counts as doubles, with zero for a gap, and masks of its gaps.
struct CallTables {
  alignas(64) std::uint64_t counts[256][4] = {};
  alignas(64) std::uint64_t gaps[256][4] = {};

  constexpr CallTables() {
    constexpr std::uint64_t kTwoGapOneNone[4] = {0x4000ULL << 48U, 0, 0x3FF0ULL << 48U, 0};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned place = 0; place < 4; ++place) {
        const unsigned code = byte >> 2 * place & 3U;
        counts[byte][place] = kTwoGapOneNone[code];
        gaps[byte][place] = code == 1 ? ~std::uint64_t{0} : 0;
      }
    }
  }
};

inline constexpr CallTables kCallTables;

// Writes four counts for each byte, and `gap` for a missing call.
struct UnpackCalls {
  template <size_t Width>
  PRINCAX_INLINE static void run(const std::uint8_t* bytes, size_t count, double gap, double* to) {
    constexpr size_t kLanes = std::min<size_t>(Width, 4);
    using Word = Bits<kLanes>;
    std::uint64_t gap_bits = 0;
    load(gap_bits, &gap);
    const Word fill = Word{} + gap_bits;
    for (size_t i = 0; i < count; ++i) {
      const size_t byte = bytes[i];
      PRINCAX_UNROLL
      for (size_t place = 0; place < 4; place += kLanes) {
        Word counts;
        Word gaps;
        load(counts, &kCallTables.counts[byte][place]);
        load(gaps, &kCallTables.gaps[byte][place]);
        store(counts | (gaps & fill), to + 4 * i + place);
      }
    }
  }
};

}  // namespace princax
