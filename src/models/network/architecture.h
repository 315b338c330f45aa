#pragma once

#include "models/network/layer.h"
#include "models/network/options.h"

namespace workings {

// The layers that the options ask for: a Transformer if they have blocks, a KAN if they have a
// grid, a mixture if they have experts, and else dense layers, after a convolution for each of
// their filters.
std::vector<Layer> build_layers(const NetworkOptions& options, size_t inputs, size_t outputs);

}  // namespace workings
