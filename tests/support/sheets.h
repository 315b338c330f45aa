#pragma once

#include <gtest/gtest.h>

#include "sheet/worksheet.h"

namespace workings::test {

// A grid's values, row by row.
inline std::vector<double> values_of(const Worksheet& sheet, std::string_view id) {
  std::vector<double> values;
  for (const Cell& cell : sheet[sheet.find(id).value()].cells) values.push_back(cell.value);
  return values;
}

// Every grid with a cell has one place, and nothing lies on anything else or off the page.
testing::AssertionResult is_laid_out(const Worksheet& sheet);

}  // namespace workings::test
