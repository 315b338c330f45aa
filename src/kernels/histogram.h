#pragma once

#include <array>
#include <span>

#include "base/row.h"

// The inner loops of histogram-based gradient boosting.
namespace workings::kernels {

// G = Σ gradient and H = Σ hessian over some rows. They are in fixed point, so that a sum does not
// depend on its order, and a child's sums are exactly its parent's minus its sibling's. The row
// count is packed into the low bits of H, so one 16-byte addition updates all three.
struct GradientSum {
  // Without initializers, so that a scratch array costs nothing and a list is cleared as bytes.
  alignas(16) int64_t g;
  int64_t h_and_rows;

  GradientSum operator+(GradientSum other) const {
    return {g + other.g, h_and_rows + other.h_and_rows};
  }
  GradientSum operator-(GradientSum other) const {
    return {g - other.g, h_and_rows - other.h_and_rows};
  }
  bool operator==(const GradientSum&) const = default;
};

// A histogram is laid out in groups of this many features. Within a group, the sums of bin b of
// feature f are entry b × group_width + f. So a group fits in the L1 cache, and one vector holds
// the same bin of several features.
inline constexpr size_t group_width = 8;
// The bins of this many groups fill one cache line of a row.
inline constexpr size_t max_groups_at_once = 8;

// The bins of up to max_groups_at_once consecutive groups. Rows are padded to whole groups.
struct BinnedGroups {
  const uint8_t* cells;  // of the first group, in row 0
  size_t stride;         // from one row to the next
  size_t features;
  const size_t* starts;  // where each group starts in a histogram
};

// Σ gradient², which is exact too.
using SumOfSquares = __int128_t;

// Adds each row's entry of `gradients` to the bin that the row has in each feature.
SumOfSquares add_to_histogram(const BinnedGroups& groups, std::span<const Row> rows,
                              const GradientSum* gradients, GradientSum* histogram);
// These two take whole groups.
void add_sums(std::span<const GradientSum> from, GradientSum* to);
void subtract_sums(std::span<const GradientSum> from, GradientSum* to);

// What each child of a split must have, and the regularization λ, in fixed-point units.
struct SplitLimits {
  int64_t rows_mask = 0;
  int64_t min_leaf = 1;
  double min_hessian = 0;  // with λ added
  double l2 = 0;
};

// For each feature of a group, the highest G_L² / (H_L + λ) + G_R² / (H_R + λ) of any threshold, or
// 0 if none is allowed. Bin 0 holds the missing values, which are tried on both sides.
void score_thresholds(std::span<const GradientSum> group, GradientSum total,
                      const SplitLimits& limits, std::span<double, group_width> scores);

struct BinTest {
  const uint8_t* cells = nullptr;  // the feature's bin in row 0
  size_t stride = 0;
  std::array<uint8_t, 256> goes_left{};  // 1 or 0 for each bin
};
// A stable partition, which puts the rows that go left first, and returns their number. `spare`
// needs room for a cache line more than the rows.
size_t partition_rows(std::span<Row> rows, const BinTest& test, Row* spare);

}  // namespace workings::kernels
