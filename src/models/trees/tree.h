#pragma once

#include <bitset>
#include <cmath>
#include <optional>
#include <span>

#include "base/examples.h"
#include "base/function_ref.h"

namespace workings {

using LevelSet = std::bitset<RawFeatures::max_levels + 1>;
// No level has this index, so it can stand for a missing value.
inline constexpr size_t missing_level = RawFeatures::max_levels;

// The test at an internal node. A row that passes it goes to the left child.
struct SplitRule {
  uint32_t feature = 0;
  double threshold = 0;            // a numeric value goes left if it is at most this
  std::optional<LevelSet> levels;  // if set, the categories that go left
  bool missing_left = false;

  // Of a categorical split, with `missing_level` if missing values go right.
  LevelSet right_levels() const { return (~levels.value()).set(missing_level, !missing_left); }

  // The threshold of a split that only separates missing values from the rest.
  static constexpr double any_number = std::numeric_limits<double>::max();
};

// A leaf adds `value` to one of the model's scores.
struct LeafValue {
  uint32_t output = 0;
  double value = 0;
};

// A binary tree in a flat array. The root is node 0, and siblings are adjacent, after their parent.
class Tree {
 public:
  explicit Tree(size_t rows) { add_leaf(rows); }

  // Turns a leaf into an internal node, and returns its left child.
  uint32_t split(uint32_t node, const SplitRule& rule, size_t left_rows, size_t right_rows);
  void set_values(uint32_t leaf, std::span<const LeafValue> values);
  // Every leaf must then be given values again.
  void clear_values() { values_.clear(); }
  void set_rows(uint32_t node, uint32_t rows) { details_[node].rows = rows; }

  // Visits the nodes in pre-order.
  void for_each_node(FunctionRef<void(uint32_t)> visit) const;
  size_t size() const { return nodes_.size(); }
  size_t leaves() const { return (size() + 1) / 2; }
  size_t depth() const;
  // The score that the leaves add to, if each adds one value and all to the same score.
  std::optional<uint32_t> sole_output() const;
  bool is_leaf(uint32_t node) const { return nodes_[node].left == node; }
  uint32_t left(uint32_t node) const { return nodes_[node].left; }
  uint32_t feature(uint32_t node) const { return nodes_[node].feature; }
  SplitRule rule(uint32_t node) const;
  size_t rows(uint32_t node) const { return details_[node].rows; }  // training rows in the node
  std::span<const LeafValue> values(uint32_t leaf) const {
    return {values_.data() + details_[leaf].first_value, details_[leaf].values};
  }
  void add_values(uint32_t leaf, double* scores) const {
    for (const LeafValue& own : values(leaf)) scores[own.output] += own.value;
  }

  // The child that a row goes to. A leaf leads to itself, so that many rows can descend in
  // lockstep.
  template <class Cells>
  uint32_t next(uint32_t from, Cells row) const {
    const Node& node = nodes_[from];
    const double x = row[node.feature];
    if (node.by_level && !std::isnan(x)) {
      return node.left +
             (level_sets_[static_cast<size_t>(node.threshold)][static_cast<size_t>(x)] ? 0 : 1);
    }
    // Branch-free, because the direction is unpredictable.
    return node.left + (static_cast<uint32_t>(x > node.threshold) |
                        (static_cast<uint32_t>(std::isnan(x)) & node.missing_right));
  }

 private:
  struct Node {
    double threshold;  // for a categorical split, an index into `level_sets_`
    uint32_t left;
    uint32_t feature : 30;
    uint32_t by_level : 1;
    uint32_t missing_right : 1;
  };
  // Stored separately, so that four nodes fit in a cache line.
  struct Details {
    uint32_t rows;
    uint32_t first_value = 0;
    uint32_t values = 0;
  };

  void add_leaf(size_t rows);

  std::vector<Node> nodes_;
  std::vector<Details> details_;
  std::vector<LevelSet> level_sets_;
  std::vector<LeafValue> values_;
};

// A row on its way down a tree.
template <class Cell>
struct Walker {
  const Tree* tree;
  const Cell* row;
  uint32_t node = 0;
};
// This many descend in lockstep, so that their cache misses overlap.
inline constexpr size_t walkers_in_step = 16;

template <class Cell>
void walk_to_leaves(std::span<Walker<Cell>> walkers) {
  for (uint32_t moved = 1; moved != 0;) {
    moved = 0;
    for (Walker<Cell>& walker : walkers) {
      const uint32_t next = walker.tree->next(walker.node, walker.row);
      moved |= next ^ walker.node;
      walker.node = next;
    }
  }
}

// A row's features: in place if they are doubles, and otherwise converted into `scratch`.
const double* raw_row(const Features& features, Row row, std::vector<double>& scratch);

// The leaf that each row reaches.
void find_leaves(const Tree& tree, const Features& features, std::span<const Row> rows,
                 std::span<uint32_t> leaves);

}  // namespace workings
