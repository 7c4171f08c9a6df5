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

// The helpers below select with bit masks, because gcc splits a vector comparison into scalars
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

// Puts `fill` in the lanes where `cells` is NaN, whose magnitude has more bits than infinity's.
template <size_t Width>
PRINCAX_INLINE void fill_gaps(Vector<Width>& vector, const Vector<Width>& cells,
                              const Vector<Width>& fill) {
  using Bits = typename Lanes<Width>::Bits;
  constexpr std::uint64_t kInfinity = 0x7FF0000000000000;
  const Bits is_gap = -((kInfinity - (reinterpret_cast<Bits>(cells) << 1U >> 1U)) >> 63U);
  vector = reinterpret_cast<Vector<Width>>((reinterpret_cast<Bits>(vector) & ~is_gap) |
                                           (reinterpret_cast<Bits>(fill) & is_gap));
}

// Each code picks its double's top 16 bits from a table. No byte past the last call is read.
template <size_t Width, size_t... Lane>
PRINCAX_INLINE void load_calls(Vector<Width>& vector, const std::uint8_t* bytes, size_t row,
                               std::index_sequence<Lane...> /*lanes*/) {
  using Bits = typename Lanes<Width>::Bits;
  constexpr std::uint64_t kNoneOneGapTwo = 0x0000'3FF0'7FF8'4000;
  const size_t first = row / 4;
  const size_t last = (row + Width - 1) / 4;
  const std::uint64_t word = bytes[first] | std::uint64_t{bytes[std::min(first + 1, last)]} << 8U |
                             std::uint64_t{bytes[last]} << 16U;
  const Bits shifts = (Bits{} + (word >> row % 4 * 2 << 4U)) >> Bits{2 * Lane...} & 48U;
  vector = reinterpret_cast<Vector<Width>>((Bits{} + kNoneOneGapTwo) >> shifts << 48U);
}

template <size_t Width>
PRINCAX_INLINE void load_cells(Vector<Width>& vector, const Column& column, size_t row) {
  if (column.is_calls) {
    load_calls<Width>(vector, static_cast<const std::uint8_t*>(column.cells), row,
                      std::make_index_sequence<Width>());
  } else if (column.is_integer) {
    load_integers<Width>(vector, static_cast<const int*>(column.cells) + row);
  } else {
    load(vector, static_cast<const double*>(column.cells) + row);
  }
}

// RowStandard::standardise(), on Width rows.
template <size_t Width>
PRINCAX_INLINE void standardise_rows(Vector<Width>& vector, const RowStandard& standard,
                                     size_t row) {
  const Vector<Width> cells = vector;
  Vector<Width> unit;
  Vector<Width> shift;
  Vector<Width> factor;
  Vector<Width> offset;
  Vector<Width> fill;
  load(unit, &standard.unit[row]);
  load(shift, &standard.shift[row]);
  load(factor, &standard.factor[row]);
  load(offset, &standard.offset[row]);
  load(fill, &standard.fill[row]);
  vector = (cells * unit - shift) * factor - offset;
  fill_gaps<Width>(vector, cells, fill);
}

// Width rows of a column, centred, scaled and weighted.
template <size_t Width>
PRINCAX_INLINE void read(Vector<Width>& vector, const Column& column, RowTerms terms, size_t row) {
  load_cells<Width>(vector, column, row);
  if (terms.standard != nullptr) {
    standardise_rows<Width>(vector, *terms.standard, row);
    vector = column.factor == 0 ? Vector<Width>{} : vector * column.factor;
    return;
  }
  const Vector<Width> cells = vector;
  vector = (cells * column.unit - column.shift) * column.factor - column.offset;
  if (column.fills_gaps) fill_gaps<Width>(vector, cells, Vector<Width>{} + column.fill);
  if (terms.factors != nullptr) {
    Vector<Width> factors;
    load(factors, terms.factors + row);
    hide_unweighted<Width>(vector, factors);
    vector *= factors;
  }
}

PRINCAX_INLINE double read_one(const Column& column, RowTerms terms, size_t row) {
  if (terms.standard != nullptr) {
    return column.factor == 0 ? 0
                              : column.factor * terms.standard->standardise(column.cell(row), row);
  }
  const double factor = terms.factors == nullptr ? 1 : terms.factors[row];
  return factor == 0 ? 0 : factor * column.standardise(column.cell(row));
}

// The address need not be valid, so it is worked out as a number and not as a pointer.
PRINCAX_INLINE void prefetch(const Column& column, size_t row) {
  const size_t bytes = column.is_calls ? row / 4 : row * (column.is_integer ? 4 : 8);
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(column.cells) + bytes;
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
