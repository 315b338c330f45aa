#pragma once

#include "explain/trees/sheet.h"

// A tree's questions, in the user's own column names and units.
namespace workings {

// "age ≤ 42.5", "island ∈ {Biscoe, Dream}"
Text question_text(const Source& source, const Question& question);

// What a leaf adds to one score.
double leaf_output(const Tree& tree, uint32_t leaf, size_t output);

// A way down a tree, once it is drawn.
struct DrawnPath {
  std::vector<GridRef> answers;
  std::vector<bool> went_right;
  GridRef leaf;  // a row for each shown output

  // `value`, unless an edit has changed the last of the first `count` answers, or one before it.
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
  size_t number = 0;          // from 1; 0 for a tree that stands alone
  bool holds_shares = false;  // of the classes, in its leaves
  Text leaf_caption;
};

// Adds a section, with a step for each question and one for the leaf.
DrawnPath draw_path(Worksheet& sheet, const PathView& view);

// The top of the tree. Each branch of the path lights up with its answer.
Plot tree_picture(const PathView& view, const DrawnPath& path);

}  // namespace workings
