#pragma once

#include "explain/trees/sheet.h"

// A row's decision path through one tree, in the user's own column names and units.
namespace workings {

// "age ≤ 42.5", "island ∈ {Biscoe, Dream}"
Text rule_text(const Source& source, const SplitRule& rule);

// What a leaf adds to one score.
double leaf_output(const Tree& tree, uint32_t leaf, size_t output);

// The grids of a drawn decision path.
struct DrawnPath {
  std::vector<GridRef> answers;
  std::vector<bool> went_right;
  GridRef leaf;  // a row for each shown output

  // `value`, or a stale cell if the user's edit has changed any of the first `count` answers.
  Formula unless_rerouted(Formula value, size_t count) const;
  Formula leaf_value(size_t position) const {
    return unless_rerouted(leaf(position), answers.size());
  }
};

struct PathView {
  const Source& source;
  const Tree& tree;
  const std::vector<uint32_t>& nodes;
  GridRef x;
  Axis outputs;
  size_t number = 0;               // counted from 1; 0 for a single decision tree
  bool holds_proportions = false;  // whether the leaves hold class proportions
  Text leaf_caption;
};

// Adds a section, with a step for each split and one for the leaf.
DrawnPath draw_path(Worksheet& sheet, const PathView& view);

// The top of the tree. Each branch of the path lights up with its answer.
Plot tree_picture(const PathView& view, const DrawnPath& path);

}  // namespace workings
