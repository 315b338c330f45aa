#include "models/trees/row_scorer.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace workings {

bool RowScorer::suits(std::span<const Tree> trees, size_t inputs) {
  size_t nodes = 0;
  for (const Tree& tree : trees) {
    if (tree.size() >= size_t{1} << offset_bits || !tree.sole_output()) return false;
    nodes += tree.size();
  }
  return std::max(nodes, inputs) < size_t{1} << index_bits;
}

// The first two sets serve all the numeric splits: with missing values going left, and going right.
RowScorer::RowScorer(std::span<const Tree> trees)
    : right_sets_{LevelSet(), LevelSet().set(missing_level)} {
  for (const Tree& tree : trees) {
    roots_.push_back(static_cast<uint32_t>(nodes_.size()));
    outputs_.push_back(tree.sole_output().value());
    for (uint32_t node = 0; node < tree.size(); ++node) {
      nodes_.push_back(tree.is_leaf(node) ? Node{tree.values(node)[0].value, 0, 0, 0}
                                          : split_node(tree.rule(node), tree.left(node) - node));
    }
  }
}

RowScorer::Node RowScorer::split_node(const SplitRule& rule, uint32_t left) {
  if (!rule.levels) return {rule.threshold, left, rule.feature, rule.missing_left ? 0U : 1U};
  right_sets_.push_back(rule.right_levels());
  return {HUGE_VAL, left, rule.feature, static_cast<uint32_t>(right_sets_.size() - 1)};
}

void RowScorer::add_leaves(std::span<const double> row, double* sums) const {
  constexpr size_t block = 128;
  std::vector<uint8_t> levels(row.size());
  std::ranges::transform(row, levels.begin(), [](double x) {
    return static_cast<uint8_t>(std::isnan(x) ? missing_level
                                              : std::clamp<double>(x, 0, missing_level - 1));
  });
  std::array<uint32_t, block> at{};
  std::array<uint32_t, block> descending{};
  for (size_t first = 0; first < roots_.size(); first += block) {
    const size_t trees = std::min(block, roots_.size() - first);
    std::copy_n(&roots_[first], trees, at.begin());
    std::iota(descending.begin(), descending.end(), 0);
    // Each pass takes every unfinished tree one level down, with no branch to mispredict.
    for (size_t count = trees, kept = 0; count > 0; count = kept) {
      kept = 0;
      for (size_t d = 0; d < count; ++d) {
        const uint32_t tree = descending[d];
        const Node& node = nodes_[at[tree]];
        const auto is_split = static_cast<uint32_t>(node.left != 0);
        const uint32_t goes_right =
            static_cast<uint32_t>(row[node.feature] > node.number) |
            static_cast<uint32_t>(right_sets_[node.set][levels[node.feature]]);
        at[tree] += static_cast<uint32_t>(node.left) + (goes_right & is_split);
        descending[kept] = tree;
        kept += is_split;
      }
    }
    for (size_t tree = 0; tree < trees; ++tree)
      sums[outputs_[first + tree]] += nodes_[at[tree]].number;
  }
}

}  // namespace workings
