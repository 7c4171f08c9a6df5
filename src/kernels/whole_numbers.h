// Pixels, counts, genotypes and survey answers are small whole numbers, whose products are exact in
// 16-bit integers. They are multiplied as they are, and centred and scaled afterwards.
#pragma once

#include "operand.h"

namespace princax {

// Whether `a` is large enough to gain, and a sample of its cells are such numbers.
bool suits_whole_numbers(const Operand& a);

// Writes the upper triangle of a' * a. False if `a` does not suit, or a cell outside the sample
// turns out not to.
bool cross_of_whole_numbers(const Operand& a, View out);

}  // namespace princax
