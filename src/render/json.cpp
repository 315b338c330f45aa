#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "render/render.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

Json axis_json(const Axis& axis, Language language) {
  Json json{{"total", axis.total}};
  for (const size_t index : axis.shown) json["shown"].push_back(index + 1);
  for (const Text& name : axis.names) json["names"].push_back(name.in(language));
  return json;
}

Json grid_json(const Grid& grid, const std::string& id, Language language) {
  Json values = Json::array();
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const Cell& cell = grid.cells[i];
    Json& value = values[i / grid.cols.size()].emplace_back();
    if (cell.choices && cell.origin != Origin::blank) {
      value = cell_text(cell).in(language);
    } else if (cell.origin != Origin::absent) {
      value = cell.value + 0.0;  // −0 becomes 0
    }
  }
  return {{"id", id},
          {"symbol", grid.symbol.in(language)},
          {"rows", axis_json(grid.rows, language)},
          {"columns", axis_json(grid.cols, language)},
          {"values", std::move(values)}};
}

void add_columns(Grid& whole, const Grid& part) {
  for (size_t c = 0; c < part.cols.size(); ++c) {
    whole.cols.shown.push_back(whole.cols.total++);
    for (size_t r = 0; r < part.rows.size(); ++r) {
      const auto end_of_row = static_cast<ptrdiff_t>((r + 1) * whole.cols.size() - 1);
      whole.cells.insert(whole.cells.begin() + end_of_row, part.cells[r * part.cols.size() + c]);
    }
  }
}

}  // namespace

Json sheet_json(const Worksheet& sheet, Language language) {
  Json json{{"title", sheet.title.in(language)},
            {"summary", sheet.summary.in(language)},
            {"complete", sheet.is_complete()},
            {"steps", Json::array()},
            {"grids", Json::array()}};
  for (const Step& step : sheet.steps) {
    Json ids = Json::array();
    for (const GridRef grid : step.grids) ids.push_back(sheet[grid].id);
    json["steps"].push_back({{"title", step.title.in(language)},
                             {"caption", step.caption.in(language)},
                             {"grids", ids}});
    std::vector<std::string> formulas;
    for (const Equation& formula : step.formulas) formulas.push_back(formula.tex());
    if (!formulas.empty()) json["steps"].back()["formula"] = join(formulas, ", \\qquad ");
  }
  std::map<std::string, Grid> by_alias;
  for (const Grid& grid : sheet.grids) {
    json["grids"].push_back(grid_json(grid, grid.id, language));
    if (grid.alias.empty()) continue;
    const auto [whole, is_new] = by_alias.emplace(grid.alias, grid);
    if (!is_new) add_columns(whole->second, grid);
  }
  for (const auto& [alias, grid] : by_alias)
    json["grids"].push_back(grid_json(grid, alias, language));
  for (const auto& [name, definition] : sheet.terms)
    json["terms"].push_back({{"term", name.in(language)}, {"definition", definition.in(language)}});
  for (const Worksheet& part : sheet.parts) json["parts"].push_back(sheet_json(part, language));
  return json;
}

}  // namespace workings
