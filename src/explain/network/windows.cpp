#include <algorithm>
#include <cmath>

#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t never_windowed = 8;
// A network that fits within these is shown whole, so that its sheet can be edited.
constexpr size_t most_whole_units = 16;
constexpr size_t most_whole_outputs = 30;
// A training step has several grids for each of a prediction's, so it shows less of each.
constexpr size_t prediction_units = 6;
constexpr size_t training_units = 4;
constexpr size_t window_samples = 2;

// In a large batch, the rows with the largest loss.
Samples choose_samples(const NetworkRun& run) {
  Samples samples{whole_axis(run.rows.size())};
  if (run.rule && run.rows.size() > never_windowed) {
    std::vector<double> losses;
    for (size_t r = 0; r < run.rows.size(); ++r) {
      losses.push_back(run.recording["losses"](r, 0) * run.recording["shares"](r, 0));
    }
    samples.axis = window_on(losses, window_samples);
  }
  for (const size_t position : samples.axis.shown) {
    samples.rows.push_back(run.rows[position]);
    if (run.epoch > 0) samples.axis.names.push_back(tr("row {0}", samples.rows.back() + 1));
  }
  return samples;
}

// Of very many classes, each sample's answer and then the highest scores.
Axis choose_outputs(const Drawing& drawing) {
  const ConstView y_hat = drawing.run.recording["y_hat"];
  if (y_hat.cols == 1) return {};
  std::vector<double> importance(y_hat.cols, -HUGE_VAL);
  const Target& target = drawing.source.schema.target;
  for (const size_t sample : drawing.samples.axis.shown) {
    for (size_t c = 0; c < y_hat.cols; ++c) {
      importance[c] = std::max<double>(importance[c], y_hat(sample, c));
    }
    importance[static_cast<size_t>(drawing.run.answers[sample])] = HUGE_VAL;
  }
  Axis outputs =
      window_on(importance, y_hat.cols <= most_whole_outputs ? y_hat.cols : never_windowed);
  for (const size_t c : outputs.shown) {
    const std::string& name = target.classes[c];
    outputs.names.push_back(parse_number(name) ? tr("class {0}", name) : Text(name));
  }
  return outputs;
}

// The inputs whose terms weigh most in the sums that are shown.
Axis choose_inputs(const Drawing& drawing, size_t l) {
  const LayerDrawing& layer = drawing.layers[l];
  const ConstView weights = layer.dense.weights(drawing.run.network.parameters().data());
  const ConstView x = drawing.run.recording[drawing.input_buffer(l)];
  std::vector<double> importance(x.cols);
  for (size_t i = 0; i < x.cols; ++i) {
    for (const size_t sample : drawing.samples.axis.shown) {
      for (const size_t neuron : layer.neurons.shown) {
        importance[i] += std::abs(weights(i, neuron) * x(sample, i));
      }
    }
  }
  return window_on(importance, drawing.run.rule ? training_units : prediction_units);
}

Axis name_neurons(Axis neurons) {
  if (neurons.omitted() == 0) return neurons;
  for (const size_t neuron : neurons.shown)
    neurons.names.emplace_back("#" + std::to_string(neuron + 1));
  return neurons;
}

}  // namespace

void choose_windows(Drawing& drawing) {
  const Network& network = drawing.run.network;
  drawing.samples = choose_samples(drawing.run);
  for (const Dense& dense : network.layers()) {
    const size_t number = drawing.layers.size() + 1;
    drawing.layers.push_back({dense, std::to_string(number), subscript(number)});
  }
  Axis units = choose_outputs(drawing);
  const bool fits =
      units.omitted() + drawing.samples.axis.omitted() == 0 &&
      std::ranges::max(network.layers(), {}, &Dense::inputs).inputs <= most_whole_units;
  for (size_t l = drawing.layers.size(); l-- > 0;) {
    LayerDrawing& layer = drawing.layers[l];
    layer.neurons = units;
    units = fits || layer.dense.inputs <= never_windowed ? whole_axis(layer.dense.inputs)
                                                         : choose_inputs(drawing, l);
    layer.inputs = units = l == 0 ? name_features(drawing.source, units) : name_neurons(units);
  }
}

}  // namespace workings
