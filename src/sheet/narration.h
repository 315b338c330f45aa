#pragma once

#include "sheet/worksheet.h"

// Chooses what to show of a sheet in a static format, which cannot play it cell by cell.
namespace workings {

// The computed cell that best shows what a grid or a step does.
std::optional<CellId> best_example(const Worksheet& sheet, size_t grid);
std::optional<CellId> best_example(const Worksheet& sheet, const Step& step);

// A step's general formulas, on one line of plain text.
std::string formulas_line(const Step& step);

// The plot that best stands for the whole sheet, with numbers in place of its formulas.
std::optional<Plot> cover_of(const Worksheet& sheet);

// A section, and the steps to read under it.
struct Passage {
  size_t section;
  std::vector<size_t> steps;
};
std::vector<Passage> reading_order(const Worksheet& sheet);

}  // namespace workings
