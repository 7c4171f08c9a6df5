// Vectors of doubles, and the one place where a Column's cells are read into them. Vectors travel
// by reference, since their calling convention differs between CPUs.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "cpu.h"
#include "operand.h"

namespace princax {

// gcc accepts a dependent vector size in a typedef only.
// NOLINTBEGIN(modernize-use-using)
template <size_t Width>
struct Lanes {
  typedef double Doubles __attribute__((vector_size(8 * Width)));
  typedef std::uint64_t Bits __attribute__((vector_size(8 * Width)));
  typedef std::int32_t Integers __attribute__((vector_size(4 * Width)));
  typedef std::uint32_t IntegerBits __attribute__((vector_size(4 * Width)));
};
// NOLINTEND(modernize-use-using)

template <size_t Width>
using Vector = typename Lanes<Width>::Doubles;

template <class Value>
PRINCAX_INLINE void load(Value& value, const void* from) {
  std::memcpy(&value, from, sizeof value);
}

template <class Value>
PRINCAX_INLINE void store(const Value& value, void* to) {
  std::memcpy(to, &value, sizeof value);
}

template <size_t Width>
PRINCAX_INLINE double sum_lanes(const Vector<Width>& vector) {
  if constexpr (Width == 2) {
    return vector[0] + vector[1];
  } else {
    Vector<Width / 2> halves[2];
    load(halves, &vector);
    return sum_lanes<Width / 2>(halves[0] + halves[1]);
  }
}

// The two helpers below select with bit masks, because gcc splits a vector comparison into scalars
// when it is inlined into a function for a wider CPU.

// R's NA is the one integer that stays negative when negated; all bits set is a NaN.
template <size_t Width>
PRINCAX_INLINE void load_integers(Vector<Width>& vector, const int* from) {
  using L = Lanes<Width>;
  typename L::IntegerBits bits;
  load(bits, from);
  const auto is_missing = reinterpret_cast<typename L::Integers>(bits & -bits) >> 31;
  vector = __builtin_convertvector(reinterpret_cast<typename L::Integers>(bits), Vector<Width>);
  vector = reinterpret_cast<Vector<Width>>(reinterpret_cast<typename L::Bits>(vector) |
                                           __builtin_convertvector(is_missing, typename L::Bits));
}

// Sets to zero, even from NaN, the lanes whose factor is zero. No factor has its sign bit set.
template <size_t Width>
PRINCAX_INLINE void hide_unweighted(Vector<Width>& vector, const Vector<Width>& factors) {
  using Bits = typename Lanes<Width>::Bits;
  const Bits keep = -(-reinterpret_cast<Bits>(factors) >> 63U);
  vector = reinterpret_cast<Vector<Width>>(reinterpret_cast<Bits>(vector) & keep);
}

template <size_t Width>
PRINCAX_INLINE void load_cells(Vector<Width>& vector, const Column& column, size_t row) {
  if (column.is_integer) {
    load_integers<Width>(vector, static_cast<const int*>(column.cells) + row);
  } else {
    load(vector, static_cast<const double*>(column.cells) + row);
  }
}

// Width rows of a column, centred, scaled and weighted.
template <size_t Width>
PRINCAX_INLINE void read(Vector<Width>& vector, const Column& column, const double* row_factors,
                         size_t row) {
  load_cells<Width>(vector, column, row);
  vector = (vector * column.unit - column.shift) * column.factor - column.offset;
  if (row_factors != nullptr) {
    Vector<Width> factors;
    load(factors, row_factors + row);
    hide_unweighted<Width>(vector, factors);
    vector *= factors;
  }
}

PRINCAX_INLINE double read_one(const Column& column, const double* row_factors, size_t row) {
  const double factor = row_factors == nullptr ? 1 : row_factors[row];
  return factor == 0 ? 0 : factor * column.standardise(column.cell(row));
}

// The address need not be valid, so it is worked out as a number and not as a pointer.
PRINCAX_INLINE void prefetch(const Column& column, size_t row) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(column.cells) +
                                 row * (column.is_integer ? sizeof(int) : sizeof(double));
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

// Alternates the lanes of a and b, starting at lane `First` of each.
template <size_t Width, size_t First, size_t... Lane>
PRINCAX_INLINE void interleave(Vector<Width>& out, const Vector<Width>& a, const Vector<Width>& b,
                               std::index_sequence<Lane...> /*lanes*/) {
#ifdef __clang__
  out = __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * Width)...);
#else
  out = __builtin_shuffle(a, b,
                          typename Lanes<Width>::Bits{(First + Lane / 2 + Lane % 2 * Width)...});
#endif
}

// log2(Width) rounds of interleaving transpose a square of vectors.
template <size_t Width>
PRINCAX_INLINE void transpose(Vector<Width> (&square)[Width]) {
  constexpr size_t kRounds = Width == 8 ? 3 : Width / 2;
  constexpr std::make_index_sequence<Width> kLanes;
  PRINCAX_UNROLL
  for (size_t round = 0; round < kRounds; ++round) {
    Vector<Width> mixed[Width];
    PRINCAX_UNROLL
    for (size_t i = 0; i < Width / 2; ++i) {
      interleave<Width, 0>(mixed[2 * i], square[i], square[i + Width / 2], kLanes);
      interleave<Width, Width / 2>(mixed[2 * i + 1], square[i], square[i + Width / 2], kLanes);
    }
    PRINCAX_UNROLL
    for (size_t i = 0; i < Width; ++i) square[i] = mixed[i];
  }
}

}  // namespace princax
