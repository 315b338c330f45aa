#pragma once

#include "formats/tensors.h"
#include "models/network/network.h"

namespace workings {

// The document's "loss" and "layers". Weights are one row per neuron, as in PyTorch.
void write_network(const Network& network, Json& document, Tensors* store);
Network read_network(const JsonReader& document, const Tensors& store);

}  // namespace workings
