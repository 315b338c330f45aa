#pragma once

#include "formats/family.h"

namespace workings {

// The document's "loss" and "layers". Weights have one row for each neuron, as in PyTorch.
void write_weights(const Network& model, Json& document, Tensors* store);
Pipeline read_weights(NetworkFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store);
Network read_network(const JsonReader& document, const Tensors& store);

namespace onnx {
Outputs export_model(const Network& model, const Schema& schema, const Value& x);
}

}  // namespace workings
