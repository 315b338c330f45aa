#include "models/network/init.h"

#include <cmath>

#include "base/random.h"

namespace workings {
namespace {

// Kaiming's and LeCun's scales keep a signal's size from one activation to the next. The first and
// last layers are not between two, and there Xavier's smaller weights generalise better.
Init init_for(Activation activation, bool between_activations) {
  switch (activation) {
    case Activation::step:
    case Activation::sigmoid:
    case Activation::tanh:
    case Activation::identity: return Init::xavier;
    case Activation::selu: return Init::lecun;
    default: return between_activations ? Init::kaiming : Init::xavier;
  }
}

}  // namespace

double draw_weight(Init init, const Dense& layer, Random& random) {
  const auto in = static_cast<double>(layer.inputs);
  const auto out = static_cast<double>(layer.outputs);
  switch (init) {
    case Init::automatic:
    case Init::xavier: return random.uniform(-1, 1) * std::sqrt(6 / (in + out));
    case Init::fan_in: return random.uniform(-1, 1) / std::sqrt(in);
    case Init::kaiming: return random.normal() * std::sqrt(2 / in);
    case Init::lecun: break;
  }
  return random.normal() / std::sqrt(in);
}

Network make_mlp(const Examples& examples, const NetworkOptions& options, uint64_t seed) {
  const bool classifies = examples.task == Task::classification;
  std::vector<Dense> layers;
  size_t inputs = feature_count(examples.features);
  for (const size_t width : options.hidden) {
    layers.push_back({.inputs = inputs, .outputs = width, .activation = options.activation});
    inputs = width;
  }
  layers.push_back({.inputs = inputs, .outputs = classifies ? examples.classes : 1});
  Network network(std::move(layers), classifies ? Loss::cross_entropy : Loss::squared);

  for (size_t l = 0; l < network.layers().size(); ++l) {
    const Dense& layer = network.layers()[l];
    const View weights = layer.weights(network.parameters().data());
    const Init init =
        options.init == Init::automatic ? init_for(layer.activation, l > 0) : options.init;
    Random random(seed, Stream::weights, l);
    for (size_t r = 0; r < weights.rows; ++r) {
      for (size_t c = 0; c < weights.cols; ++c) {
        weights(r, c) = static_cast<float>(draw_weight(init, layer, random));
      }
    }
  }
  return network;
}

}  // namespace workings
