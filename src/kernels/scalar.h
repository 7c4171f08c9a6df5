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

// A tile sums this many steps before it turns to doubles, so the rounding of floats stays small.
constexpr size_t kTileDepth = 256;

template <class Scalar>
constexpr size_t kPerDouble = std::is_same_v<Scalar, double> ? 1 : 2;
template <class Scalar>
constexpr size_t kCellsPerScalar = std::is_same_v<Scalar, ShortPair> ? 2 : 1;

// Scalars that fill a vector of Width doubles.
template <class Scalar, size_t Width>
using Scalars = Lanes<Scalar, Width * kPerDouble<Scalar>>;

// Stores the cells of one or two vectors as one vector of scalars. For floats, bits are set in
// `fractions` if a cell is not a whole number.
template <size_t Width>
PRINCAX_INLINE void store_as(const Vector<Width>* cells, double* to, Bits<Width>& /*fractions*/) {
  store(cells[0], to);
}

template <size_t Width>
PRINCAX_INLINE void store_as(const Vector<Width>* cells, float* to, Bits<Width>& fractions) {
  constexpr double kRounder = 0x1.8p52;
  PRINCAX_UNROLL
  for (size_t i = 0; i < 2; ++i) {
    fractions |= reinterpret_cast<Bits<Width>>(cells[i] + kRounder - kRounder - cells[i]);
    store(__builtin_convertvector(cells[i], Lanes<float, Width>), to + i * Width);
  }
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

// The same in one instruction, for CPUs that has_fused_pairs(). No compiler flag enables it, so the
// rest of the kernel runs on any CPU with AVX-512.
#ifdef __x86_64__
PRINCAX_AVX512 inline void fused_multiply_add(Lanes<ShortPair, 16>& sum,
                                              const Lanes<ShortPair, 16>& a, ShortPair b) {
  Lanes<ShortPair, 16> in_register = sum;
  __asm__("vpdpwssd %2, %1, %0" : "+v"(in_register) : "v"(a), "v"(_mm512_set1_epi32(b)));
  sum = in_register;
}
#endif

}  // namespace princax
