#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "features/scaling.h"

namespace workings {

// From `low` to `high`, both included. By default there is no bound.
struct Bounds {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  bool contains(double value) const { return value >= low && value <= high; }  // never NaN
  double width() const { return high - low; }
  bool operator==(const Bounds&) const = default;
};

// Turns a numeric column into a feature, in four steps: impute, clip, compress with asinh, scale.
struct NumericTransform {
  Scaling scaling;
  double fill = 0;  // the training median, which is imputed
  Bounds inliers;   // a value outside is an outlier, and counts as missing
  Bounds clip;
  // For a heavy tail, x becomes asinh((x − centre) / spread): linear near the centre, and
  // logarithmic far from it.
  std::optional<Scaling> asinh;
  std::optional<Bounds> range;  // of the training values; `apply` does not use it

  double compress(double x) const { return asinh ? std::asinh(asinh->apply(x)) : x; }
  double expand(double compressed) const {
    return asinh ? asinh->undo(std::sinh(compressed)) : compressed;
  }
  double apply(double x) const {
    return scaling.apply(compress(inliers.contains(x) ? std::clamp(x, clip.low, clip.high) : fill));
  }
  double undo(double feature) const { return expand(scaling.undo(feature)); }

  bool only_scales() const { return inliers == Bounds{} && clip == Bounds{} && !asinh; }
  bool is_identity() const { return only_scales() && scaling == Scaling{}; }
};

// Fits the median, the range and the scaling to the training values, of which those outside
// `inliers` are missing. The scale `robust` also compresses a heavy tail, and clips.
NumericTransform fit_numeric(std::vector<double> values, Scale scale, Bounds inliers = {});
// The robust scale, with this choice of whether and how to compress.
NumericTransform fit_robust(std::vector<double> values, Bounds inliers,
                            std::optional<Scaling> asinh);

// The training range, widened at each end by this fraction of its width after compression.
Bounds widened_range(const NumericTransform& transform, double fraction);

}  // namespace workings
