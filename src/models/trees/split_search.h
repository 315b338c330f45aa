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

// The constraints and regularization of one tree, in its fixed-point units.
struct SplitParams : kernels::SplitLimits {
  double category_smoothing = 0;
  std::span<const int8_t> monotonic;  // as in LeafwiseSettings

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
};

// A leaf whose split is being searched for.
struct SplitSearch {
  const Bins& bins;
  const SplitParams& params;
  const GradientSum* histogram;
  GradientSum total;
  StepBounds bounds;
  kernels::SumOfSquares squares;
};

struct BestFeature {
  // The sum of the two children's structure scores. Under monotonic constraints it can be negative.
  double score = -HUGE_VAL;
  uint32_t feature = 0;
};

struct SplitEntry {
  double score = -HUGE_VAL;
  LevelSet left_bins;
  size_t last_left = 0;  // the last bin that goes left, for a numeric feature
  GradientSum left{};
};

// Replaces `best` if a feature of this group has a split with a higher score.
void search_group(const SplitSearch& search, size_t group, BestFeature& best);
// The best split on one feature. Its score is −∞ if there is none.
SplitEntry best_split(const SplitSearch& search, size_t feature);

}  // namespace workings
