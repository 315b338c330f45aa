#pragma once

#include <algorithm>

#include "models/trees/bins.h"
#include "models/trees/tree.h"

// Histograms of the loss's gradients and hessians, and the search for the best split among the
// bins.
namespace workings {

// G = Σ gradient and H = Σ hessian over some rows. They are in fixed point, so that a child's sums
// are exactly its parent's minus its sibling's. The row count is packed into the low bits of H, so
// one 16-byte addition updates all three.
struct alignas(16) GradientSum {
  int64_t g = 0;
  int64_t h_and_rows = 0;

  GradientSum operator+(GradientSum other) const {
    return {g + other.g, h_and_rows + other.h_and_rows};
  }
  GradientSum operator-(GradientSum other) const {
    return {g - other.g, h_and_rows - other.h_and_rows};
  }
};

// The steps that monotonic constraints allow a leaf, in its tree's fixed-point units.
struct StepBounds {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

// The constraints and regularization of one tree, in its fixed-point units.
struct SplitParams {
  int64_t rows_mask = 0;
  int64_t min_leaf = 1;
  double min_hessian = 0;
  double l2 = 0;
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

struct SplitEntry {
  double score = 0;  // the sum of the two children's structure scores
  uint32_t feature = 0;
  LevelSet left_bins;
  size_t last_left = 0;  // the last bin that goes left, for a numeric feature
  GradientSum left;
};

// The distance between two features' histograms. With a power of 2, the first bins of all the
// features would compete for one cache set.
inline constexpr size_t histogram_stride = 260;

// Builds these features' histograms over `rows`. `gradients` has an entry for every training row.
void build_histogram(const Bins& bins, Range features, std::span<const Row> rows,
                     const GradientSum* gradients, GradientSum* histogram);
// The subtraction trick: turns the parent's histograms into those of `child`'s sibling.
void subtract_histogram(const Bins& bins, Range features, const GradientSum* child,
                        GradientSum* parent);

// Replaces `best` if one of these features has a split with a higher score.
void find_best_split(const Bins& bins, Range features, const GradientSum* histogram,
                     GradientSum total, const SplitParams& params, StepBounds bounds,
                     SplitEntry& best);

}  // namespace workings
