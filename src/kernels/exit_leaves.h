#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// QuickScorer (Lucchese et al., 2015) finds a row's leaf without descending the tree. It evaluates
// every node. A row that goes right rules out the leaves of the node's left subtree, and its exit
// leaf is the leftmost of those that remain.
namespace workings::kernels {

// One feature of a tile of rows.
inline constexpr size_t tile_rows = 64;
struct TileColumn {
  alignas(64) std::array<double, tile_rows> values;
};

struct ThresholdNode {
  double threshold;      // a row goes right if it is above this
  uint64_t leaves_kept;  // by a row that goes right; the leftmost leaf is bit 0
  size_t column;
};
struct CategoryNode {
  std::array<uint64_t, 4> goes_right;  // a bit for each value from 0 to 255
  uint64_t leaves_kept;
  size_t column;
};

// A tree of at most 64 leaves.
struct SmallTree {
  std::span<const ThresholdNode> missing_left;
  std::span<const ThresholdNode> missing_right;
  std::span<const CategoryNode> categories;
  const double* leaf_values;
};

// Adds the value of each row's exit leaf to its score.
void add_exit_leaves(const SmallTree& tree, const TileColumn* tile, TileColumn& scores);

}  // namespace workings::kernels
