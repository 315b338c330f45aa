#include "sheet/worksheet.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace workings {
namespace {

void derive(const Worksheet& sheet, Cell& cell) {
  const Evaluated result = sheet.evaluate(cell.formula.value());
  if (cell.is_computed()) cell.origin = Origin::derived;
  cell.value = result.value;
  cell.error_bound = result.error_bound;
}

}  // namespace

GridRef Worksheet::add(Grid grid, CellMaker make) {
  for (size_t r = 0; r < grid.rows.size(); ++r) {
    for (size_t c = 0; c < grid.cols.size(); ++c) {
      Cell& cell = grid.cells.emplace_back(make(r, c));
      if (cell.origin == Origin::derived) derive(*this, cell);
    }
  }
  grids.push_back(std::move(grid));
  return {grids.size() - 1, grids.back().cols.size()};
}

GridRef Worksheet::add_cell(Grid grid, const Cell& cell) {
  return add(std::move(grid), [&](size_t, size_t) { return cell; });
}

GridRef Worksheet::add_echo(GridRef source, const std::string& id, bool transposed) {
  const Grid& from = (*this)[source];
  return add({id, from.symbol, transposed ? from.cols : from.rows,
              transposed ? from.rows : from.cols, Tint::echo},
             [&](size_t r, size_t c) { return derived(transposed ? source(c, r) : source(r, c)); });
}

std::optional<GridRef> Worksheet::find(std::string_view id) const {
  for (size_t g = 0; g < grids.size() && !id.empty(); ++g) {
    if (grids[g].id == id || grids[g].alias == id) return GridRef{g, grids[g].cols.size()};
  }
  return std::nullopt;
}

std::vector<Formula> Worksheet::column(GridRef grid, size_t col) const {
  std::vector<Formula> cells;
  for (size_t r = 0; r < (*this)[grid].rows.size(); ++r) cells.push_back(grid(r, col));
  return cells;
}

Evaluated Worksheet::value_of(CellId cell) const {
  const Cell& own = (*this)[cell];
  return {own.value, own.origin >= Origin::derived ? own.error_bound : std::abs(own.value)};
}

Evaluated Worksheet::evaluate(const Formula& formula) const {
  return workings::evaluate(formula, [this](CellId cell) { return value_of(cell); });
}

std::vector<CellId> Worksheet::operands_used(const Formula& formula) const {
  if (formula.op == Op::cell) return {formula.cell};
  std::vector<CellId> used;
  const Formula* taken =
      is_branch(formula.op) ? &branch_taken(formula, [this](CellId cell) { return value_of(cell); })
                            : nullptr;
  for (const Formula& operand : formula.operands) {
    if (taken == nullptr || taken == &operand || &operand == formula.operands.data())
      std::ranges::copy(operands_used(operand), std::back_inserter(used));
  }
  return used;
}

bool Worksheet::is_complete() const {
  return std::ranges::none_of(grids, [](const Grid& grid) {
    return grid.rows.omitted() + grid.cols.omitted() > 0 ||
           std::ranges::count(grid.cells, Origin::outside, &Cell::origin) > 0;
  });
}

std::vector<CellId> Worksheet::cells_filled_in(const Step& step) const {
  std::vector<CellId> filled;
  for (const GridRef grid : step.grids) {
    for (CellId id{grid.index}; id.index < (*this)[grid].cells.size(); ++id.index) {
      if ((*this)[id].is_computed() && (*this)[grid].tint != Tint::echo) filled.push_back(id);
    }
  }
  return filled;
}

size_t Worksheet::section_of(const Step& step) const {
  if (step.grids.empty()) return step.section.value_or(0);
  const std::vector<CellId> filled = cells_filled_in(step);
  const size_t grid = filled.empty() ? step.grids[0].index : filled.back().grid;
  const auto is_there = [&](const Item& item) {
    const auto* own = std::get_if<GridRef>(&item.content);
    return own != nullptr && own->index == grid;
  };
  for (size_t s = 0; s < sections.size(); ++s) {
    for (const Band& band : sections[s].bands) {
      if (std::ranges::any_of(band, is_there)) return s;
    }
  }
  return 0;
}

void Worksheet::round(GridRef grid, int decimals) {
  std::set<CellId> moved;
  for (size_t g = grid.index; g < grids.size(); ++g) {
    for (size_t i = 0; i < grids[g].cells.size(); ++i) {
      Cell& cell = grids[g].cells[i];
      if (!cell.formula) continue;
      if (g == grid.index) {
        cell.formula = Formula(Op::round, {*cell.formula, static_cast<double>(decimals)});
      } else if (std::ranges::none_of(cell.formula->cells(),
                                      [&](CellId operand) { return moved.contains(operand); })) {
        continue;
      }
      derive(*this, cell);
      moved.insert({g, i});
    }
  }
}

}  // namespace workings
