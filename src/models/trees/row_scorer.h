#pragma once

#include "models/trees/tree.h"

namespace workings {

// Thousands of small trees in one array, to score a single row. Each Tree has memory of its own,
// and waiting for that takes far longer than the comparisons do.
class RowScorer {
 public:
  // Whether each tree is small, and all its leaves add one value to the same score.
  static bool suits(std::span<const Tree> trees, size_t inputs);

  explicit RowScorer(std::span<const Tree> trees);

  // Adds the values of the row's leaves, tree by tree, to `sums`.
  void add_leaves(std::span<const double> row, double* sums) const;

 private:
  static constexpr int offset_bits = 12;
  static constexpr int index_bits = 26;

  // A row goes right if its value exceeds `number`, or if its level is in the set.
  struct Node {
    double number;                // of a leaf, its value
    uint64_t left : offset_bits;  // the distance to the left child, which is 0 for a leaf
    uint64_t feature : index_bits;
    uint64_t set : index_bits;
  };

  Node split_node(const SplitRule& rule, uint32_t left);

  std::vector<Node> nodes_;
  std::vector<LevelSet> right_sets_;
  std::vector<uint32_t> roots_;
  std::vector<uint32_t> outputs_;
};

}  // namespace workings
