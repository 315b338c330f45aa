#pragma once

#include "sheet/worksheet.h"

// What to show of a sheet where it cannot be played cell by cell.
namespace workings {

// The computed cell that best shows what a grid does, or a step.
std::optional<CellId> best_example(const Worksheet& sheet, size_t grid);
std::optional<CellId> best_example(const Worksheet& sheet, const Step& step);

// A section, and the steps to read under it.
struct Passage {
  size_t section;
  std::vector<size_t> steps;
};
std::vector<Passage> reading_order(const Worksheet& sheet);

}  // namespace workings
