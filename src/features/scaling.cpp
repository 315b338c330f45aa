#include "features/scaling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace workings {

Moments Moments::of(std::span<const double> values) {
  Moments moments;
  if (values.empty()) return moments;
  moments.count_ = static_cast<double>(values.size());
  moments.lowest_ = moments.highest_ = values[0];
  double sum = 0;  // about the first value, so that a large offset costs no digits
  for (const double value : values) {
    sum += value - values[0];
    moments.lowest_ = std::min(moments.lowest_, value);
    moments.highest_ = std::max(moments.highest_, value);
  }
  moments.mean_ = values[0] + sum / moments.count_;
  for (const double value : values)
    moments.squares_ += (value - moments.mean_) * (value - moments.mean_);
  return moments;
}

void Moments::add(double value, double count) {
  if (count == 0) return;
  lowest_ = count_ == 0 ? value : std::min(lowest_, value);
  highest_ = count_ == 0 ? value : std::max(highest_, value);
  count_ += count;
  const double gap = value - mean_;
  mean_ += gap * (count / count_);
  squares_ += count * gap * (value - mean_);
}

double Moments::deviation() const { return count_ == 0 ? 0 : std::sqrt(squares_ / count_); }

bool Moments::is_constant() const {
  return deviation() <= 4 * std::numeric_limits<double>::epsilon() * std::abs(mean_);
}

Scaling Moments::scaling(Scale scale) const {
  if (scale == Scale::none) return {};
  if (is_constant()) return {mean_, 1};
  return scale == Scale::minmax ? Scaling{lowest_, highest_ - lowest_}
                                : Scaling{mean_, deviation()};
}

Scaling Moments::uncentred_scaling(Scale scale) const {
  if (scale == Scale::none || is_constant()) return {};
  return {0, scale == Scale::minmax ? std::max(-lowest_, highest_) : deviation()};
}

double median(std::span<double> values) {
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

}  // namespace workings
