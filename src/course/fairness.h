#pragma once

#include "sheet/worksheet.h"

namespace workings {

// How hard an exercise's arithmetic may be.
struct ExerciseLimits {
  int decimals = 0;
  double largest = 50;
  std::vector<std::string> reveals;  // the ids of misconceptions that must lead to a wrong answer
};

// Counts what makes a sheet unfit to be worked by hand: long or large numbers, ties, powers of e
// that the look-up table lacks, and repetitions that would make it trivial.
size_t count_flaws(const Worksheet& sheet, const ExerciseLimits& limits);

}  // namespace workings
