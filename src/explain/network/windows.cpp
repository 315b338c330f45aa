#include <algorithm>
#include <cmath>

#include "explain/network/part.h"
#include "explain/network/tokens.h"
#include "models/network/edges.h"
#include "sheet/window.h"

namespace workings {
namespace {

// A network that fits within these is shown whole, so that its sheet can be edited.
constexpr size_t most_whole_units = 16;
constexpr size_t most_whole_curves = 5;
constexpr size_t most_whole_pixels = 36;
constexpr size_t most_whole_outputs = 30;
// A training step has several grids for each of a prediction's, so it shows less of each.
constexpr size_t prediction_units = 6;
constexpr size_t training_units = 4;
constexpr size_t window_samples = 2;

// In a large batch, the rows with the largest loss.
Samples choose_samples(const NetworkRun& run) {
  Samples samples{whole_axis(run.rows.size())};
  // A mixture routes each row differently, and a picture or tokens need much of the page.
  const bool has_tokens = run.network.has<Transformer>();
  const bool only_one =
      has_tokens || run.network.has<Mixture>() || (run.rule && run.network.has<Convolution>());
  if (only_one && !run.rule && run.rows.size() > 1) {
    throw Error(has_tokens ? tr("a Transformer is shown for one input at a time")
                           : tr("a mixture is shown for one input at a time"));
  }
  if (run.rule && run.rows.size() > (only_one ? 1 : never_windowed)) {
    std::vector<double> losses;
    for (size_t r = 0; r < run.rows.size(); ++r) {
      losses.push_back(run.recording["losses"](r, 0) * run.recording["loss_weights"](r, 0));
    }
    samples.axis = window_on(losses, only_one ? 1 : window_samples);
  }
  for (const size_t position : samples.axis.shown) {
    samples.rows.push_back(run.rows[position]);
    if (run.epoch > 0) samples.axis.names.push_back(tr("sample {0}", samples.rows.back() + 1));
  }
  return samples;
}

// With too many classes to show, picks each sample's own class, and then those of the largest ŷ.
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
  return name_classes(target, outputs);
}

size_t window_size(const Drawing& drawing) {
  return drawing.run.rule || drawing.run.network.has<Transformer>() ? training_units
                                                                    : prediction_units;
}

std::vector<double> weigh_inputs(const Drawing& drawing, const Dense& dense, ConstView x,
                                 const Axis& samples, const Axis& neurons) {
  const ConstView weights = dense.weights(drawing.parameters());
  std::vector<double> importance(x.cols);
  for (size_t i = 0; i < x.cols; ++i) {
    for (const size_t sample : samples.shown) {
      for (const size_t neuron : neurons.shown)
        importance[i] += std::abs(weights(i, neuron) * x(sample, i));
    }
  }
  return importance;
}

std::vector<double> weigh_edges(const Drawing& drawing, const Kan& kan, ConstView x,
                                const Axis& samples, const Axis& neurons) {
  std::vector<double> importance(x.cols);
  for (size_t i = 0; i < x.cols; ++i) {
    std::vector<double> xs;
    for (const size_t sample : samples.shown) xs.push_back(x(sample, i));
    for (const size_t neuron : neurons.shown) {
      for (const double value : edge_values(kan, drawing.parameters(), i, neuron, xs))
        importance[i] += std::abs(value);
    }
  }
  return importance;
}

// The outputs of one pooled position, so that few patches explain them all.
Axis window_on_maps(const Convolution& convolution, std::vector<double> importance, size_t most) {
  const size_t filters = convolution.filters.outputs;
  std::vector<double> totals(importance.size() / filters);
  for (size_t unit = 0; unit < importance.size(); ++unit)
    totals[unit / filters] += importance[unit];
  const size_t best = window_on(totals, 1)[0];
  for (size_t unit = 0; unit < importance.size(); ++unit) {
    if (unit / filters != best) importance[unit] = -1;
  }
  return window_on(importance, std::min(most, filters));
}

Axis name_maps(const Convolution& convolution, Axis units) {
  const auto [height, width, filters] = convolution.result();
  units.names.clear();
  for (const size_t unit : units.shown) {
    units.names.push_back(tr("filter {0} at {1},{2}", unit % filters + 1,
                             unit / filters / width + 1, unit / filters % width + 1));
  }
  return units;
}

// Each of its outputs belongs to the input of the same number.
bool keeps_units(const Layer& layer) {
  return layer.skip() != 0 || layer.as<LayerNorm>() != nullptr;
}

bool is_small(const Layer& layer) {
  if (layer.as<Transformer>() != nullptr) return false;
  if (layer.as<Convolution>() != nullptr) return layer.inputs() <= most_whole_pixels;
  return layer.inputs() <= (layer.as<Kan>() != nullptr ? most_whole_curves : most_whole_units);
}

// The name of the last buffer that a layer fills.
std::string output_of(const Drawing& drawing, const std::string& prefix, size_t number) {
  const Transformer* transformer = drawing.run.network.transformer();
  if (prefix.empty() && number == 1 && transformer != nullptr)
    return "a" + output_suffix(*transformer, transformer->blocks.size());
  for (const char* stage : {"s", "d", "n"}) {
    std::string name = "a" + prefix + std::to_string(number) + stage;
    if (drawing.run.recording.has(name)) return name;
  }
  return number == 0 ? "x" : "a" + prefix + std::to_string(number);
}

Axis window_before(const Drawing& drawing, const std::vector<Layer>& layers,
                   const std::string& prefix, size_t l, const Axis& samples, const Axis& after) {
  if (keeps_units(layers[l])) return after;
  if (layers[l].as<Transformer>() != nullptr) return choose_token_features(drawing);
  const ConstView x = drawing.buffer(output_of(drawing, prefix, l));
  size_t most = window_size(drawing);
  // These units run through all of a Transformer's blocks, and so into any KAN in them.
  if (layers[0].as<Transformer>() != nullptr &&
      drawing.run.network.any_layer([](const Layer& layer) { return layer.as<Kan>() != nullptr; }))
    most /= 2;
  std::vector<double> importance;
  if (const auto* convolution = layers[l].as<Convolution>()) {
    importance = pixels_in_view(drawing, *convolution, after);
    if (l == 0) most = std::max<size_t>(1, importance.size() - std::ranges::count(importance, 0));
    for (size_t i = 0; i < x.cols && l > 0; ++i) importance[i] *= std::abs(x(samples[0], i));
  } else if (const auto* kan = layers[l].as<Kan>()) {
    importance = weigh_edges(drawing, *kan, x, samples, after);
    most = x.cols <= most_whole_curves ? x.cols : most / 2;
  } else if (const auto* mixture = layers[l].as<Mixture>()) {
    importance =
        weigh_inputs(drawing, mixture->gate, x, samples, whole_axis(mixture->experts.size()));
  } else {
    importance = weigh_inputs(drawing, *layers[l].as<Dense>(), x, samples, after);
  }
  if (const auto* maps = l > 0 ? layers[l - 1].as<Convolution>() : nullptr)
    return window_on_maps(*maps, importance, most);
  return window_on(importance,
                   x.cols <= never_windowed && layers[l].as<Kan>() == nullptr ? x.cols : most);
}

}  // namespace

Axis name_neurons(Axis neurons) {
  neurons.names.clear();
  if (neurons.omitted() == 0) return neurons;
  for (const size_t neuron : neurons.shown)
    neurons.names.emplace_back("#" + std::to_string(neuron + 1));
  return neurons;
}

Axis choose_inputs(const Drawing& drawing, const Dense& dense, ConstView x, const Axis& samples,
                   const Axis& neurons) {
  return name_neurons(window_on(weigh_inputs(drawing, dense, x, samples, neurons),
                                x.cols <= never_windowed ? x.cols : window_size(drawing)));
}

std::vector<Axis> choose_windows(const Drawing& drawing, const std::vector<Layer>& layers,
                                 const std::string& prefix, const Axis& samples, const Axis& ends) {
  std::vector<Axis> units(layers.size() + 1, ends);
  const size_t first = std::ranges::find_if_not(layers, keeps_units) - layers.begin();
  for (size_t l = layers.size(); l-- > first + 1;)
    units[l] = name_neurons(window_before(drawing, layers, prefix, l, samples, units[l + 1]));
  return units;
}

std::vector<Axis> choose_windows(Drawing& drawing) {
  const std::vector<Layer>& layers = drawing.run.network.layers();
  drawing.samples = choose_samples(drawing.run);
  std::vector<Axis> units(layers.size() + 1, choose_outputs(drawing));
  const bool fits = units.back().omitted() + drawing.samples.axis.omitted() == 0 &&
                    std::ranges::all_of(layers, is_small) &&
                    (drawing.samples.axis.size() == 1 || !drawing.run.network.has<Convolution>());
  for (size_t l = layers.size(); l-- > 0;) {
    const Axis shown = name_neurons(
        fits ? whole_axis(layers[l].inputs())
             : window_before(drawing, layers, "", l, drawing.samples.axis, units[l + 1]));
    const auto* maps = l > 0 ? layers[l - 1].as<Convolution>() : nullptr;
    units[l] = l == 0            ? name_features(drawing.source, {shown.shown, shown.total})
               : maps != nullptr ? name_maps(*maps, shown)
                                 : shown;
  }
  return units;
}

}  // namespace workings
