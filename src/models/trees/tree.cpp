#include "models/trees/tree.h"

#include <algorithm>
#include <array>

#include "models/trees/cells.h"

namespace workings {

void Tree::add_leaf(size_t rows) {
  nodes_.push_back({HUGE_VAL, static_cast<uint32_t>(size()), 0, 0, 0});
  details_.push_back({static_cast<uint32_t>(rows)});
}

uint32_t Tree::split(uint32_t node, const SplitRule& rule, size_t left_rows, size_t right_rows) {
  const auto left = static_cast<uint32_t>(size());
  nodes_[node] = {rule.levels ? static_cast<double>(level_sets_.size()) : rule.threshold, left,
                  rule.feature, rule.levels.has_value(), !rule.missing_left};
  if (rule.levels) level_sets_.push_back(*rule.levels);
  add_leaf(left_rows);
  add_leaf(right_rows);
  return left;
}

void Tree::set_values(uint32_t leaf, std::span<const LeafValue> values) {
  details_[leaf].first_value = static_cast<uint32_t>(values_.size());
  details_[leaf].values = static_cast<uint32_t>(values.size());
  values_.insert(values_.end(), values.begin(), values.end());
}

void Tree::for_each_node(FunctionRef<void(uint32_t)> visit) const {
  for (std::vector<uint32_t> stack{0}; !stack.empty();) {
    const uint32_t node = stack.back();
    stack.pop_back();
    visit(node);
    if (is_leaf(node)) continue;
    stack.push_back(left(node) + 1);
    stack.push_back(left(node));
  }
}

std::optional<uint32_t> Tree::sole_output() const {
  std::optional<uint32_t> output;
  for (uint32_t node = 0; node < size(); ++node) {
    if (!is_leaf(node)) continue;
    const std::span<const LeafValue> own = values(node);
    if (own.size() != 1 || own[0].output != output.value_or(own[0].output)) return std::nullopt;
    output = own[0].output;
  }
  return output;
}

size_t Tree::depth() const {
  std::vector<size_t> depths(size());
  for (uint32_t node = 0; node < size(); ++node) {
    if (!is_leaf(node)) depths[left(node)] = depths[left(node) + 1] = depths[node] + 1;
  }
  return std::ranges::max(depths);
}

SplitRule Tree::rule(uint32_t node) const {
  const Node& own = nodes_[node];
  SplitRule rule{.feature = own.feature, .missing_left = own.missing_right == 0};
  if (own.by_level) {
    rule.levels = level_sets_[static_cast<size_t>(own.threshold)];
  } else {
    rule.threshold = own.threshold;
  }
  return rule;
}

const double* raw_row(const Features& features, Row row, std::vector<double>& scratch) {
  const size_t width = feature_count(features);
  return with_cells(features, [&]<class Cells>(Cells cells) -> const double* {
    if constexpr (std::is_same_v<Cells, RowMajorCells<double>>) {
      return cells[row];
    } else {
      scratch.resize(width);
      for (size_t f = 0; f < width; ++f) scratch[f] = cells[row][f];
      return scratch.data();
    }
  });
}

void find_leaves(const Tree& tree, const Features& features, std::span<const Row> rows,
                 std::span<uint32_t> leaves) {
  with_cells(features, [&](auto cells) {
    // All the rows descend a level at a time, so that their cache misses overlap. Every few
    // levels, those that have reached their leaves drop out of the list.
    constexpr size_t levels_at_once = 4;
    constexpr size_t block = 256;
    struct Descent {
      decltype(cells[0]) row;
      uint32_t position;
      uint32_t node;
    };
    std::array<Descent, block> moving{};
    for (size_t first = 0; first < rows.size(); first += block) {
      size_t count = std::min(block, rows.size() - first);
      for (size_t m = 0; m < count; ++m)
        moving[m] = {cells[rows[first + m]], static_cast<uint32_t>(first + m), 0};
      while (count > 0) {
        for (size_t level = 0; level < levels_at_once; ++level) {
          for (Descent& own : std::span(moving.data(), count))
            own.node = tree.next(own.node, own.row);
        }
        size_t kept = 0;
        for (const Descent own : std::span(moving.data(), count)) {
          leaves[own.position] = own.node;
          moving[kept] = own;
          kept += tree.is_leaf(own.node) ? 0 : 1;
        }
        count = kept;
      }
    }
  });
}

}  // namespace workings
