#include "models/network/init.h"

#include <cmath>

#include "base/random.h"

namespace workings {
namespace {

double draw_weight(Init init, const Dense& layer, Random& random) {
  const auto in = static_cast<double>(layer.inputs);
  const auto out = static_cast<double>(layer.outputs);
  switch (init) {
    case Init::xavier: return random.uniform(-1, 1) * std::sqrt(6 / (in + out));
    case Init::fan_in: return random.uniform(-1, 1) / std::sqrt(in);
    case Init::kaiming: return random.normal() * std::sqrt(2 / in);
    case Init::lecun: break;
  }
  return random.normal() / std::sqrt(in);
}

}  // namespace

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
    Random random(seed, Stream::weights, l);
    for (size_t r = 0; r < weights.rows; ++r) {
      for (size_t c = 0; c < weights.cols; ++c) {
        weights(r, c) = static_cast<float>(draw_weight(options.init.value(), layer, random));
      }
    }
  }
  return network;
}

}  // namespace workings
