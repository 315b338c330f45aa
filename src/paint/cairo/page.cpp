#include "paint/cairo/page.h"

#include "sheet/formatting.h"

namespace workings {
namespace {

void paint_grid(Canvas& canvas, const Worksheet& sheet, const PlacedGrid& placed,
                const FillState& state) {
  constexpr double padding = 7;
  const Grid& grid = sheet[placed.grid];
  const bool is_echo = grid.tint == Tint::echo;
  const bool in_step = state.grids_in_step.contains(placed.grid.index);
  const auto text_of = [&](const Cell& cell) {
    return canvas.typesetter.localize(cell_text(cell));
  };
  TextStyle style{.size = digit_size - 1,
                  .face = grid.has_computed_cells() && !is_echo ? Face::bold : Face::plain,
                  .align = Align::centre};
  const double room = box_of_cell(sheet, placed, 0).width - padding;
  for (const Cell& cell : grid.cells)
    style.size = canvas.typesetter.size_to_fit(text_of(cell), style, room, 10);
  const std::vector<double> shades = shades_of(grid);

  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const Cell& cell = grid.cells[i];
    if (cell.origin == Origin::absent) continue;
    const Box box = box_of_cell(sheet, placed, i);
    const bool filled = !state.unfilled.contains({placed.grid.index, i});
    const bool inactive = grid.tint == Tint::green && cell.value == 0 && !cell.choices;
    const bool is_padding =
        grid.is_picture && grid.tint == Tint::yellow && cell.origin == Origin::constant;
    canvas.fill(box, !filled           ? colours::white
                     : is_padding      ? colours::of(Tint::echo)
                     : grid.is_picture ? colours::between(colours::white, colours::shade, shades[i])
                     : inactive        ? colours::inactive
                                       : colours::of(grid.tint));
    const bool dashed = is_echo || is_padding || (!filled && !in_step);
    canvas.outline(box, {colours::line, 1, dashed ? std::vector{3.0, 2.0} : std::vector<double>{}});
    style.colour = colours::of_digits(grid, cell);
    if (filled) canvas.write(text_of(cell), box, style);
  }
}

void highlight_cell(Canvas& canvas, const Worksheet& sheet, const Page& page, CellId cell,
                    const Pen& pen) {
  for (const PlacedGrid& placed : page.grids) {
    if (placed.grid.index != cell.grid) continue;
    canvas.outline(box_of_cell(sheet, placed, cell.index), pen);
    return;
  }
  // The cell lies on another page, so its copies stand for it.
  for (const PlacedGrid& placed : page.grids) {
    const Grid& grid = sheet[placed.grid];
    for (size_t i = 0; i < grid.cells.size() && grid.tint == Tint::echo; ++i) {
      if (grid.cells[i].operands() == std::vector{cell})
        canvas.outline(box_of_cell(sheet, placed, i), pen);
    }
  }
}

}  // namespace

Box box_of_cell(const Worksheet& sheet, const PlacedGrid& placed, size_t index) {
  const size_t cols = sheet[placed.grid].cols.size();
  const size_t row = index / cols;
  const double width = placed.box.width / static_cast<double>(cols);
  const double height = placed.box.height / static_cast<double>(sheet[placed.grid].rows.size());
  return {placed.box.x + width * static_cast<double>(index % cols),
          placed.box.y + height * static_cast<double>(row), width, height};
}

void paint_page(Canvas& canvas, const Worksheet& sheet, const Page& page, const FillState& state) {
  if (page.divider) canvas.line({*page.divider, 0}, {*page.divider, page.height}, {colours::line});
  for (const auto& [text, box, role, align] : page.texts) {
    TextStyle style{.colour = colours::faint, .align = align};
    if (role == TextRole::symbol) style = {.face = Face::maths, .align = align};
    if (role == TextRole::prose) style.colour = colours::ink;
    if (role == TextRole::code) style = {.face = Face::code, .align = align};
    canvas.write(canvas.typesetter.localize(text), box, style);
  }
  for (const PlacedGrid& placed : page.grids) paint_grid(canvas, sheet, placed, state);
  for (const PlacedGrid& placed : page.grids) {
    if (sheet[placed.grid].outlined) canvas.outline(placed.box, {colours::red, 2});
  }
  for (const PlacedPlot& placed : page.plots) {
    canvas.within({placed.box.x, placed.box.y}, 1,
                  [&] { paint_plot(canvas, sheet, *placed.plot, state); });
  }
  if (!state.current) return;
  for (const CellId operand : sheet.operands_used(sheet[*state.current].formula.value_or(0)))
    highlight_cell(canvas, sheet, page, operand, {colours::accent, 3});
  highlight_cell(canvas, sheet, page, *state.current, {colours::ink, 4});
}

}  // namespace workings
