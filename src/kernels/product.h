// Threaded matrix products that need no BLAS.
#pragma once

#include "operand.h"

namespace princax {

// Cuts at multiples of this many rows or columns fall between tiles of doubles on every CPU.
constexpr size_t kTileStep = 24;

// out = a * b. If `row_squares` is given, the squared length of each row of a is added to it.
void multiply(const Operand& a, const Operand& b, View out, Write write = Write::kSet,
              double* row_squares = nullptr);

// out = a * b for a symmetric a. Where reading a from memory is the cost, half of it is read.
void multiply_symmetric(ConstView a, ConstView b, View out);

// out = a' * a, exactly symmetric. Large tables of small whole numbers are three times as quick.
void cross_product(const Operand& a, View out);

// Floats are nearly twice as quick as doubles, and keep six or seven digits. Rounding the cells to
// 16-bit integers is twice as quick again on most CPUs, and keeps about four.
enum class Rough : std::uint8_t { kFloats, kShorts };
void rough_cross_product(const Operand& a, View out, Rough scalar);

// Writes the operand's cells, centred, scaled and weighted.
void copy_cells(const Operand& a, View out);

// Adds each row's squared length to `squares`. The operand must not be transposed.
void add_row_squares(const Operand& a, double* squares);

// Copies a square matrix's upper triangle into its lower one.
void mirror_upper(View square);

}  // namespace princax
