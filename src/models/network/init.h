#pragma once

#include "base/random.h"
#include "models/network/network.h"
#include "models/network/options.h"

namespace workings {

double draw_weight(Init init, const Dense& layer, Random& random);

// A multilayer perceptron for these examples, with random weights and zero biases.
Network make_mlp(const Examples& examples, const NetworkOptions& options, uint64_t seed);

}  // namespace workings
