#pragma once

#include <algorithm>

#include "models/trees/bins.h"
#include "models/trees/tree.h"

// The search for a leaf's best split, in its histogram of the loss's gradients and hessians.
namespace workings {

using kernels::GradientSum;

// The steps that monotonic constraints allow a leaf, in its tree's fixed-point units.
struct StepBounds {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

// Ways to keep a tree from always taking the split that fits its rows' noise best.
struct SplitRegularization {
  double feature_fraction = 1;  // each feature's probability of being tried at a leaf
  // Gumbel noise is added to the gains that choose the feature, and then to those that choose its
  // threshold. Its scale is this many times what a given split on a column of noise would gain.
  double noise = 0;
  bool random_thresholds = false;  // each numeric feature offers one threshold, drawn at random
  double category_penalty = 1;     // times a categorical split's selection bias
};

// The constraints and regularization of one tree, in its fixed-point units.
struct SplitParams : kernels::SplitLimits {
  double category_smoothing = 0;
  std::span<const int8_t> monotonic;  // as in LeafwiseSettings
  SplitRegularization regularization;

  int64_t rows(GradientSum sums) const { return sums.h_and_rows & rows_mask; }
  double hessian(GradientSum sums) const {
    return static_cast<double>(sums.h_and_rows & ~rows_mask);
  }
  // The structure score G² / (H + λ): twice the reduction in loss from the optimal leaf value. A
  // split's gain is its children's scores minus its parent's (Chen and Guestrin, 2016).
  double score(GradientSum sums) const {
    return std::pow(static_cast<double>(sums.g), 2) / (hessian(sums) + l2);
  }

  int direction(size_t feature) const { return monotonic.empty() ? 0 : monotonic[feature]; }
  double step_within(GradientSum sums, StepBounds bounds) const {
    return std::clamp(-static_cast<double>(sums.g) / (hessian(sums) + l2), bounds.low, bounds.high);
  }
  // The structure score of a leaf that can take only those steps.
  double score_within(GradientSum sums, StepBounds bounds) const {
    const double step = step_within(sums, bounds);
    return -step * (2 * static_cast<double>(sums.g) + (hessian(sums) + l2) * step);
  }
  double leaf_score(GradientSum sums, StepBounds bounds) const {
    return monotonic.empty() ? score(sums) : score_within(sums, bounds);
  }
};

// A leaf whose split is being searched for.
struct SplitSearch {
  const Bins& bins;
  const SplitParams& params;
  const GradientSum* histogram;
  GradientSum total;
  StepBounds bounds;
  kernels::SumOfSquares squares;
  uint64_t key = 0;                  // for its random choices
  std::span<const uint8_t> allowed;  // by feature; empty if all are
};

struct BestFeature {
  // The sum of the two children's structure scores. Under monotonic constraints it can be negative.
  double score = -HUGE_VAL;
  uint32_t feature = 0;
  double noisy_score = -HUGE_VAL;  // by which it was chosen
};

struct SplitEntry {
  double score = -HUGE_VAL;
  LevelSet left_bins;
  size_t last_left = 0;  // the last bin that goes left, for a numeric feature
  GradientSum left{};
};

// Replaces `best` if a feature of this group has a split with a higher score.
void search_group(const SplitSearch& search, size_t group, BestFeature& best);
// The split to make on the feature that was chosen. Its score is −∞ if there is none.
SplitEntry choose_split(const SplitSearch& search, size_t feature);

}  // namespace workings
