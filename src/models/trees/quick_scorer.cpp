#include "models/trees/quick_scorer.h"

#include <algorithm>
#include <map>

#include "models/trees/cells.h"

namespace workings {
namespace {

constexpr size_t max_leaves = 64;

}  // namespace

bool QuickScorer::suits(std::span<const Tree> trees) {
  return std::ranges::all_of(
      trees, [](const Tree& tree) { return tree.leaves() <= max_leaves && tree.sole_output(); });
}

QuickScorer::QuickScorer(std::span<const Tree> trees) {
  std::map<Column, size_t> positions;
  for (const Tree& tree : trees) {
    std::array<size_t, 2 * max_leaves> leaves_below{};
    for (uint32_t node = tree.size(); node-- > 0;) {
      const uint32_t left = tree.left(node);
      leaves_below[node] = tree.is_leaf(node) ? 1 : leaves_below[left] + leaves_below[left + 1];
    }
    const size_t first_leaf = leaf_values_.size();
    tree.for_each_node([&](uint32_t node) {
      if (tree.is_leaf(node)) return leaf_values_.push_back(tree.values(node)[0].value);
      const SplitRule rule = tree.rule(node);
      const auto [entry, is_new] =
          positions.try_emplace({rule.feature, rule.levels.has_value()}, columns_.size());
      if (is_new) columns_.push_back(entry->first);
      const uint64_t left_leaves = (uint64_t{1} << leaves_below[tree.left(node)]) - 1;
      add_node(rule, ~(left_leaves << (leaf_values_.size() - first_leaf)), entry->second);
    });
    ends_.push_back({missing_left_.size(), missing_right_.size(), categories_.size(),
                     leaf_values_.size(), tree.sole_output().value()});
  }
}

void QuickScorer::add_node(const SplitRule& rule, uint64_t leaves_kept, size_t column) {
  if (!rule.levels) {
    (rule.missing_left ? missing_left_ : missing_right_)
        .push_back({rule.threshold, leaves_kept, column});
    return;
  }
  LevelSet right = rule.right_levels();
  kernels::CategoryNode node{{}, leaves_kept, column};
  for (uint64_t& word : node.goes_right) {
    word = (right & LevelSet(UINT64_MAX)).to_ullong();
    right >>= 64;
  }
  categories_.push_back(node);
}

void QuickScorer::add_leaves(const Features& features, std::span<const Row> rows, size_t width,
                             std::span<double> sums) const {
  std::vector<kernels::TileColumn> tile(columns_.size());
  std::vector<kernels::TileColumn> scores(width);
  for (size_t first = 0; first < rows.size(); first += kernels::tile_rows) {
    const size_t count = std::min(kernels::tile_rows, rows.size() - first);
    with_cells(features, [&](auto cells) {
      for (size_t c = 0; c < columns_.size(); ++c) {
        const auto [feature, categorical] = columns_[c];
        double* values = tile[c].values.data();
        for (size_t r = 0; r < count; ++r) values[r] = cells[rows[first + r]][feature];
        for (size_t r = 0; categorical && r < count; ++r)
          values[r] = std::isnan(values[r]) ? missing_level : values[r];
      }
    });
    for (size_t r = 0; r < count; ++r) {
      for (size_t s = 0; s < width; ++s) scores[s].values[r] = sums[(first + r) * width + s];
    }
    Extent begin;
    for (const Extent& end : ends_) {
      const auto between = [](const auto& list, size_t from, size_t to) {
        return std::span(list.data() + from, to - from);
      };
      kernels::add_exit_leaves({between(missing_left_, begin.missing_left, end.missing_left),
                                between(missing_right_, begin.missing_right, end.missing_right),
                                between(categories_, begin.categories, end.categories),
                                &leaf_values_[begin.leaf_values]},
                               tile.data(), scores[end.output]);
      begin = end;
    }
    for (size_t r = 0; r < count; ++r) {
      for (size_t s = 0; s < width; ++s) sums[(first + r) * width + s] = scores[s].values[r];
    }
  }
}

}  // namespace workings
