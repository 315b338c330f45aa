#pragma once

#include "models/network/network.h"
#include "models/network/options.h"

namespace workings {

// A multilayer perceptron for these examples, with random weights and zero biases.
Network make_mlp(const Examples& examples, const NetworkOptions& options, uint64_t seed);

}  // namespace workings
