#include "models/trees/pruning.h"

#include <algorithm>
#include <queue>

namespace workings {
namespace {

using Statistics = std::span<const NodeStatistics>;

double risk_of(Statistics statistics, uint32_t node) {
  return statistics[node].weight / statistics[0].weight * statistics[node].impurity;
}

// Whether each node is split.
std::vector<bool> split_best_first(const Tree& tree, Statistics statistics, size_t max_leaves) {
  std::vector<bool> is_split(tree.size());
  std::priority_queue<std::pair<double, uint32_t>> frontier;
  const auto offer = [&](uint32_t node) {
    if (!tree.is_leaf(node)) frontier.emplace(impurity_decrease(tree, statistics, node), node);
  };
  offer(0);
  for (size_t leaves = 1; leaves < max_leaves && !frontier.empty(); ++leaves) {
    const uint32_t node = frontier.top().second;
    frontier.pop();
    is_split[node] = true;
    offer(tree.left(node));
    offer(tree.left(node) + 1);
  }
  return is_split;
}

// Finds the smallest subtree that minimizes risk + α × leaves. Children come after their parent.
void cut_weak_links(const Tree& tree, Statistics statistics, double alpha,
                    std::vector<bool>& is_split) {
  constexpr double rounding = 1e-12;  // so that an α from the pruning path makes its own cut
  std::vector<double> costs(tree.size());
  for (auto node = static_cast<uint32_t>(tree.size()); node-- > 0;) {
    costs[node] = risk_of(statistics, node) + alpha;
    if (!is_split[node]) continue;
    const double below = costs[tree.left(node)] + costs[tree.left(node) + 1];
    is_split[node] = below < costs[node] * (1 - rounding);
    costs[node] = std::min(costs[node], below);
  }
}

}  // namespace

double impurity_decrease(const Tree& tree, Statistics statistics, uint32_t node) {
  const uint32_t left = tree.left(node);
  return std::max(
      0.0, risk_of(statistics, node) - risk_of(statistics, left) - risk_of(statistics, left + 1));
}

std::vector<uint32_t> prune_tree(Tree& tree, std::vector<NodeStatistics>& statistics,
                                 const TreeOptions& options, size_t classes) {
  std::vector<bool> is_split =
      split_best_first(tree, statistics, options.max_leaves.value_or(SIZE_MAX));
  if (options.ccp_alpha > 0) cut_weak_links(tree, statistics, *options.ccp_alpha, is_split);

  Tree pruned(tree.rows(0));
  std::vector<NodeStatistics> kept{statistics[0]};
  std::vector<uint32_t> places(tree.size());
  std::vector<std::vector<double>> sums(tree.size());  // of each new leaf's classes
  for (uint32_t node = 0; node < tree.size(); ++node) {
    const uint32_t place = places[node];
    const uint32_t left = tree.left(node);
    if (is_split[node]) {
      places[left] = pruned.split(place, tree.rule(node), tree.rows(left), tree.rows(left + 1));
      places[left + 1] = places[left] + 1;
      kept.insert(kept.end(), {statistics[left], statistics[left + 1]});
    } else if (!tree.is_leaf(node)) {
      places[left] = places[left + 1] = place;
      is_split[left] = is_split[left + 1] = false;
    } else if (classes > 0) {
      sums[place].resize(classes);
      for (const auto [label, share] : tree.values(node))
        sums[place][label] += share * statistics[node].weight;
    }
  }
  for (uint32_t leaf = 0; leaf < pruned.size(); ++leaf) {
    if (!pruned.is_leaf(leaf)) continue;
    std::vector<LeafValue> values;
    if (classes == 0) values.push_back({0, kept[leaf].value});
    for (uint32_t label = 0; label < classes; ++label) {
      if (sums[leaf][label] > 0) values.push_back({label, sums[leaf][label] / kept[leaf].weight});
    }
    pruned.set_values(leaf, values);
  }
  tree = std::move(pruned);
  statistics = std::move(kept);
  return places;
}

}  // namespace workings
