#pragma once

#include "models/trees/options.h"
#include "models/trees/tree.h"

namespace workings {

// Of the training samples in one node.
struct NodeStatistics {
  double weight = 0;
  double impurity = 0;
  double value = 0;  // what a regression would predict there
};

// Keeps the splits that best-first growth would make for `max_leaves`, and then those that
// minimal cost-complexity pruning keeps for `ccp_alpha` (Breiman et al., 1984). It renumbers the
// nodes, and returns the new node that holds each old one. `classes` is 0 for regression.
std::vector<uint32_t> prune_tree(Tree& tree, std::vector<NodeStatistics>& statistics,
                                 const TreeOptions& options, size_t classes);

// How much an internal node's split lowers the weighted impurity, as a share of the root's weight.
double impurity_decrease(const Tree& tree, std::span<const NodeStatistics> statistics,
                         uint32_t node);

}  // namespace workings
