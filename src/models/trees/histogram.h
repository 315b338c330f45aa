#pragma once

#include "models/trees/bins.h"
#include "models/trees/tree.h"

// Sums of the loss's gradient g and curvature h, bin by bin, and the best cut among the bins.
namespace workings {

// In fixed point, so that a child's sums are exactly its parent's less its sibling's. The count
// of rows rides in the low bits of h, so one addition of 16 bytes does all three.
struct alignas(16) Sums {
  int64_t g = 0;
  int64_t h_and_rows = 0;

  Sums operator+(Sums other) const { return {g + other.g, h_and_rows + other.h_and_rows}; }
  Sums operator-(Sums other) const { return {g - other.g, h_and_rows - other.h_and_rows}; }
};

// The rules of one tree, in its fixed-point units.
struct CutRules {
  int64_t rows_mask = 0;
  int64_t min_leaf = 1;
  double least_h = 0;
  double l2 = 0;
  double level_smoothing = 0;

  int64_t rows(Sums sums) const { return sums.h_and_rows & rows_mask; }
  double curvature(Sums sums) const { return static_cast<double>(sums.h_and_rows & ~rows_mask); }
  // Twice what the best value for these rows takes off the loss.
  double worth(Sums sums) const {
    return std::pow(static_cast<double>(sums.g), 2) / (curvature(sums) + l2);
  }
};

struct BinCut {
  double worth = 0;  // of both sides together
  uint32_t feature = 0;
  LevelSet left_bins;
  size_t last_left = 0;  // of a column of numbers
  Sums left;
};

// A feature's bins lie this far from the next one's. Not a power of 2, or the first bins of all
// the features would compete for one set of the cache.
inline constexpr size_t histogram_stride = 260;

// Fills the histogram of these features. `steps` has each row's g and h.
void count_bins(const Bins& bins, Range features, std::span<const Row> rows, const Sums* steps,
                Sums* histogram);
void subtract_bins(const Bins& bins, Range features, const Sums* part, Sums* whole);

// Replaces `best` if one of these features has a cut of more worth.
void find_cut(const Bins& bins, Range features, const Sums* histogram, Sums total,
              const CutRules& rules, BinCut& best);

}  // namespace workings
