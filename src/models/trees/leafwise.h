#pragma once

#include <functional>

#include "models/trees/interactions.h"
#include "models/trees/quantized_gradients.h"
#include "models/trees/row_partition.h"
#include "models/trees/split_search.h"

namespace workings {

struct LeafwiseSettings {
  size_t leaves = 31;
  size_t max_depth = SIZE_MAX;
  size_t min_leaf = 20;
  double l2 = 0;
  double rate = 0.1;
  // For each feature: 1 if the score may only rise with it, −1 if it may only fall, and else 0.
  // Empty if there are no such constraints.
  std::vector<int8_t> monotonic;
  double subsample = 1;  // each row's probability of being among those that a tree is fitted to
  SplitRegularization regularization;
  FeatureGroups interactions;  // empty if there are no such constraints
};

// A leaf's step before the learning rate, from the positions of its rows.
using LeafStep = std::function<double(std::span<const Row>)>;

// One output's raw scores so far.
struct RowScores {
  double* training;
  double* held_out;
};

// Grows boosting's trees leaf-wise, as LightGBM does: it always splits the leaf of highest gain.
class LeafwiseGrower {
 public:
  LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads);

  // A leaf's value is the Newton step −G / (H + λ), or any `leaf_step`, times the learning rate. It
  // is also added to the `scores` of the leaf's rows. The `key` fixes the tree's random choices.
  Tree grow(GradientSource gradients, uint32_t output, uint64_t key, RowScores scores,
            const LeafStep& leaf_step = {});
  // The positions of the rows that the last tree was fitted to.
  Rows sampled_rows() const;

 private:
  using Histogram = std::vector<GradientSum, LineAllocator<GradientSum>>;

  struct Leaf {
    uint32_t node = 0;
    size_t depth = 0;
    GradientSum sums{};
    kernels::SumOfSquares squares = 0;  // known once the histogram is
    StepBounds bounds;
    Histogram histogram;  // empty once the leaf can no longer be split
    BestFeature best;
    double gain = 0;
    // Only under interaction constraints: the features split on above it, and those it may use.
    std::vector<uint32_t> path;
    std::vector<uint8_t> allowed;
  };

  void set_params();
  GradientSum sample_rows();
  size_t rows_of(const Leaf& leaf) const { return static_cast<size_t>(params_.rows(leaf.sums)); }
  bool may_split(const Leaf& leaf) const;
  SplitSearch search_in(const Leaf& leaf) const;
  Histogram take_histogram();
  void release_histogram(Leaf& leaf);
  void release_hopeless_leaves();

  void for_each_partition(size_t rows, FunctionRef<void(size_t)> work) const;
  kernels::SumOfSquares build_histogram(uint32_t node, std::span<const RowPartition> partitions,
                                        Range groups, Histogram& histogram) const;
  kernels::SumOfSquares build_partial_histograms(Leaf& leaf);
  void evaluate_splits(Leaf& smaller, Leaf* sibling);
  void split_leaf(size_t index, Tree& tree);
  void bound_children(const Leaf& parent, Leaf& left, Leaf& right) const;
  void constrain_children(Leaf& parent, Leaf& left, Leaf& right) const;
  SplitRule rule_for(uint32_t feature, const SplitEntry& split) const;

  double value_of(const Leaf& leaf, const LeafStep& leaf_step) const;
  void add_to_scores(const Tree& tree, RowScores scores);

  const Bins& bins_;
  LeafwiseSettings settings_;
  size_t threads_;
  QuantizedGradients gradients_;
  SplitParams params_;
  uint64_t key_ = 0;
  std::vector<RowPartition> training_;
  std::vector<RowPartition> unsampled_;  // the other training rows; empty without subsampling
  std::vector<RowPartition> held_out_;
  std::vector<Leaf> leaves_;
  std::vector<BinSplit> splits_;
  std::vector<Histogram> unused_histograms_;
  std::vector<Histogram> partial_histograms_;  // of each partition but the first
};

}  // namespace workings
