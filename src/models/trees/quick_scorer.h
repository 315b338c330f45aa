#pragma once

#include "kernels/exit_leaves.h"
#include "models/trees/tree.h"

namespace workings {

// Small trees, laid out to score a tile of rows at a time with vector instructions.
class QuickScorer {
 public:
  // Whether each tree has at most 64 leaves, which all add one value to the same score.
  static bool suits(std::span<const Tree> trees);

  explicit QuickScorer(std::span<const Tree> trees);

  // Adds the values of the rows' leaves, tree by tree, to `sums`, which has `width` for each row.
  void add_leaves(const Features& features, std::span<const Row> rows, size_t width,
                  std::span<double> sums) const;

 private:
  // Where a tree's entries end in each of the lists below.
  struct Extent {
    size_t missing_left = 0;
    size_t missing_right = 0;
    size_t categories = 0;
    size_t leaf_values = 0;
    uint32_t output = 0;
  };
  struct Column {
    uint32_t feature;
    bool categorical;

    auto operator<=>(const Column&) const = default;
  };

  void add_node(const SplitRule& rule, uint64_t leaves_kept, size_t column);

  std::vector<Column> columns_;  // of a tile; only the features that the trees use
  std::vector<kernels::ThresholdNode> missing_left_;
  std::vector<kernels::ThresholdNode> missing_right_;
  std::vector<kernels::CategoryNode> categories_;
  std::vector<double> leaf_values_;
  std::vector<Extent> ends_;
};

}  // namespace workings
