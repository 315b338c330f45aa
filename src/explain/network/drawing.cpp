#include "explain/network/drawing.h"

#include "sheet/window.h"

namespace workings {

void Augmented::list_in(std::vector<GridRef>& grids) const {
  grids.push_back(weights);
  if (bias) grids.push_back(*bias);
}

void Augmented::place_in(Band& band, Item first) const {
  first.content = weights;
  band.push_back(first);
  if (!bias) return;
  band.push_back({.content = *bias,
                  .spacing = Spacing::touching,
                  .lane = first.lane.empty() ? "" : first.lane + " bias",
                  .headed = first.headed});
}

GridRef Drawing::add_values(const std::string& name, Grid grid, CellFormula formula) {
  return sheet.add(grid, [&](size_t unit, size_t sample) {
    if (name.empty()) return derived(formula(unit, sample));
    return recorded(as_written(buffer(name)(grid.cols[sample], grid.rows[unit])),
                    formula(unit, sample));
  });
}

void Drawing::fill(Port& port, Tint tint, Item item, CellFormula formula) {
  port.grid =
      add_values(port.buffer, {port.id, port.symbol, port.units, port.samples, tint}, formula);
  item.content = port.grid;
  if (item.lane.empty()) item.lane = port.id;
  port.row->push_back(item);
}

GridRef Drawing::add_error(const Port& port, Item item, CellFormula formula) {
  const bool is_delta = !port.delta.empty();
  const GridRef error = add_values(port.error_buffer,
                                   {"d" + port.id, is_delta ? port.delta : "∂L/∂" + port.symbol,
                                    port.units, port.samples, is_delta ? Tint::blue : Tint::plain},
                                   formula);
  item.content = error;
  item.lane = port.error_lane;
  port.row->push_back(item);
  return error;
}

BlockDrawing& Drawing::add_block(BlockDrawing block) {
  block.parameters = add_augmented(block, {"#", "#", Tint::plain, true}, [&](size_t j, size_t i) {
    return given(block.entry(parameters(), j, i));
  });
  block.parameters.list_in(sheet.steps[opening_step].grids);
  return blocks.emplace_back(std::move(block));
}

Augmented Drawing::add_augmented(BlockDrawing& block, const AugmentedStyle& look,
                                 Worksheet::CellMaker make) {
  const auto grid = [&](size_t part, const Axis& cols, Tint tint) {
    return Grid{join(split(look.id, '#'), block.ids[part] + block.name.number),
                join(split(look.symbol, '#'), block.letters[part] + block.name.index),
                block.neurons,
                cols,
                tint,
                look.outlined};
  };
  Augmented added{sheet.add(grid(0, block.inputs, look.tint), make)};
  if (block.dense.has_bias) {
    added.bias =
        sheet.add(grid(1, {}, look.tint == Tint::echo ? Tint::echo : Tint::grey),
                  [&](size_t neuron, size_t) { return make(neuron, block.inputs.size()); });
  }
  return block.twins.emplace_back(added);
}

void Drawing::add_gradients(BlockDrawing& block, FunctionRef<Formula(size_t, size_t)> formula) {
  block.has_gradients = true;
  block.gradients = add_augmented(block, {"d#", "∂L/∂#", Tint::orange}, [&](size_t j, size_t i) {
    return recorded(block.entry(buffer("gradients").data, j, i), formula(j, i));
  });
}

Augmented Drawing::add_other_rows(BlockDrawing& block, const Axis& rows,
                                  FunctionRef<double(size_t, size_t, size_t)> term) {
  const Augmented others = add_augmented(block, {"d#_other", ""}, [&](size_t j, size_t i) {
    return other_terms(rows, [&](size_t row) { return term(j, i, row); });
  });
  const Grid look = other_terms_grid("", rows, {}, {});
  for (const GridRef grid : {others.weights, others.bias.value_or(others.weights)}) {
    sheet.grids[grid.index].symbol = look.symbol;
    sheet.grids[grid.index].note = look.note;
  }
  return others;
}

Port draw_inputs(Drawing& drawing, const Axis& features) {
  drawing.pages.push_back(
      {drawing.goes_backward() ? tr("Forward and back") : tr("Through the network"), {{}}});
  Port x{.id = "x",
         .symbol = "x",
         .buffer = "x",
         .units = features,
         .samples = drawing.samples.axis,
         .row = &drawing.new_band(),
         .takes_error = false};
  x.grid =
      add_features(drawing.sheet, drawing.source, drawing.samples, features, drawing.buffer("x"));
  x.row->push_back({.content = x.grid, .lane = "x", .row_names = Side::left, .column_names = true});
  Step start{
      tr("Inputs and weights"),
      tr("The inputs x run down the page. Each row of a weight matrix W belongs to one "
         "neuron, and b, if any, is its bias. Training changes only the numbers outlined in red."),
      {x.grid}};
  if (x.samples.omitted() > 0) {
    start.caption = tr("{0} Of the batch's {1} samples, the {2} with the largest loss are shown.",
                       start.caption, x.samples.total, x.samples.size());
  }
  drawing.opening_step = drawing.sheet.steps.size();
  drawing.sheet.steps.push_back(start);
  return x;
}

void bind_pages(Drawing& drawing) {
  drawing.first_section = drawing.sheet.sections.size();
  for (const Drawing::Page& page : drawing.pages) {
    drawing.sheet.sections.push_back({page.title, {page.bands.begin(), page.bands.end()}});
    if (page.diagram) drawing.sheet.sections.back().bands.push_back(floating(*page.diagram));
  }
}

}  // namespace workings
