#pragma once

#include <bitset>
#include <cmath>
#include <optional>
#include <span>

#include "base/examples.h"
#include "base/function_ref.h"

namespace workings {

using LevelSet = std::bitset<RawFeatures::max_levels + 1>;

// What a node asks of a row. "Yes" is the way to the left.
struct Question {
  uint32_t feature = 0;
  double threshold = 0;            // a number goes left if it is at most this
  std::optional<LevelSet> levels;  // or a category, if it is among these
  bool missing_left = false;

  // The threshold of a question that only tells missing cells from the rest.
  static constexpr double any_number = std::numeric_limits<double>::max();
};

// A leaf adds `value` to one of the model's scores.
struct LeafValue {
  uint32_t output = 0;
  double value = 0;
};

// Flat nodes. The root is node 0, and two children lie side by side after their parent.
class Tree {
 public:
  explicit Tree(size_t rows) { add_leaf(rows); }

  // Makes a leaf ask, and returns its left child.
  uint32_t split(uint32_t node, const Question& question, size_t left_rows, size_t right_rows);
  void set_values(uint32_t leaf, std::span<const LeafValue> values);
  void set_rows(uint32_t node, uint32_t rows) { details_[node].rows = rows; }

  // Each before its left branch, and then its right.
  void for_each_node(FunctionRef<void(uint32_t)> visit) const;
  size_t size() const { return nodes_.size(); }
  size_t leaves() const { return (size() + 1) / 2; }
  size_t depth() const;
  bool is_leaf(uint32_t node) const { return nodes_[node].left == node; }
  uint32_t left(uint32_t node) const { return nodes_[node].left; }
  Question question(uint32_t node) const;
  size_t rows(uint32_t node) const { return details_[node].rows; }  // that reached it in training
  std::span<const LeafValue> values(uint32_t leaf) const {
    return {values_.data() + details_[leaf].first_value, details_[leaf].values};
  }

  // A leaf leads to itself, so that many rows can walk in step.
  uint32_t next(uint32_t from, const double* row) const {
    const Node& node = nodes_[from];
    const double x = row[node.feature];
    if (node.by_level && !std::isnan(x)) {
      return node.left +
             (level_sets_[static_cast<size_t>(node.threshold)][static_cast<size_t>(x)] ? 0 : 1);
    }
    // Without a branch, which no processor could predict.
    return node.left + (static_cast<uint32_t>(x > node.threshold) |
                        (static_cast<uint32_t>(std::isnan(x)) & node.missing_right));
  }

 private:
  struct Node {
    double threshold;  // for categories, the place of their set
    uint32_t left;
    uint32_t feature : 30;
    uint32_t by_level : 1;
    uint32_t missing_right : 1;
  };
  // Apart from the nodes, of which a walk wants four in a cache line.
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
struct Walker {
  const Tree* tree;
  const double* row;
  uint32_t node = 0;
};
// So many walk in step, each waiting for memory while the others go on.
inline constexpr size_t walkers_in_step = 16;

void walk_to_leaves(std::span<Walker> walkers);

// A row's features, where they lie or unpacked into `scratch`.
const double* raw_row(const Features& features, Row row, std::vector<double>& scratch);

// Calls `arrive(position in rows, leaf)` for each row, in order.
void drop_rows(const Tree& tree, const Features& features, std::span<const Row> rows,
               FunctionRef<void(size_t, uint32_t)> arrive);

}  // namespace workings
