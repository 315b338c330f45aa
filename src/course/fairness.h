#pragma once

#include "sheet/worksheet.h"

namespace workings {

// How hard an exercise's arithmetic may be.
struct Limits {
  int decimals = 0;
  double largest = 50;
};

// How many things make a sheet unfit to be worked by hand: long or large numbers, ties, powers that
// the look-up table lacks, and what would make it trivial.
size_t count_flaws(const Worksheet& sheet, const Limits& limits);

}  // namespace workings
