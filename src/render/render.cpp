#include "render/render.h"

#include <cmath>
#include <tuple>

#include "sheet/spelling.h"

#include <nlohmann/json.hpp>

#include "base/files.h"

namespace workings {

SheetFormat sheet_format_for(const std::string& path) {
  for (const SheetFormat format : all_values<SheetFormat>()) {
    if (extension_of(path) == "." + name_of(format)) return format;
  }
  throw UsageError(
      tr("{0}: the name must end in one of {1}", path, "." + all_names<SheetFormat>(", .")));
}

std::string render(const Worksheet& sheet, SheetFormat format, Language language) {
  switch (format) {
    case SheetFormat::html: return sheet_html(sheet, language);
    case SheetFormat::json: return readable_json(sheet_json(sheet, language));
    case SheetFormat::txt: break;
  }
  return sheet_text(sheet, language);
}

std::optional<CellId> best_example(const Worksheet& sheet, size_t grid) {
  std::optional<CellId> best;
  std::tuple<bool, int, double> most;
  for (size_t i = 0; i < sheet.grids[grid].cells.size(); ++i) {
    const Cell& cell = sheet.grids[grid].cells[i];
    if (!cell.formula) continue;
    // Arithmetic is dull if it gives back one of its operands, or is full of zeros.
    bool is_new = true;
    int operands = 0;
    for (const CellId id : cell.formula->cells()) {
      const double operand = sheet[id].value;
      is_new = is_new && short_number(operand) != short_number(cell.value);
      operands += std::isnan(operand) ? 2 : static_cast<int>(operand != 0);
    }
    const std::tuple interest{is_new, operands, std::abs(cell.value)};
    if (best && interest <= most) continue;
    best = {grid, i};
    most = interest;
  }
  return best;
}

// A step leads up to its last grid, not counting biases and mere copies.
std::optional<CellId> best_example(const Worksheet& sheet, const Step& step) {
  std::optional<CellId> best;
  for (const GridRef grid : step.grids) {
    const std::optional<CellId> cell = best_example(sheet, grid.index);
    if (!cell || sheet[grid].tint == Tint::echo) continue;
    if (!best || (sheet[grid].tint != Tint::grey && sheet[*cell].formula->op != Op::cell))
      best = cell;
  }
  return best;
}

}  // namespace workings
