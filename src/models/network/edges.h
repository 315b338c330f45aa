#pragma once

#include "models/network/network.h"

// What is done to a KAN between steps: placing, refining and pruning its edges.
namespace workings {

// For each x, what each of an input's rows of weights is multiplied by.
std::vector<std::vector<double>> terms_at(const Kan& kan, const float* parameters, size_t input,
                                          std::span<const double> xs);
// One edge's function.
std::vector<double> edge_values(const Kan& kan, const float* parameters, size_t input,
                                size_t output, std::span<const double> xs);

// The same network on grids that span what these rows give each layer. Each spline is fitted to
// the one that it replaces. With `intervals` of 0 their number stays, and a grid that still suits
// its input is left as it is.
Network regrid(const Network& network, const Features& features, const Rows& rows,
               size_t intervals = 0, const Communicator& communicator = Communicator::self);

// Zeroes each edge whose deviation over the rows is under this share of its layer's largest, and
// drops the hidden nodes that are then cut off. An edge's mean is handed to one that stays.
Network prune(const Network& network, const Features& features, const Rows& rows, double share);

// Of those that are not zero.
size_t count_edges(const Network& network);

}  // namespace workings
