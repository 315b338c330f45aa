#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "features/numeric.h"

namespace workings {

// A piecewise-linear embedding of a number (Gorishniy and others, 2022). It adds a ramp for each
// bin between two knots. A weighted sum of the ramps can be any piecewise-linear function of the
// number, so a layer learns curves and steps as easily as straight lines.
struct Embedding {
  // Rising, in the units of the number's own feature. Empty if there are no ramps.
  std::vector<float> knots;
  bool missing_indicator = false;  // one more feature, after the ramps

  size_t ramps() const { return knots.empty() ? 0 : knots.size() - 1; }
  size_t width() const { return ramps() + (missing_indicator ? 1 : 0); }

  // The ramps of the lower half rise from −1 to 0, and the others from 0 to 1. So a typical number
  // gives mostly zeros, which keeps the features centred and their products quick.
  float low_of(size_t ramp) const { return ramp < ramps() / 2 ? -1 : 0; }
  float ramp_at(size_t ramp, float feature) const {
    return low_of(ramp) +
           std::clamp((feature - knots[ramp]) / (knots[ramp + 1] - knots[ramp]), 0.0F, 1.0F);
  }
  // Writes width() features.
  void apply(float feature, bool is_missing, float* out) const {
    for (size_t ramp = 0; ramp < ramps(); ++ramp) out[ramp] = ramp_at(ramp, feature);
    if (missing_indicator) out[ramps()] = is_missing ? 1 : 0;
  }
};

// At most the `wanted` bins for each of a table's `numbers`: fewer if its training rows cannot fill
// them, or if they would make its features too many or too large.
size_t affordable_bins(size_t wanted, size_t numbers, size_t training_rows, size_t all_rows);

// The knots are quantiles of the training values. There are fewer bins where values are tied.
Embedding fit_embedding(std::span<const double> values, const NumericTransform& transform,
                        size_t bins);

}  // namespace workings
