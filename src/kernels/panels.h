#pragma once

#include "base/examples.h"

namespace workings::kernels {

// Points stored 64 at a time, feature by feature, so that a vector holds one feature of several
// points. The last panel is padded with zeros.
class Panels {
 public:
  static constexpr size_t width = 64;

  Panels() = default;
  // If `centre` is not empty, it is subtracted from every point.
  Panels(const Features& features, std::span<const Row> rows, std::span<const float> centre = {});

  size_t count() const { return count_; }
  size_t features() const { return features_; }
  ConstView operator[](size_t panel) const {
    return {values_.data() + panel * features_ * width, features_, width};
  }

 private:
  size_t count_ = 0;
  size_t features_ = 0;
  Buffer values_;
};

}  // namespace workings::kernels
