#pragma once

#include <optional>

#include "base/names.h"

namespace workings {

enum class Criterion { gini, entropy, squared_error, absolute_error, poisson };
constexpr auto names_of(Criterion) {
  return name_list("gini", "entropy", "squared_error", "absolute_error", "poisson");
}

struct TreeOptions {
  std::optional<size_t> trees;  // in boosting, rounds
  std::optional<size_t> max_depth;
  std::optional<size_t> min_leaf;
  std::optional<size_t> features;  // tried at each node
  std::optional<Criterion> criterion;
  bool random_thresholds = false;   // each numeric feature offers one threshold, drawn at random
  std::optional<size_t> min_split;  // the fewest rows that a node needs in order to be split
  // These two are fractions of the whole tree's weight.
  std::optional<double> min_leaf_weight;
  std::optional<double> min_impurity_decrease;
  std::optional<size_t> draws;  // the size of each bootstrap sample
  bool no_bootstrap = false;
  // A row's weight is its probability of being drawn, and not a factor once it is drawn.
  bool weighted_bootstrap = false;
  bool balances_samples = false;  // every class weighs the same in each tree's sample
  // These two prune the grown tree; see prune_tree.
  std::optional<size_t> max_leaves;
  std::optional<double> ccp_alpha;
  bool keeps_statistics = false;  // of each node

  bool prunes() const { return max_leaves || ccp_alpha > 0; }
};

}  // namespace workings
