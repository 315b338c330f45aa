#pragma once

#include "base/strings.h"
#include "explain/network/sheet.h"
#include "sheet/spelling.h"

// A network's sheet while it is being drawn. Features run down and samples across, so each
// recorded buffer appears transposed.
namespace workings {

// A layer's weights and biases, or numbers laid out like them. Column `inputs.size()` is the bias.
struct Augmented {
  GridRef weights;
  std::optional<GridRef> bias;

  Formula operator()(size_t neuron, size_t col) const {
    return col < weights.cols ? weights(neuron, col) : bias.value()(neuron);
  }
  void list_in(std::vector<GridRef>& grids) const;
  // `first` gives the place of the weights; the bias touches them.
  void place_in(Band& band, Item first = {}) const;
};

struct LayerDrawing {
  const Dense& dense;
  std::string number;  // from 1
  std::string index;   // the same as a subscript
  Axis inputs;
  Axis neurons;

  Augmented parameters;
  GridRef x;
  GridRef z;
  GridRef a;
  Augmented gradients;

  // In a flat buffer, the entry of a shown neuron and a column of Augmented.
  double entry(const float* flat, size_t neuron, size_t col) const {
    const size_t row = col < inputs.size() ? inputs[col] : dense.inputs;
    return as_written(dense.weights(flat).row(row)[neurons[neuron]]);
  }
};

// How to name and colour an Augmented. In `id` and `symbol`, # stands for W₁ or b₁.
struct AugmentedStyle {
  std::string id;
  std::string symbol;
  Tint tint = Tint::plain;
  bool outlined = false;
};

struct Drawing {
  const Source& source;
  const NetworkRun& run;
  const SheetStyle& style;
  Samples samples;
  std::vector<LayerDrawing> layers;

  Worksheet sheet;
  Section main;
  GridRef y_hat;
  std::optional<GridRef> y_hat_rounded;

  // The main section's bands: headings and x; for each layer, what lies over its products and then
  // its neurons; last, what lies under the outputs.
  Band& headings() { return main.bands[0]; }
  Band& over(size_t layer) { return main.bands[2 + 2 * layer]; }
  Band& row_of(size_t layer) { return main.bands[3 + 2 * layer]; }
  Band& foot() { return main.bands.back(); }

  // A cell of a recorded buffer, for a shown unit and a shown sample.
  double value(const std::string& buffer, const Axis& units, size_t unit, size_t sample) const {
    return as_written(run.recording[buffer](samples.axis[sample], units[unit]));
  }
  // A grid of a recorded buffer, with a row for each shown unit and a column for each sample.
  GridRef add_recorded(const std::string& buffer, Grid grid,
                       FunctionRef<Formula(size_t unit, size_t sample)> formula);
  Augmented add_augmented(const LayerDrawing& layer, const AugmentedStyle& look,
                          Worksheet::CellMaker make);
  std::string input_buffer(size_t layer) const {
    return layer == 0 ? "x" : "a" + layers[layer - 1].number;
  }
  Choices class_names() const;
};

// Chooses which samples, inputs and neurons to show.
void choose_windows(Drawing& drawing);
void draw_layers(Drawing& drawing);
// From the last layer to ŷ, and for a prediction on to the answer.
void draw_output(Drawing& drawing);
// Gives the gradient of the loss for the last layer's output.
GridRef draw_loss_and_error(Drawing& drawing);
void draw_backward(Drawing& drawing);
void draw_update(Drawing& drawing);

}  // namespace workings
