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
template <class Lane, size_t Count>
struct LanesOf {
  typedef Lane Type __attribute__((vector_size(sizeof(Lane) * Count)));  // NOLINT(*-use-using)
};

template <class Lane, size_t Count>
using Lanes = typename LanesOf<Lane, Count>::Type;

template <size_t Width>
using Vector = Lanes<double, Width>;

template <size_t Width>
using Bits = Lanes<std::uint64_t, Width>;

template <class Value>
PRINCAX_INLINE void load(Value& value, const void* from) {
  std::memcpy(&value, from, sizeof value);
}

template <class Value>
PRINCAX_INLINE void store(const Value& value, void* to) {
  std::memcpy(to, &value, sizeof value);
}

// Keeps a loaded vector in one register, where gcc would load it, or each lane, again for each use.
template <class Value>
PRINCAX_INLINE void pin([[maybe_unused]] Value& value) {
#if defined(__aarch64__)
  __asm__("" : "+w"(value));
#elif defined(__x86_64__) && !defined(__clang__)
  __asm__("" : "+v"(value));
#endif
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
  using Integers = Lanes<std::int32_t, Width>;
  Lanes<std::uint32_t, Width> bits;
  load(bits, from);
  const Integers is_missing = reinterpret_cast<Integers>(bits & -bits) >> 31;
  vector = __builtin_convertvector(reinterpret_cast<Integers>(bits), Vector<Width>);
  vector = reinterpret_cast<Vector<Width>>(reinterpret_cast<Bits<Width>>(vector) |
                                           __builtin_convertvector(is_missing, Bits<Width>));
}

// Sets to zero, even from NaN, the lanes whose factor is zero. No factor has its sign bit set.
template <size_t Width>
PRINCAX_INLINE void hide_unweighted(Vector<Width>& vector, const Vector<Width>& factors) {
  const Bits<Width> keep = -(-reinterpret_cast<Bits<Width>>(factors) >> 63U);
  vector = reinterpret_cast<Vector<Width>>(reinterpret_cast<Bits<Width>>(vector) & keep);
}

// Puts `fill` in the lanes where `cells` is NaN, whose magnitude has more bits than infinity's.
template <size_t Width>
PRINCAX_INLINE void fill_gaps(Vector<Width>& vector, const Vector<Width>& cells,
                              const Vector<Width>& fill) {
  constexpr std::uint64_t kInfinity = 0x7FF0000000000000;
  const Bits<Width> is_gap =
      -((kInfinity - (reinterpret_cast<Bits<Width>>(cells) << 1U >> 1U)) >> 63U);
  vector = reinterpret_cast<Vector<Width>>((reinterpret_cast<Bits<Width>>(vector) & ~is_gap) |
                                           (reinterpret_cast<Bits<Width>>(fill) & is_gap));
}

// Each code picks its double's top 16 bits from a table. No byte past the last call is read.
template <size_t Width, size_t... Lane>
PRINCAX_INLINE void load_calls(Vector<Width>& vector, const std::uint8_t* bytes, size_t row,
                               std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::uint64_t kNoneOneGapTwo = 0x0000'3FF0'7FF8'4000;
  const size_t first = row / 4;
  const size_t last = (row + Width - 1) / 4;
  const std::uint64_t word = bytes[first] | std::uint64_t{bytes[std::min(first + 1, last)]} << 8U |
                             std::uint64_t{bytes[last]} << 16U;
  const Bits<Width> shifts =
      (Bits<Width>{} + (word >> row % 4 * 2 << 4U)) >> Bits<Width>{2 * Lane...} & 48U;
  vector = reinterpret_cast<Vector<Width>>((Bits<Width>{} + kNoneOneGapTwo) >> shifts << 48U);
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
  Vector<Width> shift;
  Vector<Width> factor;
  Vector<Width> offset;
  load(shift, &standard.shift[row]);
  load(factor, &standard.factor[row]);
  load(offset, &standard.offset[row]);
  if (standard.is_plain) {
    vector = (vector - shift) * factor - offset;
    return;
  }
  const Vector<Width> cells = vector;
  Vector<Width> unit;
  Vector<Width> fill;
  load(unit, &standard.unit[row]);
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

// The address need not be valid, so it is a number and not a pointer.
PRINCAX_INLINE std::uintptr_t address_of(const Column& column, size_t row) {
  const size_t bytes = column.is_calls ? row / 4 : row * (column.is_integer ? 4 : 8);
  return reinterpret_cast<std::uintptr_t>(column.cells) + bytes;
}

PRINCAX_INLINE void prefetch(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

// Into the second cache only.
PRINCAX_INLINE void prefetch_far(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

PRINCAX_INLINE void prefetch(const Column& column, size_t row) {
  prefetch(address_of(column, row));
}

// Swaps the second of each two runs of `Run` lanes in a with the first of each two in b.
template <size_t Run, class Value, size_t... Lane>
PRINCAX_INLINE void swap_runs(Value& a, Value& b, std::index_sequence<Lane...> /*lanes*/) {
  constexpr size_t kSkip = sizeof...(Lane) - Run;
#ifdef __clang__
  const Value firsts = __builtin_shufflevector(a, b, (Lane + Lane / Run % 2 * kSkip)...);
  b = __builtin_shufflevector(a, b, (Lane + Lane / Run % 2 * kSkip + Run)...);
#else
  using Indices = decltype(a < b);
  const Value firsts = __builtin_shuffle(a, b, Indices{(Lane + Lane / Run % 2 * kSkip)...});
  b = __builtin_shuffle(a, b, Indices{(Lane + Lane / Run % 2 * kSkip + Run)...});
#endif
  a = firsts;
}

// Transposes a square of vectors, by swapping ever larger blocks across the diagonal.
template <size_t Count, size_t Run = 1, class Value>
PRINCAX_INLINE void transpose(Value (&square)[Count]) {
  PRINCAX_UNROLL
  for (size_t i = 0; i < Count; ++i) {
    if ((i & Run) == 0)
      swap_runs<Run>(square[i], square[i | Run], std::make_index_sequence<Count>());
  }
  if constexpr (2 * Run < Count) transpose<Count, 2 * Run>(square);
}

// Leaves in vectors[0] the sum of each vector's lanes. It is a transposition that adds as it goes.
template <size_t Count, size_t Run = 1, class Value>
PRINCAX_INLINE void sum_each(Value* vectors) {
  PRINCAX_UNROLL
  for (size_t i = 0; i < Count; i += 2 * Run) {
    swap_runs<Run>(vectors[i], vectors[i + Run], std::make_index_sequence<Count>());
    vectors[i] += vectors[i + Run];
  }
  if constexpr (2 * Run < Count) sum_each<Count, 2 * Run>(vectors);
}

}  // namespace princax
