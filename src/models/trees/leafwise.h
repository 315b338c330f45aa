#pragma once

#include <functional>

#include "base/thread_tuner.h"
#include "models/trees/histogram.h"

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
};

// A leaf's step before the learning rate, from the positions of its rows.
using LeafStep = std::function<double(std::span<const Row>)>;

// The first and second derivative of one row's loss with respect to one of its scores.
struct GradientPair {
  double gradient = 0;
  double hessian = 0;
};
using GradientPairs = std::vector<GradientPair>;

// Grows boosting's trees leaf-wise, as LightGBM does: it always splits the leaf of highest gain.
class LeafwiseGrower {
 public:
  LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads);

  // A leaf's value is the Newton step −G / (H + λ), or any `leaf_step`, times the learning rate. It
  // is also added to the `scores` of the leaf's rows.
  Tree grow(const GradientPairs& pairs, uint32_t output, double* scores,
            const LeafStep& leaf_step = {});

 private:
  struct Leaf {
    uint32_t node = 0;
    Range rows;
    size_t depth = 0;
    GradientSum sums;
    size_t histogram = 0;
    SplitEntry split;
    double gain = 0;
    StepBounds bounds;
  };

  GradientSum quantize(const GradientPairs& pairs);
  bool may_split(const Leaf& leaf) const;
  void evaluate_splits(Leaf& smaller, Leaf* sibling);
  void bound_children(const Leaf& parent, Leaf& left, Leaf& right) const;
  size_t partition(const Leaf& leaf);
  SplitRule rule_for(const SplitEntry& split) const;

  const Bins& bins_;
  LeafwiseSettings settings_;
  ThreadTuner tuner_;
  SplitParams params_;
  double g_unit_ = 1;
  double h_unit_ = 1;
  std::vector<GradientSum> quantized_;
  Rows order_;
  Rows spare_;
  std::vector<std::vector<GradientSum>> histograms_;
  std::vector<std::array<SplitEntry, 2>> splits_;  // each thread's best split of the two leaves
};

}  // namespace workings
