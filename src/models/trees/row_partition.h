#pragma once

#include "base/matrix.h"
#include "kernels/histogram.h"

namespace workings {

// A split as the bins see it.
struct BinSplit {
  uint32_t node = 0;
  uint32_t left_child = 0;
  kernels::BinTest test;
};

// Which of a stretch of rows are in each node of a growing tree. Each thread keeps a stretch of its
// own, so that it partitions alone, and its rows' data stays in its cache.
class RowPartition {
 public:
  explicit RowPartition(Range rows)
      : rows_(rows), order_(rows.size()), spare_(rows.size() + line_floats) {}

  // Puts every row in the root.
  void reset() {
    std::iota(order_.begin(), order_.end(), static_cast<Row>(rows_.begin));
    nodes_.assign(1, {0, rows_.size()});
  }

  // Puts only the rows that it `takes` in the root.
  void reset(const auto& takes) {
    size_t count = 0;
    for (size_t row = rows_.begin; row < rows_.end; ++row) {
      order_[count] = static_cast<Row>(row);
      count += takes(row) ? 1 : 0;
    }
    nodes_.assign(1, {0, count});
  }

  void apply(const BinSplit& split) {
    const Range own = nodes_[split.node];
    const size_t middle =
        own.begin + kernels::partition_rows(std::span(order_).subspan(own.begin, own.size()),
                                            split.test, spare_.data());
    nodes_.resize(split.left_child + 2);
    nodes_[split.left_child] = {own.begin, middle};
    nodes_[split.left_child + 1] = {middle, own.end};
  }

  // In ascending order, as long as the node is a leaf.
  std::span<const Row> rows_in(uint32_t node) const {
    return std::span(order_).subspan(nodes_[node].begin, nodes_[node].size());
  }

 private:
  alignas(cache_line) Range rows_;  // no two threads write to one line
  Rows order_;
  Rows spare_;
  std::vector<Range> nodes_;
};

}  // namespace workings
