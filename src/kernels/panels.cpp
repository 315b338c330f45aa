#include "kernels/panels.h"

#include "kernels/gather.h"
#include "kernels/product.h"

namespace workings::kernels {

Panels::Panels(const Features& features, std::span<const Row> rows, std::span<const float> centre)
    : count_(divide_up(rows.size(), width)),
      features_(feature_count(features)),
      values_(count_ * features_ * width) {
  Matrix scratch(std::min(width, rows.size()), features_);
  for (size_t p = 0; p < count_; ++p) {
    const auto own = rows.subspan(p * width, std::min(width, rows.size() - p * width));
    const View block = scratch.view().slice({0, own.size()});
    gather(features, own, block);
    if (!centre.empty()) subtract_from_rows(block, centre.data());
    transpose(block, {values_.data() + p * features_ * width, features_, width});
  }
}

}  // namespace workings::kernels
