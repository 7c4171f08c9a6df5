// The scalars that a tile can multiply. Data are read as doubles and sums are written as doubles,
// so a scalar need only say how it is made from them and how it multiplies.
#pragma once

#include <type_traits>

#include "lanes.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace princax {

// Two 16-bit whole numbers from one column. One instruction multiplies two such pairs and adds the
// products, so a vector does four times the work of doubles. A sum of them is one 32-bit number.
using ShortPair = std::int32_t;

// A tile sums this many steps before it turns to doubles. So 512 products of cells from -2047 to
// 2047 stay below 2^31, and the rounding of floats stays small.
constexpr size_t kTileDepth = 256;
constexpr std::uint64_t kLargestShort = 2047;

template <class Scalar>
constexpr size_t kPerDouble = std::is_same_v<Scalar, double> ? 1 : 2;
template <class Scalar>
constexpr size_t kCellsPerScalar = std::is_same_v<Scalar, ShortPair> ? 2 : 1;

// Scalars that fill a vector of Width doubles.
template <class Scalar, size_t Width>
using Scalars = Lanes<Scalar, Width * kPerDouble<Scalar>>;

// Stores the cells of one, two or four vectors as one vector of scalars. Bits are set in `misfits`
// if a cell is not a whole number that a ShortPair may hold.
template <size_t Width>
PRINCAX_INLINE void store_as(const Vector<Width>* cells, double* to, Bits<Width>& /*misfits*/) {
  store(cells[0], to);
}

template <size_t Width>
PRINCAX_INLINE void store_as(const Vector<Width>* cells, float* to, Bits<Width>& /*misfits*/) {
  store(__builtin_convertvector(cells[0], Lanes<float, Width>), to);
  store(__builtin_convertvector(cells[1], Lanes<float, Width>), to + Width);
}

// Adding 1.5 * 2^52 rounds a double and leaves the whole number in its low bits. The rows come out
// shuffled, which a cross-product does not notice, since all columns are shuffled alike.
template <size_t Width>
PRINCAX_INLINE void store_as(const Vector<Width>* cells, ShortPair* to, Bits<Width>& misfits) {
  constexpr double kRounder = 0x1.8p52;
  constexpr std::uint64_t kRounderBits = 0x4338'0000'0000'0000;
  Bits<Width> shorts{};
  PRINCAX_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    const Vector<Width> rounded = cells[i] + kRounder;
    const Bits<Width> whole = reinterpret_cast<Bits<Width>>(rounded) - kRounderBits;
    misfits |= reinterpret_cast<Bits<Width>>(rounded - kRounder - cells[i]) |
               ((kLargestShort + whole) | (kLargestShort - whole)) >> 12U;
    shorts = shorts << 16U | (whole & 0xFFFFU);
  }
  store(shorts, to);
}

// sum += a * b, for doubles and floats.
template <class Value, class Scalar>
PRINCAX_INLINE void multiply_add(Value& sum, const Value& a, Scalar b) {
  sum += a * b;
}

// For pairs, which vector notation cannot express. The wide ones cannot be forced inline, since
// their callers get their instructions only later, in on_cpu().
PRINCAX_INLINE void multiply_add(Lanes<ShortPair, 4>& sum, const Lanes<ShortPair, 4>& a,
                                 ShortPair b) {
  using Pairs = Lanes<ShortPair, 4>;
#if defined(__x86_64__)
  sum += reinterpret_cast<Pairs>(_mm_madd_epi16(reinterpret_cast<__m128i>(a), _mm_set1_epi32(b)));
#elif defined(__aarch64__)
  const int16x4_t halves = vreinterpret_s16_s32(vdup_n_s32(b));
  sum = Pairs(
      vmlal_lane_s16(vmlal_lane_s16(sum, vmovn_s32(a), halves, 0), vshrn_n_s32(a, 16), halves, 1));
#else
  const Pairs low = ((a & 0xFFFF) ^ 0x8000) - 0x8000;
  sum += low * static_cast<std::int16_t>(b) + (a >> 16) * (b >> 16);
#endif
}

#ifdef __x86_64__
PRINCAX_AVX2 inline void multiply_add(Lanes<ShortPair, 8>& sum, const Lanes<ShortPair, 8>& a,
                                      ShortPair b) {
  sum += reinterpret_cast<Lanes<ShortPair, 8>>(
      _mm256_madd_epi16(reinterpret_cast<__m256i>(a), _mm256_set1_epi32(b)));
}

PRINCAX_AVX512 inline void multiply_add(Lanes<ShortPair, 16>& sum, const Lanes<ShortPair, 16>& a,
                                        ShortPair b) {
  sum += reinterpret_cast<Lanes<ShortPair, 16>>(
      _mm512_madd_epi16(reinterpret_cast<__m512i>(a), _mm512_set1_epi32(b)));
}
#endif

}  // namespace princax
