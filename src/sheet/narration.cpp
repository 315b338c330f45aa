#include "sheet/narration.h"

#include <tuple>

#include "sheet/formatting.h"

namespace workings {

std::optional<CellId> best_example(const Worksheet& sheet, size_t grid) {
  std::optional<CellId> best;
  std::tuple<bool, int, double> most;
  for (size_t i = 0; i < sheet.grids[grid].cells.size(); ++i) {
    const Cell& cell = sheet.grids[grid].cells[i];
    if (!cell.formula || cell.origin == Origin::blank) continue;
    // A cell is a poor example if its result equals an operand, or if its operands are mostly 0.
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

// The example comes from the step's last grid, not counting biases (grey) and copies.
std::optional<CellId> best_example(const Worksheet& sheet, const Step& step) {
  if (step.example) return step.example;
  std::optional<CellId> best;
  for (const GridRef grid : step.grids) {
    const std::optional<CellId> cell = best_example(sheet, grid.index);
    if (!cell || sheet[grid].tint == Tint::echo) continue;
    if (!best || (sheet[grid].tint != Tint::grey && !sheet[*cell].is_copy())) best = cell;
  }
  return best;
}

std::string formulas_line(const Step& step) {
  std::string line;
  for (const Equation& formula : step.formulas) line += (line.empty() ? "" : ",   ") + formula.line;
  return line;
}

// How well it would serve as a sheet's cover, from 1 up, or 0 if it is no picture.
static std::pair<int, Plot> as_cover(const Worksheet& sheet, const Item& item) {
  if (const auto* plot = std::get_if<Plot>(&item.content)) {
    if (!plot->picture.empty()) return {4, *plot};
    if (!plot->x_axis.ticks.empty()) return {3, *plot};
    return {item.floats ? 2 : 1, *plot};
  }
  const auto* grid = std::get_if<GridRef>(&item.content);
  if (grid == nullptr || !sheet[*grid].is_picture) return {};
  const std::vector<double> shades = shades_of(sheet[*grid]);
  return {3, picture_plot(std::vector<float>(shades.begin(), shades.end()), grid->cols, 5, {})};
}

std::optional<Plot> cover_of(const Worksheet& sheet) {
  std::optional<Plot> best;
  int highest = 0;
  for (const Section& section : sheet.sections) {
    for (const Band& band : at_frame(section, section.slider.first_shown).bands) {
      for (const Item& item : band) {
        const auto [rank, plot] = as_cover(sheet, item);
        if (rank > highest) std::tie(highest, best) = std::tie(rank, plot);
      }
    }
  }
  if (!best) return best;
  // A card has no room for the axes.
  best->x_axis = best->y_axis = {};
  for (Series& series : best->series) {
    for (auto& [x, y] : series.points) {
      x = sheet.evaluate(x).value;
      y = sheet.evaluate(y).value;
    }
    std::erase_if(series.points, [](const auto& point) {
      return !std::isfinite(point.first.number + point.second.number);
    });
    if (series.value) series.value = sheet.evaluate(*series.value).value;
    series.links.clear();
  }
  return best;
}

std::vector<Passage> reading_order(const Worksheet& sheet) {
  std::vector<Passage> passages;
  // A step that goes back to an earlier section is read under the latest.
  for (size_t step = 0; step < sheet.steps.size(); ++step) {
    const size_t section = sheet.section_of(sheet.steps[step]);
    while (passages.size() <= section) passages.push_back({passages.size()});
    passages.back().steps.push_back(step);
  }
  while (passages.size() < sheet.sections.size()) passages.push_back({passages.size()});
  return passages;
}

}  // namespace workings
