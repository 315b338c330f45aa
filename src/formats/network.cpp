#include "formats/network.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace workings {
namespace {

struct LayerValues {
  Tensor weights;
  std::optional<Tensor> bias;
};

LayerValues read_dense(const JsonReader& node, const Tensors& store, std::vector<Dense>& layers) {
  node.allow_only({"type", "weights", "bias"});
  LayerValues values{get_tensor(store, node["weights"], 2)};
  const Dense layer{.inputs = values.weights.shape[1],
                    .outputs = values.weights.shape[0],
                    .has_bias = node.find("bias").has_value()};
  if (!layers.empty() && layer.inputs != layers.back().outputs) {
    throw node["weights"].fault(tr(
        "each row needs {0:number|numbers}, one for each neuron of the layer before, but has {1}",
        layers.back().outputs, layer.inputs));
  }
  if (layer.has_bias) {
    values.bias = get_tensor(store, node["bias"], 1);
    require_count(node["bias"], layer.outputs, values.bias->values.size());
  }
  layers.push_back(layer);
  return values;
}

}  // namespace

void write_network(const Network& network, Json& document, Tensors* store) {
  document["loss"] = name_of(network.loss());
  Json layers = Json::array();
  for (size_t l = 0; l < network.layers().size(); ++l) {
    const Dense& layer = network.layers()[l];
    const std::string number = std::to_string(l + 1);
    const ConstView stored = layer.weights(network.parameters().data());
    Tensor weights{{layer.outputs, layer.inputs}};
    for (size_t neuron = 0; neuron < layer.outputs; ++neuron) {
      for (size_t input = 0; input < layer.inputs; ++input)
        weights.values.push_back(stored(input, neuron));
    }
    Json dense{{"type", "dense"}, {"weights", put_tensor(store, "W" + number, std::move(weights))}};
    if (const float* bias = layer.bias(network.parameters().data())) {
      dense["bias"] =
          put_tensor(store, "b" + number, Tensor{{layer.outputs}, {bias, bias + layer.outputs}});
    }
    layers.push_back(std::move(dense));
    if (layer.activation != Activation::identity)
      layers.push_back({{"type", name_of(layer.activation)}});
  }
  document["layers"] = std::move(layers);
}

Network read_network(const JsonReader& document, const Tensors& store) {
  document.allow_only({"format_version", "model", "loss", "layers", "schema", "training"});
  std::optional<Loss> loss;
  if (const auto named = document.find("loss")) loss = named->choice<Loss>();
  std::vector<Dense> layers;
  std::vector<LayerValues> values;
  const std::vector<JsonReader> nodes = document["layers"].items();
  for (const JsonReader& node : nodes) {
    const std::string type = node["type"].text();
    if (type == "dense") {
      values.push_back(read_dense(node, store, layers));
      continue;
    }
    const auto activation = from_name<Activation>(type);
    if (type == "softmax") {
      if (&node != &nodes.back() || loss == Loss::squared) {
        throw node.fault(tr("softmax can only come last, with the loss cross_entropy"));
      }
      loss = Loss::cross_entropy;
    } else if (!activation) {
      throw node["type"].fault(
          tr("{0} is not one of {1}", quote(type), "dense, softmax, " + all_names<Activation>()));
    } else if (layers.empty() || layers.back().activation != Activation::identity) {
      throw node.fault(tr("an activation must follow a dense layer"));
    } else {
      layers.back().activation = *activation;
    }
    node.allow_only({"type"});
  }
  if (layers.empty()) throw document["layers"].fault(tr("a network needs a dense layer"));
  if (loss == Loss::cross_entropy && layers.back().outputs < 2) {
    throw document.fault(tr("cross_entropy needs an output for each class, so at least two"));
  }

  Network network(layers, loss.value_or(Loss::squared));
  for (size_t l = 0; l < layers.size(); ++l) {
    const Dense& layer = network.layers()[l];
    const View stored = layer.weights(network.parameters().data());
    for (size_t neuron = 0; neuron < layer.outputs; ++neuron) {
      for (size_t input = 0; input < layer.inputs; ++input) {
        stored(input, neuron) = values[l].weights.values[neuron * layer.inputs + input];
      }
    }
    if (const auto& bias = values[l].bias) {
      std::ranges::copy(bias->values, layer.bias(network.parameters().data()));
    }
  }
  return network;
}

}  // namespace workings
