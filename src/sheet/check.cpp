#include "sheet/check.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "base/strings.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr double float_rounding = 1e-6;  // of a few operations in a row
constexpr double underflow = 1e-30;      // the engine flushes the smallest floats to zero

void check_cell(const Worksheet& sheet, CellId id) {
  const Cell& cell = sheet[id];
  const Evaluated expected = sheet.evaluate(cell.formula.value());
  const double tolerance = float_rounding * expected.error_bound + underflow;
  if (std::isfinite(tolerance) && std::abs(cell.value - expected.value) <= tolerance) return;
  throw Error(
      tr("the worksheet does not add up: the engine gave {0} for {1}, but its formula "
         "gives {2}",
         format_number(cell.value), cell_name(sheet, id), format_number(expected.value)));
}

}  // namespace

void check_values(const Worksheet& sheet) {
  for (size_t g = 0; g < sheet.grids.size(); ++g) {
    for (size_t i = 0; i < sheet.grids[g].cells.size(); ++i) {
      const Cell& cell = sheet[CellId{g, i}];
      if (cell.formula && cell.origin <= Origin::recorded) check_cell(sheet, {g, i});
    }
  }
  // Operands come first, so one pass backwards finds every cell that a recorded one depends on.
  std::set<CellId> verified;
  for (size_t g = sheet.grids.size(); g-- > 0;) {
    for (size_t i = 0; i < sheet.grids[g].cells.size(); ++i) {
      const Cell& cell = sheet[CellId{g, i}];
      if (cell.origin >= Origin::derived && !verified.contains({g, i})) {
        if (cell.is_copy()) continue;  // a copy cannot be wrong
        throw Error(
            tr("nothing that the engine recorded depends on {0}", cell_name(sheet, {g, i})));
      }
      for (const CellId operand : cell.operands()) verified.insert(operand);
    }
  }
}

void check_steps(const Worksheet& sheet) {
  std::vector<bool> filled(sheet.grids.size());
  const auto not_once = [](const Grid& grid) {
    return Error(tr("exactly one step must fill in the grid {0}", quote(grid.id)));
  };
  for (const Step& step : sheet.steps) {
    for (const GridRef grid : step.grids) {
      if (filled[grid.index] && sheet[grid].has_computed_cells()) throw not_once(sheet[grid]);
      for (const Cell& cell : sheet[grid].cells) {
        for (const CellId operand : cell.operands()) {
          if (filled[operand.grid] || !sheet[operand].is_computed()) continue;
          throw Error(tr("the grid {0} needs {1} to be filled in first", quote(sheet[grid].id),
                         quote(sheet.grids[operand.grid].id)));
        }
      }
      filled[grid.index] = true;
    }
  }
  for (size_t g = 0; g < sheet.grids.size(); ++g) {
    if (!filled[g] && sheet.grids[g].has_computed_cells()) throw not_once(sheet.grids[g]);
  }
}

Worksheet checked(Worksheet sheet) {
  check_values(sheet);
  check_steps(sheet);
  return sheet;
}

}  // namespace workings
