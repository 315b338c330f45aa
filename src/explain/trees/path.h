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
  // Whether the whole tree fits into formulas, so that an edit can lead to any of its leaves.
  bool reroutes = false;

  // `value`, or `otherwise` if the user's edit has changed any of the first `count` answers.
  Formula unless_rerouted(Formula value, size_t count, Formula otherwise = stale()) const;
  Formula leaf_value(size_t position) const {
    return reroutes ? leaf(position) : unless_rerouted(leaf(position), answers.size());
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

// The `value` of the node that the sample ends at, whatever its cells are edited to. It ends at a
// leaf, or where `value` gives something. Unless the path reroutes, any other way is stale.
Formula follow_tree(const Worksheet& sheet, const PathView& view, const DrawnPath& path,
                    FunctionRef<std::optional<Formula>(uint32_t node)> value);

// The top of a tree.
struct TreePicture {
  struct Branch {
    uint32_t node;  // at its lower end
    std::vector<std::pair<Formula, Formula>> points;
  };
  Plot plot;
  std::vector<Branch> branches;
};
// The splits of `first_nodes` are drawn before any others.
TreePicture tree_picture(const Source& source, const Tree& tree,
                         std::span<const uint32_t> first_nodes,
                         FunctionRef<Text(uint32_t leaf)> leaf_text);
// A leaf's likeliest class, or its value.
Text leaf_summary(const Tree& tree, uint32_t leaf, const Target& target, bool holds_proportions);
// Each branch that the sample takes lights up with its answer.
Plot path_picture(const Worksheet& sheet, const PathView& view, const DrawnPath& path);

}  // namespace workings
