#pragma once

#include <optional>

#include "base/names.h"

namespace workings {

enum class Criterion { gini, entropy, squared_error };
constexpr auto names_of(Criterion) { return name_list("gini", "entropy", "squared_error"); }

// Boosting also takes a network's rate, L2 penalty and early stopping.
struct TreeOptions {
  std::optional<size_t> trees;  // in boosting, rounds
  std::optional<size_t> max_depth;
  std::optional<size_t> min_leaf;
  std::optional<size_t> leaves;
  std::optional<size_t> features;  // tried at each node
  std::optional<Criterion> criterion;
  std::optional<size_t> min_split;       // the fewest rows that a node may part
  std::optional<double> leaf_share;      // the least of the whole tree's weight
  std::optional<double> least_decrease;  // of the whole tree's impurity, for a split
  std::optional<size_t> draws;           // of rows for each of a forest's trees
  bool no_bootstrap = false;
  // A row's weight is its probability of being drawn, and not a factor once it is drawn.
  bool weighted_bootstrap = false;
};

}  // namespace workings
