#pragma once

#include <map>

#include "support/sheets.h"

namespace workings::test {

// Every cell's value once these are changed, and those in `rules` follow other formulas.
inline std::map<CellId, double> values_with(const Worksheet& sheet, std::map<CellId, double> own,
                                            const std::map<CellId, Formula>& rules = {}) {
  const auto own_value = [&](CellId id) { return Evaluated{own.at(id)}; };
  for (size_t g = 0; g < sheet.grids.size(); ++g) {
    for (CellId id{g}; id.index < sheet.grids[g].cells.size(); ++id.index) {
      const std::optional<Formula> formula = rules.contains(id) ? rules.at(id) : sheet[id].formula;
      own.emplace(id, formula ? evaluate(*formula, own_value).value : sheet[id].value);
    }
  }
  return own;
}

// What a student writes who makes these slips, and no others, and works on from them.
inline std::map<CellId, double> answers_with(const Worksheet& sheet, std::map<CellId, double> slips,
                                             const std::map<CellId, Formula>& rules = {}) {
  std::map<CellId, double> answers = values_with(sheet, std::move(slips), rules);
  std::erase_if(answers, [&](const auto& own) { return !sheet[own.first].is_question(); });
  return answers;
}

}  // namespace workings::test
