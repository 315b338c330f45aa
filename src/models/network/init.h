#pragma once

#include "base/random.h"
#include "models/network/network.h"
#include "models/network/options.h"

namespace workings {

double draw_weight(Init init, const Dense& layer, Random& random);

// The network that the options describe, for these examples, with random weights and zero biases.
// A KAN's grids run from −1 to 1 until the trainer fits them to the data.
Network make_network(const Examples& examples, const NetworkOptions& options, uint64_t seed);

}  // namespace workings
