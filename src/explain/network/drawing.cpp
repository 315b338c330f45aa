#include "explain/network/drawing.h"

#include "sheet/check.h"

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

GridRef Drawing::add_recorded(const std::string& buffer, Grid grid,
                              FunctionRef<Formula(size_t, size_t)> formula) {
  grid.cols = samples.axis;
  return sheet.add(grid, [&](size_t unit, size_t sample) {
    return recorded(value(buffer, grid.rows, unit, sample), formula(unit, sample));
  });
}

Augmented Drawing::add_augmented(const LayerDrawing& layer, const AugmentedStyle& look,
                                 Worksheet::CellMaker make) {
  const auto grid = [&](const std::string& letter, const Axis& cols, Tint tint) {
    return Grid{join(split(look.id, '#'), letter + layer.number),
                join(split(look.symbol, '#'), letter + layer.index),
                layer.neurons,
                cols,
                tint,
                look.outlined};
  };
  Augmented added{sheet.add(grid("W", layer.inputs, look.tint), make)};
  if (layer.dense.has_bias) {
    added.bias =
        sheet.add(grid("b", {}, look.tint == Tint::echo ? Tint::echo : Tint::grey),
                  [&](size_t neuron, size_t) { return make(neuron, layer.inputs.size()); });
  }
  return added;
}

Choices Drawing::class_names() const {
  const std::vector<std::string>& classes = source.schema.target.classes;
  return std::make_shared<std::vector<Text>>(classes.begin(), classes.end());
}

Worksheet network_sheet(const Source& source, const NetworkRun& run, const SheetStyle& style) {
  Drawing drawing{source, run, style};
  choose_windows(drawing);
  drawing.main.bands.resize(2 * drawing.layers.size() + 3);
  drawing.main.title = run.rule ? tr("Forward and back") : tr("Through the network");
  draw_layers(drawing);
  draw_output(drawing);
  if (run.rule) draw_backward(drawing);
  drawing.sheet.sections.push_back(drawing.main);
  if (run.rule) draw_update(drawing);

  check_values(drawing.sheet);
  check_steps(drawing.sheet);
  if (drawing.y_hat_rounded)
    drawing.sheet.round(*drawing.y_hat_rounded, *style.prediction_decimals);
  return std::move(drawing.sheet);
}

}  // namespace workings
