#include "sheet/editing.h"

#include <set>

namespace workings {
namespace {

using Renumbering = FunctionRef<size_t(size_t)>;

void renumber(Formula& formula, Renumbering moved) {
  formula.move_cells([&](CellId id) { return CellId{moved(id.grid), id.index}; });
}

void renumber(Item& item, Renumbering moved) {
  if (auto* grid = std::get_if<GridRef>(&item.content)) grid->index = moved(grid->index);
  auto* plot = std::get_if<Plot>(&item.content);
  if (plot == nullptr) return;
  for (Series& series : plot->series) {
    for (auto& [x, y] : series.points) {
      renumber(x, moved);
      renumber(y, moved);
    }
    if (series.value) renumber(*series.value, moved);
    for (CellId& link : series.links) link.grid = moved(link.grid);
  }
}

void renumber(Worksheet& sheet, Renumbering moved) {
  for (Grid& grid : sheet.grids) {
    for (Cell& cell : grid.cells) {
      if (cell.formula) renumber(*cell.formula, moved);
    }
  }
  for (Section& section : sheet.sections) {
    for (Band& band : section.bands) {
      for (Item& item : band) renumber(item, moved);
    }
  }
  for (Step& step : sheet.steps) {
    for (GridRef& grid : step.grids) grid.index = moved(grid.index);
    if (step.example) step.example->grid = moved(step.example->grid);
    if (step.focus) step.focus->index = moved(step.focus->index);
  }
}

using TextChange = FunctionRef<void(Text&)>;

// Cells that share their choices go on sharing them, which is how a workbook knows a copy.
void change_texts(Grid& grid, TextChange change, std::map<Choices, Choices>& changed) {
  change(grid.symbol);
  change(grid.note);
  std::ranges::for_each(grid.rows.names, change);
  std::ranges::for_each(grid.cols.names, change);
  for (Cell& cell : grid.cells) {
    if (!cell.choices) continue;
    Choices& fresh = changed[cell.choices];
    if (!fresh) {
      std::vector<Text> choices = *cell.choices;
      std::ranges::for_each(choices, change);
      fresh = choices_of(std::move(choices));
    }
    cell.choices = fresh;
  }
}

void change_texts(Item& item, TextChange change) {
  if (auto* label = std::get_if<Label>(&item.content)) std::ranges::for_each(label->lines, change);
  auto* plot = std::get_if<Plot>(&item.content);
  if (plot == nullptr) return;
  for (Text* text : {&plot->title, &plot->x_axis.name, &plot->y_axis.name}) change(*text);
  for (Series& series : plot->series) change(series.name);
  for (PlotFrame& frame : plot->frames) {
    for (Series& series : frame.series) change(series.name);
  }
  for (Annotation& annotation : plot->annotations) change(annotation.text);
}

void for_each_series(Worksheet& sheet, FunctionRef<void(Series&)> visit) {
  for (Section& section : sheet.sections) {
    for (Band& band : section.bands) {
      for (Item& item : band) {
        if (auto* plot = std::get_if<Plot>(&item.content))
          std::ranges::for_each(plot->series, visit);
      }
    }
  }
}

bool holds_numbers(const Item& item) {
  return std::holds_alternative<GridRef>(item.content) ||
         std::holds_alternative<Plot>(item.content);
}

bool has_numbers(const Band& band) { return std::ranges::any_of(band, holds_numbers); }

// Also removes each band and section that has no grid or plot left, and the steps that point at it.
void remove_items(Worksheet& sheet, FunctionRef<bool(const Item&)> should_remove) {
  for (size_t s = sheet.sections.size(); s-- > 0;) {
    std::vector<Band>& bands = sheet.sections[s].bands;
    for (Band& band : bands) {
      if (std::erase_if(band, should_remove) > 0 && !has_numbers(band)) band.clear();
    }
    std::erase_if(bands, [](const Band& band) { return band.empty(); });
    if (std::ranges::any_of(bands, has_numbers)) continue;
    sheet.sections.erase(sheet.sections.begin() + static_cast<ptrdiff_t>(s));
    std::erase_if(sheet.steps, [&](const Step& step) { return step.section == s; });
    for (Step& step : sheet.steps) {
      if (step.section > s) --*step.section;
    }
  }
}

}  // namespace

void append(Worksheet& sheet, Worksheet part, const std::string& prefix) {
  renumber(part, [&](size_t grid) { return sheet.grids.size() + grid; });
  for (Grid& grid : part.grids) {
    grid.id = prefix + grid.id;
    if (!grid.alias.empty()) grid.alias = prefix + grid.alias;
    sheet.grids.push_back(std::move(grid));
  }
  for (Step& step : part.steps) {
    if (step.grids.empty()) step.section = sheet.sections.size() + step.section.value_or(0);
    sheet.steps.push_back(std::move(step));
  }
  std::ranges::move(part.sections, std::back_inserter(sheet.sections));
}

void remove_grid(Worksheet& sheet, GridRef grid) {
  std::set<size_t> gone{grid.index};
  const auto any_gone = [&](const std::vector<CellId>& cells) {
    return std::ranges::any_of(cells, [&](CellId cell) { return gone.contains(cell.grid); });
  };
  for (size_t g = grid.index; g < sheet.grids.size(); ++g) {
    for (const Cell& cell : sheet.grids[g].cells) {
      if (any_gone(cell.operands())) gone.insert(g);
    }
  }
  remove_items(sheet, [&](const Item& item) {
    if (const auto* own = std::get_if<GridRef>(&item.content)) return gone.contains(own->index);
    const auto* plot = std::get_if<Plot>(&item.content);
    return plot != nullptr && any_gone(plot->cells());
  });
  for_each_series(sheet, [&](Series& series) {
    std::erase_if(series.links, [&](CellId link) { return gone.contains(link.grid); });
  });
  for (Step& step : sheet.steps)
    std::erase_if(step.grids, [&](GridRef own) { return gone.contains(own.index); });
  std::erase_if(sheet.steps, [](const Step& step) { return step.grids.empty() && !step.section; });
  for (ptrdiff_t erased = 0; const size_t g : gone)
    sheet.grids.erase(sheet.grids.begin() + static_cast<ptrdiff_t>(g) - erased++);
  renumber(sheet, [&](size_t g) { return g - std::distance(gone.begin(), gone.lower_bound(g)); });
}

bool bypass_grid(Worksheet& sheet, GridRef grid) {
  std::vector<CellId> sources;
  for (const Cell& cell : sheet[grid].cells) {
    if (!cell.formula) return false;
    const Formula* taken = &*cell.formula;
    while (is_branch(taken->op))
      taken = &branch_taken(*taken, [&](CellId id) { return sheet.value_of(id); });
    if (taken->op != Op::cell) return false;
    sources.push_back(taken->cell);
  }
  for (Grid& user : sheet.grids) {
    for (Cell& cell : user.cells) {
      if (!cell.formula) continue;
      cell.formula->move_cells(
          [&](CellId id) { return id.grid == grid.index ? sources[id.index] : id; });
    }
  }
  remove_grid(sheet, grid);
  return true;
}

void rename(Worksheet& sheet, const std::map<std::string, Text>& names) {
  const auto change = [&](Text& text) { text.rename(names); };
  std::map<Choices, Choices> changed;
  for (Grid& grid : sheet.grids) change_texts(grid, change, changed);
  for (Section& section : sheet.sections) {
    change(section.title);
    for (Band& band : section.bands) {
      for (Item& item : band) change_texts(item, change);
    }
  }
  for (Step& step : sheet.steps) {
    change(step.title);
    change(step.caption);
  }
}

void reveal_grid(Worksheet& sheet, GridRef grid) {
  if (sheet[grid].tint == Tint::echo) sheet.grids[grid.index].tint = Tint::plain;
  for (Cell& cell : sheet.grids[grid.index].cells) {
    if (cell.is_computed()) cell = {Origin::constant, cell.value, {}, cell.choices};
  }
}

Worksheet blanked(Worksheet sheet) {
  for (Grid& grid : sheet.grids) {
    for (Cell& cell : grid.cells) {
      if (cell.is_question() ||
          (cell.is_copy() && sheet[cell.formula->cell].origin == Origin::blank))
        cell = {Origin::blank, NAN, cell.formula, cell.choices};
      if (!cell.is_computed()) cell.formula.reset();
    }
  }
  if (!has_blanks(sheet)) return sheet;
  remove_items(sheet, [](const Item& item) { return std::holds_alternative<Plot>(item.content); });
  std::erase_if(sheet.steps, [](const Step& step) { return step.grids.empty(); });
  return sheet;
}

Worksheet sealed(Worksheet blank) {
  blank.misconceptions.clear();
  for (Grid& grid : blank.grids) {
    for (Cell& cell : grid.cells) {
      if (!cell.is_question()) continue;
      const std::vector<CellId> all = cell.operands();
      const std::set<CellId> used(all.begin(), all.end());
      cell.formula = Formula(Op::stale, std::vector<Formula>(used.begin(), used.end()));
    }
  }
  return blank;
}

bool has_blanks(const Worksheet& sheet) {
  return std::ranges::any_of(sheet.grids, [](const Grid& grid) {
    return std::ranges::count(grid.cells, Origin::blank, &Cell::origin) > 0;
  });
}

}  // namespace workings
