#pragma once

#include <cmath>
#include <cstddef>

// The two passes of an SMO iteration: the gradient's update, and the working set's selection.
namespace workings::kernels {

// Arrays of whole cache lines. `up_barrier` is 0 for a variable that may increase (LIBSVM's I_up),
// and `low_barrier` for one that may decrease (I_low). Otherwise they are infinite.
struct PairScan {
  double* gradient;
  const float* up_barrier;
  const float* low_barrier;
  size_t size;
};

struct Extremes {
  double highest = -HUGE_VAL;  // gradient, among the variables that may increase
  size_t highest_at = 0;
  double lowest = HUGE_VAL;  // among those that may decrease

  // The maximal violation of the KKT conditions. At the optimum it is 0 or less.
  double gap() const { return highest - lowest; }
};

// gradient −= step × (row_i − row_j), and the extremes after that.
Extremes step_and_scan(const PairScan& scan, double step, const float* row_i, const float* row_j);
Extremes step_and_scan(const PairScan& scan, double step, const double* row_i, const double* row_j);

// Second-order selection: the variable j that maximizes (gᵢ − gⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ).
size_t select_second(const PairScan& scan, size_t i, const float* row_i, const float* diagonal);
size_t select_second(const PairScan& scan, size_t i, const double* row_i, const double* diagonal);

}  // namespace workings::kernels
