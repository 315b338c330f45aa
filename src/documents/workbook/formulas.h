#pragma once

#include <map>

#include "sheet/worksheet.h"
#include "xlsx/address.h"

namespace workings {

// Where a sheet's parts lie in its workbook.
struct Placement {
  std::vector<Address> corners;   // of each grid
  std::map<Choices, Area> lists;  // each a column of texts

  Address of(const Worksheet& sheet, CellId cell) const {
    const size_t cols = sheet.grids[cell.grid].cols.size();
    return {corners[cell.grid].row + cell.index / cols, corners[cell.grid].col + cell.index % cols};
  }
};

// A computed cell's formula in spreadsheet syntax. A cell with choices holds the chosen text, and
// formulas look up its index in the list, so a user's text never becomes part of a formula.
std::string spreadsheet_formula(const Worksheet& sheet, const Placement& placement,
                                const Cell& cell);

}  // namespace workings
