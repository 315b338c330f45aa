#pragma once

#include <deque>

#include "base/strings.h"
#include "explain/network/sheet.h"
#include "sheet/formatting.h"

// A network's sheet while it is being drawn. Features run down and samples across, so each
// recorded buffer appears transposed.
namespace workings {

// A block's weights and biases, or numbers laid out like them. Column `inputs.size()` is the bias.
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

// How a layer, or a part of one, is named.
struct Naming {
  std::string number;  // ends its ids: "1"
  std::string index;   // ends its symbols: "₁"
  Text title;          // begins its steps' titles: "Layer 1"
};

// A block of parameters.
struct BlockDrawing {
  Dense dense;
  Naming name;
  Axis inputs;
  Axis neurons;
  std::array<std::string, 2> ids{"W", "b"};
  std::array<std::string, 2> letters{"W", "b"};
  bool penalised = true;
  bool has_gradients = false;

  Augmented parameters;
  Augmented gradients;
  Augmented updated;
  std::vector<Augmented> twins;  // every grid that is laid out like the parameters, they included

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

// Values that pass from one part of the sheet to the next, and the gradient that comes back.
struct Port {
  std::string id;
  std::string symbol;
  std::string buffer;        // that holds them; if empty, they are derived
  std::string error_buffer;  // likewise
  Axis units;
  Axis samples;  // rows of the buffers
  Band* row = nullptr;
  std::string error_lane;
  std::string delta;  // for a pre-activation, the symbol of its gradient
  bool takes_error = true;
  GridRef grid;

  Formula operator()(size_t unit, size_t sample) const { return grid(unit, sample); }
};

using CellFormula = FunctionRef<Formula(size_t unit, size_t sample)>;

// A layer of a diagram: each input is joined to each output.
struct Wiring {
  size_t page = 0;
  Port in;
  Port sums;
  Port out;                                 // what the layer passes on
  std::vector<const BlockDrawing*> blocks;  // of a dense layer one; of a KAN one for each input
  std::vector<GridRef> edge_values;         // a KAN's, for each input
  std::vector<std::vector<Plot>> curves;    // a KAN's, by input and output
  bool continues = false;                   // whether `in` is the output of the wiring before
  std::optional<GridRef> skipped;           // the copy of `in` that a skip connection adds
};

struct Drawing {
  struct Page {
    Text title;
    std::deque<Band> bands;
    std::optional<Plot> diagram;
    bool is_forward_only = false;  // in a training step
  };

  const Source& source;
  const NetworkRun& run;
  const SheetStyle& style;
  Samples samples;
  Recorder rearranged;  // recorded values in another shape

  Worksheet sheet;
  std::deque<Page> pages;
  size_t first_section = 0;           // of the pages, once they are bound
  size_t opening_step = 0;            // of the last page; it points at the page's parameters
  std::vector<GridRef> carried_over;  // echoes that belong to the next step
  std::deque<BlockDrawing> blocks;
  std::vector<Wiring> wirings;

  Port output;                                        // of the last layer
  Text output_title;                                  // of that layer
  GridRef last_sums;                                  // before its activation
  Activation last_activation = Activation::identity;  // that has been drawn
  GridRef y_hat;
  std::optional<GridRef> y_hat_rounded;

  Band& new_band() { return pages.back().bands.emplace_back(); }
  // Under the outputs.
  Band& foot() { return pages.back().bands.back(); }

  const float* parameters() const { return run.network.parameters().data(); }
  ConstView buffer(const std::string& name) const {
    return rearranged.has(name) ? rearranged[name] : run.recording[name];
  }
  bool goes_backward() const { return run.rule && style.until != Until::forward; }

  // A grid with a row for each shown unit and a column for each shown sample.
  GridRef add_recorded(const std::string& name, Grid grid, CellFormula formula) {
    grid.cols = samples.axis;
    return add_values(name, std::move(grid), formula);
  }
  // For any columns. Its cells are derived if the buffer has no name.
  GridRef add_values(const std::string& name, Grid grid, CellFormula formula);
  // Makes the port's grid, and puts it in its row; by default in a lane of its own.
  void fill(Port& port, Tint tint, Item item, CellFormula formula);
  // The loss's gradient for a port, in its row.
  GridRef add_error(const Port& port, Item item, CellFormula formula);

  // Shows its parameters, as givens.
  BlockDrawing& add_block(BlockDrawing block);
  Augmented add_augmented(BlockDrawing& block, const AugmentedStyle& look,
                          Worksheet::CellMaker make);
  // Sets the block's `gradients`: the engine's, each with its formula.
  void add_gradients(BlockDrawing& block, FunctionRef<Formula(size_t neuron, size_t col)> formula);
  // For the terms of a sum over the batch that the window on its rows leaves out.
  Augmented add_other_rows(BlockDrawing& block, const Axis& rows,
                           FunctionRef<double(size_t neuron, size_t col, size_t row)> term);
  void add_step(const Naming& name, const Text& title, const Text& caption,
                std::vector<GridRef> grids, std::vector<Equation> formulas = {}) {
    grids.insert(grids.begin(), carried_over.begin(), carried_over.end());
    carried_over.clear();
    sheet.steps.push_back(
        {tr("{0} · {1}", name.title, title), caption, std::move(grids), std::move(formulas)});
  }
};

// Chooses which samples to show, and which units before and after each layer.
std::vector<Axis> choose_windows(Drawing& drawing);
// Likewise inside a Transformer's block, whose buffers' suffixes start with `prefix`. The layers
// take and give the units `ends`.
std::vector<Axis> choose_windows(const Drawing& drawing, const std::vector<Layer>& layers,
                                 const std::string& prefix, const Axis& samples, const Axis& ends);
// Numbers the units, unless all are shown.
Axis name_neurons(Axis neurons);
// Of a block's inputs, those whose terms weigh most in the sums that are shown.
Axis choose_inputs(const Drawing& drawing, const Dense& dense, ConstView x, const Axis& samples,
                   const Axis& neurons);

// Starts the first page.
Port draw_inputs(Drawing& drawing, const Axis& features);
// From the last layer to ŷ, and for a prediction on to the answer.
void draw_output(Drawing& drawing);
// Gives the gradient of the loss for the last layer's output.
GridRef draw_loss_and_error(Drawing& drawing);
// Moves the pages into the sheet.
void bind_pages(Drawing& drawing);
void draw_update(Drawing& drawing);
// The forward pass and the loss once more, with the updated parameters.
void draw_loss_after(Drawing& drawing);
// Puts circles and edges on each page that has a wiring, and beside a short update.
void draw_diagrams(Drawing& drawing);

}  // namespace workings
