#pragma once

#include <map>

#include "support/sheets.h"

namespace workings::test {

// What a student writes who makes these slips, and no others, and works on from them.
inline std::map<CellId, double> answers_with(const Worksheet& sheet,
                                             std::map<CellId, double> slips) {
  std::map<CellId, double> own = std::move(slips);
  const auto own_value = [&](CellId id) { return Evaluated{own.at(id)}; };
  std::map<CellId, double> answers;
  for (size_t g = 0; g < sheet.grids.size(); ++g) {
    for (CellId id{g}; id.index < sheet.grids[g].cells.size(); ++id.index) {
      const Cell& cell = sheet[id];
      own.emplace(id, cell.formula ? evaluate(*cell.formula, own_value).value : cell.value);
      if (cell.is_question()) answers[id] = own[id];
    }
  }
  return answers;
}

}  // namespace workings::test
