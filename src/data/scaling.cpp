#include "data/scaling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace workings {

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
  return scale == Scale::zscore ? Scaling{mean_, deviation()}
                                : Scaling{lowest_, highest_ - lowest_};
}

Scaling Moments::uncentred_scaling(Scale scale) const {
  if (scale == Scale::none || is_constant()) return {};
  return {0, scale == Scale::zscore ? deviation() : std::max(-lowest_, highest_)};
}

double median(std::span<double> values) {
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

}  // namespace workings
