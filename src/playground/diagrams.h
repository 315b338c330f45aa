#pragma once

#include "features/schema.h"
#include "models/network/network.h"
#include "models/trees/ensemble.h"
#include "playground/reply.h"
#include "table/table.h"

namespace workings {

// A column of neurons for each layer, with each neuron's outputs on the `pixels` of a picture that
// is `side` wide, and the edges into it. Of a mixture, it shows the gate.
Json network_diagram(const Network& network, const Features& pixels, size_t side, Reply& reply);

// The top of the newest tree, as a plot.
Json tree_diagram(const TreeEnsemble& model, const Schema& schema, const Table& table);

}  // namespace workings
