#pragma once

#include <cmath>
#include <cstddef>

// The two passes of an iteration of the SVM's solver.
namespace workings::kernels {

// Arrays of whole cache lines. A bar is 0 where a variable may move that way, and else infinite.
struct PairScan {
  double* gradient;
  const float* rise_bar;
  const float* fall_bar;
  size_t size;
};

struct Extremes {
  double highest = -HUGE_VAL;  // gradient, among the variables that may rise
  size_t highest_at = 0;
  double lowest = HUGE_VAL;  // among those that may fall

  // At the optimum it is 0 or less.
  double gap() const { return highest - lowest; }
};

// gradient −= step × (row_i − row_j), and the extremes after that.
Extremes step_and_scan(const PairScan& scan, double step, const float* row_i, const float* row_j);
Extremes step_and_scan(const PairScan& scan, double step, const double* row_i, const double* row_j);

// The variable j whose fall, with i's rise, gains most: (gᵢ − gⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ).
size_t best_partner(const PairScan& scan, size_t i, const float* row_i, const float* diagonal);
size_t best_partner(const PairScan& scan, size_t i, const double* row_i, const double* diagonal);

}  // namespace workings::kernels
