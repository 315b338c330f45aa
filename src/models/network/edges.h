#pragma once

#include "models/network/network.h"

// Operations on a KAN between training steps: updating and extending its grids, and pruning.
namespace workings {

// For each x, the values of an input's basis functions: its B-splines, and then silu.
std::vector<std::vector<double>> terms_at(const Kan& kan, const float* parameters, size_t input,
                                          std::span<const double> xs);
// One edge's function, at each x.
std::vector<double> edge_values(const Kan& kan, const float* parameters, size_t input,
                                size_t output, std::span<const double> xs);

// The same network on new grids, which span each layer's inputs on these rows. Each new spline is a
// least-squares fit to the old one. If `intervals` is 0, the number of intervals stays, and a grid
// that still fits its input's range is left as it is.
Network regrid(const Network& network, const Features& features, const Rows& rows,
               size_t intervals = 0, const Communicator& communicator = Communicator::self);

// Zeroes each edge whose standard deviation over the rows is under `threshold` times the largest in
// its layer, and removes the hidden nodes that are then disconnected. A pruned edge's mean is added
// to a remaining edge into the same node.
Network prune(const Network& network, const Features& features, const Rows& rows, double threshold);

// Counts only the edges whose function is not zero.
size_t count_edges(const Network& network);

}  // namespace workings
