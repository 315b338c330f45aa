#include "models/trees/tree.h"

#include <algorithm>
#include <array>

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

void walk_to_leaves(std::span<Walker> walkers) {
  for (uint32_t moved = 1; moved != 0;) {
    moved = 0;
    for (Walker& walker : walkers) {
      const uint32_t next = walker.tree->next(walker.node, walker.row);
      moved |= next ^ walker.node;
      walker.node = next;
    }
  }
}

const double* raw_row(const Features& features, Row row, std::vector<double>& scratch) {
  if (const auto* raw = std::get_if<RawFeatures>(&features)) return raw->row(row);
  const auto& images = std::get<ByteFeatures>(features);
  const uint8_t* pixels = images.bytes->data() + row * images.cols();
  scratch.assign(pixels, pixels + images.cols());
  return scratch.data();
}

void find_leaves(const Tree& tree, const Features& features, std::span<const Row> rows,
                 FunctionRef<void(size_t, uint32_t)> visit) {
  std::array<Walker, walkers_in_step> walkers{};
  std::array<std::vector<double>, walkers_in_step> scratch;
  for (size_t first = 0; first < rows.size(); first += walkers_in_step) {
    const size_t count = std::min(walkers_in_step, rows.size() - first);
    for (size_t w = 0; w < count; ++w)
      walkers[w] = {&tree, raw_row(features, rows[first + w], scratch[w])};
    walk_to_leaves({walkers.data(), count});
    for (size_t w = 0; w < count; ++w) visit(first + w, walkers[w].node);
  }
}

}  // namespace workings
